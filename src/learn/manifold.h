/* Manifold regularisation (Li et al. 2015, equation 21). Adding rho f'L f to an SVM's objective, L
 * being the graph's Laplacian, leaves the same problem on another kernel matrix:
 *
 *     K (I + 2 rho L K)^-1,   whose solution beta gives the weights (I + 2 rho L K)^-1 beta.
 *
 * One factorisation serves every problem of a family, and K itself is never inverted. */
#pragma once

#include "learn/train.h"

typedef struct {
    fl_block factors;
    int *pivots; /* NULL if the kernel matrix is factored */
} fl_manifold;

/* Overwrites `gram` with the deformed one: a factor, which must be in double precision, in time
 * O(n m^2); or the labelled rows of a full matrix, in time O(n^3). */
fl_status fl_deform(fl_pool *pool, const fl_training *job, fl_gram *gram, fl_manifold *out);

/* Turns weights for the deformed kernel into weights for the original. */
fl_status fl_restore_weights(fl_context *ctx, const fl_manifold *manifold,
                             const fl_matrix *weights);
