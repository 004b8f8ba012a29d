/* Features cut into bins of equal frequency, and the mutual information between them. */
#pragma once

#include "base/classes.h"
#include "base/simd.h"

enum { FL_BIN_BAND = sizeof(fl_bytes) }; /* features whose bins share a vector */

typedef struct {
    size_t rows, features, bins;
    fl_bytes *cells; /* band by band, then row by row */
    double *entropy; /* of each feature, in base `bins` */
    double *term;    /* -p log p for each count of rows */
} fl_bins;

fl_status fl_bins_new(fl_pool *pool, size_t rows, size_t features, size_t bins, fl_bins *out);

/* A value's bin is floor(bins x the count of smaller values / n), so equal values share one. */
void fl_bins_set(const fl_bins *bins, const fl_sorted_column *column);

/* The rows grouped by one feature's bins. */
fl_status fl_bins_groups(fl_pool *pool, const fl_bins *bins, size_t feature, fl_classes *groups);

/* The mutual information between `groups` and each of the FL_BIN_BAND features from `first` on:
 * both entropies less the joint one. Time O(n x bins) for the whole band. */
void fl_mutual_information(const fl_bins *bins, const fl_classes *groups, size_t first,
                           double *out);
