#pragma once

#include "linalg/gram.h"

/* Ridge regression with a free intercept. For each row y of `targets`, which has mean 0, the
 * weights of the function that minimises |y - H f|^2 + ridge |f|^2:
 *
 *     (H K H + ridge I) a = y,   or   (Z'H Z + ridge I) w = Z'y
 *
 * For a few targets and an ample ridge, a single-precision K is solved by conjugate gradients. In
 * single precision `solved` may be left false; the caller then tries again in double. */
fl_status fl_ridge_weights(fl_context *ctx, const fl_gram *gram, double ridge,
                           const fl_matrix *targets, const fl_matrix *weights, bool *solved);

/* H K H v for each row v; an fl_apply for an fl_gram. */
fl_status fl_centred_product(fl_context *ctx, const void *gram, const fl_matrix *in,
                             const fl_matrix *out);

/* Whether the problem is large enough to gain from single precision, and tame enough to bear it. */
static inline bool fl_ridge_suits_single(const fl_matrix *x, double ridge) {
    return x->rows > 1000 && ridge >= MAX(0.01, 4e-6 * (double)x->rows);
}
