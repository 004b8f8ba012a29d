#pragma once

#include "linalg/kernel.h"

/* What every projection and learner fits:
 *
 *     f_c(x) = sum_j weights[c][j] k(x, basis_j) + offset[c]
 *
 * With a linear kernel there is no basis, and f_c(x) = weights[c].x + offset[c]. */
typedef struct {
    fl_kernel kernel;
    bool single; /* whether single precision is enough to apply it */
    fl_matrix basis, weights, offset;
} fl_expansion;

/* One row of f for each row of x. Works in tiles, so its scratch does not grow with x. */
fl_status fl_expand(fl_context *ctx, const fl_expansion *model, const fl_matrix *x, fl_matrix *out);

void fl_expansion_clear(fl_expansion *model);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(fl_expansion, fl_expansion_clear)
