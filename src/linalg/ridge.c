#include "linalg/ridge.h"

#include <math.h>

#include "linalg/factor.h"

fl_status fl_centred_product(fl_context *ctx, const void *gram, const fl_matrix *in,
                             const fl_matrix *out) {
    g_auto(fl_matrix) centred = {0};
    FL_TRY(fl_matrix_copy(ctx, in, &centred));
    fl_centre_rows(&centred);
    FL_TRY(fl_gram_product(ctx, gram, &centred, out));
    fl_centre_rows(out);
    return FL_OK;
}

/* One step of conjugate gradients for each row. Returns whether all have converged. */
static bool descend(double ridge, const fl_matrix *targets, const fl_matrix *solution,
                    const fl_matrix *residual, const fl_matrix *direction, const fl_matrix *image) {
    size_t n = targets->cols;
    bool converged = true;
    for (size_t c = 0; c < targets->rows; c++) {
        double *r = fl_row(residual, c), *p = fl_row(direction, c);
        double before = fl_dot(r, r, n);
        if (before <= 1e-11 * fl_dot(fl_row(targets, c), fl_row(targets, c), n))
            continue;
        fl_block_add_row(fl_block_of(direction), c, ridge, fl_row(image, c));
        double step = before / fl_dot(p, fl_row(image, c), n);
        fl_block_add_row(fl_block_of(direction), c, step, fl_row(solution, c));
        fl_block_add_row(fl_block_of(image), c, -step, r);
        double memory = fl_dot(r, r, n) / before;
        for (size_t i = 0; i < n; i++)
            p[i] = r[i] + memory * p[i];
        converged = false;
    }
    return converged;
}

static fl_status solve_iteratively(fl_context *ctx, const fl_gram *gram, double ridge,
                                   const fl_matrix *targets, const fl_matrix *weights,
                                   bool *solved) {
    enum { MOST_STEPS = 300 };
    g_auto(fl_matrix) residual = {0}, direction = {0}, image = {0};
    FL_TRY(fl_matrix_copy(ctx, targets, &residual));
    FL_TRY(fl_matrix_copy(ctx, targets, &direction));
    FL_TRY(fl_matrix_copy(ctx, targets, &image));
    for (int step = 0; step < MOST_STEPS && !*solved; step++) {
        FL_TRY(fl_centred_product(ctx, gram, &direction, &image));
        *solved = descend(ridge, targets, weights, &residual, &direction, &image);
    }
    return FL_OK;
}

/* H K H, plus a multiple of 11' that lifts its null direction and leaves centred solutions alone.
 */
static fl_status centred_copy(fl_context *ctx, fl_block kernel, const fl_matrix *out) {
    size_t n = kernel.rows;
    FL_POOL(pool, ctx);
    double *mean = FL_NEW(&pool, double, n), level = 0;
    FL_TRY(fl_check(ctx));
    for (size_t i = 0; i < n; i++)
        fl_block_add_row(kernel, i, 1 / (double)n, mean);
    for (size_t i = 0; i < n; i++)
        level += (mean[i] + fl_block_at(kernel, i, i) / (double)n) / (double)n;
#pragma omp parallel for schedule(static, 16)
    for (size_t i = 0; i < n; i++)
        for (size_t j = 0; j <= i; j++)
            fl_row(out, i)[j] = fl_block_at(kernel, i, j) - mean[i] - mean[j] + level;
    return FL_OK;
}

fl_status fl_ridge_weights(fl_context *ctx, const fl_gram *gram, double ridge,
                           const fl_matrix *targets, const fl_matrix *weights, bool *solved) {
    *solved = false;
    if (!gram->factored && gram->values.single && ridge >= 0.05 &&
        targets->rows * 500 < targets->cols)
        return solve_iteratively(ctx, gram, ridge, targets, weights, solved);
    size_t order = gram->values.cols;
    FL_TRY(fl_reserve(ctx, 8.0 * (double)order * (double)order, "the ridge system",
                      "set nystrom = 2000, or use fewer rows"));
    FL_POOL(pool, ctx);
    fl_matrix system = fl_scratch(&pool, order, order);
    FL_TRY(fl_check(ctx));
    FL_TRY(gram->factored ? fl_cross_product(ctx, gram->values, NULL, &system)
                          : centred_copy(ctx, gram->values, &system));
    double largest = 1e-200;
    for (size_t i = 0; i < order; i++)
        largest = fmax(largest, fl_row(&system, i)[i]);
    for (size_t i = 0; i < order; i++) { /* a ridge below the rounding would not make it definite */
        double *diagonal = fl_row(&system, i) + i,
               scale = gram->factored && *diagonal > 0 ? *diagonal : largest;
        *diagonal += fmax(
            ridge, (gram->factored && gram->values.single ? 1e-5 : 1e-14 * (double)order) * scale);
    }
    FL_TRY(fl_cholesky(ctx, &system, solved));
    if (!*solved && !gram->values.single)
        return fl_fail(ctx, FL_INVALID,
                       "the kernel matrix is not positive definite; raise the ridge");
    FL_TRY(fl_gram_weights(ctx, gram, targets, weights));
    fl_cholesky_solve(&system, weights);
    if (!gram->factored)
        fl_centre_rows(weights);
    return FL_OK;
}
