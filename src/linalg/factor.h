/* Factorisations of dense square matrices, in panels so that Ctrl-C gets in. Right-hand sides and
 * eigenvectors are rows. */
#pragma once

#include "linalg/block.h"

/* Overwrites the lower triangle of A with L, where A = L L'. */
fl_status fl_cholesky(fl_context *ctx, fl_block a, bool *positive_definite);

/* Overwrites each row b with the solution of L L' x = b. */
void fl_cholesky_solve(fl_block factor, fl_block sides);

/* Cholesky with the largest pivot first, for a semidefinite A, which it spoils. It stops when the
 * pivots fall to `tolerance` times the first. Then A = columns' columns. */
typedef struct {
    fl_block rest;    /* A, less the products of all finished panels */
    double *residual; /* the diagonal that is still unexplained */
    fl_matrix columns;
    uint32_t *pivots;
    size_t rank;
} fl_pivoted;
fl_status fl_pivoted_cholesky(fl_pool *pool, fl_block a, double tolerance, fl_pivoted *p);

/* Overwrites A with its factors under partial pivoting. */
fl_status fl_lu(fl_context *ctx, fl_block a, int *pivots);

/* Overwrites each row b with the solution of A x = b or, if the factors are turned, of A'x = b. One
 * LAPACK call. */
void fl_lu_solve(fl_block factors, const int *pivots, fl_block sides);

/* rows = rows T^-1 in one BLAS call. T is the lower triangle, or the upper with ones on its
 * diagonal. */
void fl_divide(fl_block rows, fl_block triangle, bool unit_upper);

/* The largest vectors->rows eigenpairs of a small symmetric matrix, descending. Reads its lower
 * triangle. */
fl_status fl_dense_eigen(fl_context *ctx, const fl_matrix *a, double *values,
                         const fl_matrix *vectors);
