/* Sorting, and what follows from an order: ranks, quantiles, distinct values. */
#pragma once

#include "base/matrix.h"

/* The stable ascending order of `values`, with NaN last. `scratch` holds 2n. Time O(n). */
void fl_argsort(const double *values, size_t n, uint32_t *order, uint32_t *scratch);

/* The same in pool memory; NULL on failure. */
uint32_t *fl_order(fl_pool *pool, const double *values, size_t n);

/* The same as a column, counted from 1. */
fl_status fl_sorted_positions(fl_context *ctx, const double *values, size_t n, fl_matrix *out);

/* Where the run of equal values that begins at order[start] ends. */
static inline size_t fl_tie_end(const double *values, const uint32_t *order, size_t start,
                                size_t n) {
    size_t end = start + 1;
    while (end < n && values[order[end]] == values[order[start]])
        end++;
    return end;
}

/* Of the first n in `order`: how many are not NaN; and, if none is, how many differ. */
size_t fl_count_present(const double *values, const uint32_t *order, size_t n);
size_t fl_count_distinct(const double *values, const uint32_t *order, size_t n);

/* Ranks from 1, ties sharing their mean rank, in pool memory; NULL on failure. */
double *fl_ranks(fl_pool *pool, const double *values, size_t n);

/* The value below which `share` of the values lie, by linear interpolation; NaN is left out. */
double fl_quantile(const double *values, const uint32_t *order, size_t n, double share);

/* The distinct values, ascending, as a column; NaN is left out. */
fl_status fl_distinct(fl_context *ctx, const double *values, size_t n, fl_matrix *out);

/* For each value, how many of the ascending `edges` are at or below it; NaN for NaN. */
fl_status fl_locate(fl_context *ctx, const double *values, size_t n, const double *edges,
                    size_t edge_count, fl_matrix *out);

/* For each value, its first position in `among`, or NaN. */
fl_status fl_match(fl_context *ctx, const double *values, size_t n, const double *among,
                   size_t among_count, fl_matrix *out);

/* One column of a matrix with its order, and 3 values a row of the visitor's own scratch. */
typedef struct {
    size_t number, rows;
    const double *values;
    const uint32_t *order;
    uint32_t *scratch;
} fl_sorted_column;

/* Calls `visit` on every column, from several threads. */
fl_status fl_each_sorted_column(fl_context *ctx, const fl_matrix *matrix,
                                void (*visit)(void *job, const fl_sorted_column *column),
                                void *job);

/* One row: each column's quantile. */
fl_status fl_column_quantiles(fl_context *ctx, const fl_matrix *matrix, double share,
                              fl_matrix *out);
