/* Factorisations of dense square matrices, in panels so that Ctrl-C gets in. Right-hand sides and
 * eigenvectors are rows. */
#pragma once

#include "linalg/block.h"

/* Overwrites the lower triangle of A with L, where A = L L'. */
fl_status fl_cholesky(fl_context *ctx, const fl_matrix *a, bool *positive_definite);

/* Overwrites each row b with the solution of L L' x = b. */
void fl_cholesky_solve(const fl_matrix *factor, const fl_matrix *sides);

/* Overwrites A with its factors under partial pivoting. */
fl_status fl_lu(fl_context *ctx, const fl_matrix *a, int *pivots);

/* Overwrites each row b with the solution of A x = b, or of A' x = b. */
fl_status fl_lu_solve(fl_context *ctx, const fl_matrix *factors, const int *pivots, bool transposed,
                      const fl_matrix *sides);

/* The largest vectors->rows eigenpairs of a small symmetric matrix, descending. Reads its lower
 * triangle. */
fl_status fl_dense_eigen(fl_context *ctx, const fl_matrix *a, double *values,
                         const fl_matrix *vectors);
