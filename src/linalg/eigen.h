/* The leading eigenpairs of a large operator, from products with it alone. */
#pragma once

#include "linalg/block.h"

/* Multiplies each row of `in` by a symmetric, positive semidefinite matrix. */
typedef fl_status fl_apply(fl_context *ctx, const void *data, const fl_matrix *in,
                           const fl_matrix *out);

/* A v = lambda v; or, given a metric B, A B v = lambda v with v'B v = 1. B may be singular. */
typedef struct {
    size_t order;
    fl_apply *apply, *metric;
    const void *data;
    double precision; /* the relative error of a product */
} fl_eigenproblem;

/* Up to `wanted` eigenvalues, as a descending column, and their vectors, as rows. Those that are
 * zero within rounding are left out. */
fl_status fl_leading_eigen(fl_context *ctx, const fl_eigenproblem *problem, size_t wanted,
                           fl_matrix *values, fl_matrix *vectors);
