/* Manifold regularisation (Li et al. 2015, equation 21). Adding rho f'L f to an SVM's objective, L
 * being the graph's Laplacian, leaves the same problem on another kernel matrix:
 *
 *     K (I + 2 rho L K)^-1,   whose solution beta gives the weights (I + 2 rho L K)^-1 beta.
 *
 * One factorisation serves every problem of a family, and K itself is never inverted. */
#pragma once

#include "linalg/gram.h"

typedef struct {
    fl_matrix factors;
    int *pivots; /* NULL if the kernel matrix is factored */
} fl_manifold;

/* Overwrites the double-precision `gram` with the deformed one. Time O(n^3), or O(n m^2) for a
 * factor. */
fl_status fl_deform(fl_pool *pool, const fl_matrix *graph, double rho, fl_gram *gram,
                    fl_manifold *out);

/* Turns weights for the deformed kernel into weights for the original. */
fl_status fl_restore_weights(fl_context *ctx, const fl_manifold *manifold,
                             const fl_matrix *weights);
