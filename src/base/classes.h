/* Rows grouped and counted by their labels. */
#pragma once

#include "base/sort.h"

/* Class c holds rows[start[c]] up to rows[start[c + 1]]. */
typedef struct {
    size_t count;
    uint32_t *of_row; /* `count` for a row with no label */
    uint32_t *rows;
    size_t *start;
    double *label; /* ascending; a bin stands for its median */
} fl_classes;

/* An ordinal target with over 128 distinct values is binned at quantiles into 32 levels. */
fl_status fl_find_classes(fl_pool *pool, const double *labels, size_t n, bool ordinal,
                          fl_classes *out);

/* Each row's class, counted from 1, as a column; NaN for a row with no label. */
fl_status fl_number_classes(fl_context *ctx, const double *labels, size_t n, bool ordinal,
                            fl_matrix *out);

static inline size_t fl_class_size(const fl_classes *classes, size_t c) {
    return classes->start[c + 1] - classes->start[c];
}

/* out[a][b] = the sum of `weights` (1 if NULL) where the two keys, which count from 1, are a and b.
 */
fl_status fl_tabulate(fl_context *ctx, const double *down, const double *across,
                      const double *weights, size_t n, size_t rows, size_t cols, fl_matrix *out);
