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
static fl_status centred_copy(fl_context *ctx, const fl_symmetric *kernel, fl_block out) {
    size_t n = out.rows;
    FL_POOL(pool, ctx);
    double *mean = FL_NEW(&pool, double, n), *shares = FL_NEW(&pool, double, n), level = 0;
    FL_TRY(fl_check(ctx));
    for (size_t i = 0; i < n; i++) {
        fl_block row = fl_symmetric_row(kernel, i);
        fl_block_add_row(row, 0, 1 / (double)n, mean);
        mean[i] +=
            fl_block_dot_row(row, 0, shares); /* without the diagonal, whose share is still 0 */
        shares[i] = 1 / (double)n;
        level += fl_block_at(row, 0, i) / (double)n / (double)n;
    }
    level += fl_dot(mean, shares, n);
#pragma omp parallel for schedule(static, 16)
    for (size_t i = 0; i < n; i++) {
        fl_block row = fl_symmetric_row(kernel, i);
        for (size_t j = 0; j <= i; j++)
            fl_block_set(out, i, j, fl_block_at(row, 0, j) - mean[i] - mean[j] + level);
    }
    return FL_OK;
}

/* A ridge below the rounding would not make the system definite. */
static void add_ridge(const fl_gram *gram, double ridge, fl_block system) {
    double largest = 1e-200,
           rounding = gram->factored && gram->values.single ? 1e-5 : 1e-14 * (double)system.rows;
    for (size_t i = 0; i < system.rows; i++)
        largest = fmax(largest, fl_block_at(system, i, i));
    for (size_t i = 0; i < system.rows; i++) {
        double diagonal = fl_block_at(system, i, i),
               scale = gram->factored && diagonal > 0 ? diagonal : largest;
        fl_block_set(system, i, i, diagonal + fmax(ridge, rounding * scale));
    }
}

static fl_status solve_directly(fl_context *ctx, const fl_gram *gram, double ridge,
                                const fl_matrix *sides, bool *solved) {
    size_t order = gram->values.cols;
    bool single = gram->values.single && !gram->factored;
    FL_TRY(fl_reserve(ctx, (single ? 4 : 8) * (double)order * (double)order, "the ridge system",
                      "set nystrom = 2000, or use fewer rows"));
    FL_POOL(pool, ctx);
    fl_block system = fl_block_new(&pool, order, order, single),
             solutions = fl_block_from(&pool, sides, single);
    fl_matrix scatter = fl_matrix_of(system);
    FL_TRY(fl_check(ctx));
    FL_TRY(gram->factored ? fl_cross_product(ctx, gram->values, NULL, &scatter)
                          : centred_copy(ctx, &gram->full, system));
    add_ridge(gram, ridge, system);
    FL_TRY(fl_cholesky(ctx, system, solved));
    if (!*solved && !gram->values.single)
        return fl_fail(ctx, FL_INVALID,
                       "the kernel matrix is not positive definite; raise the ridge");
    fl_cholesky_solve(system, solutions);
    if (single)
        fl_block_widen(solutions, sides);
    return FL_OK;
}

fl_status fl_ridge_weights(fl_context *ctx, const fl_gram *gram, double ridge,
                           const fl_matrix *targets, const fl_matrix *weights, bool *solved) {
    *solved = false;
    if (!gram->factored && gram->values.single && ridge >= 0.05 &&
        targets->rows * 500 < targets->cols)
        return solve_iteratively(ctx, gram, ridge, targets, weights, solved);
    FL_TRY(fl_gram_weights(ctx, gram, targets, weights));
    FL_TRY(solve_directly(ctx, gram, ridge, weights, solved));
    if (!gram->factored)
        fl_centre_rows(weights);
    return FL_OK;
}
