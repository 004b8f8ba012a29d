/* The mutual neighbour graph (Li et al. 2015, section II-A).
 *
 * Two rows are joined if each is among the other's k nearest, with the weight
 *
 *     exp(-d^2 / (2 sigma^2)),   sigma the mean distance to the k-th neighbour.
 *
 * A graph is a matrix with one row for each edge: from, to (from < to) and weight. */
#pragma once

#include "base/matrix.h"

enum { FL_FROM, FL_TO, FL_WEIGHT, FL_EDGE_FIELDS };

/* k is lowered to n - 1 if need be. Time O(n^2 d); memory O(n (d + k)). */
fl_status fl_neighbour_graph(fl_context *ctx, const fl_matrix *x, size_t k, fl_matrix *edges);

/* Fails unless `edges` is a graph on n rows. */
fl_status fl_check_graph(fl_context *ctx, const fl_matrix *edges, size_t n);

static inline size_t fl_edge_end(const fl_matrix *edges, size_t edge, int end) {
    return (size_t)fl_row(edges, edge)[end] - 1;
}
