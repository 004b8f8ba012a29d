#include "linalg/expansion.h"

#include <math.h>

/* Adds the sums, without the offset, to a block of the weights' precision. */
static fl_status kernel_sums(fl_context *ctx, const fl_kernel *kernel, const fl_matrix *basis,
                             fl_block weights, const fl_matrix *x, fl_block out) {
    FL_POOL(pool, ctx);
    const double *centre = fl_mean_row(&pool, basis);
    fl_points known = fl_points_new(&pool, basis->rows, basis->cols, weights.single);
    FL_TRY(fl_check(ctx));
    fl_points_fill(known, kernel, basis, kernel->type == FL_RBF ? centre : NULL);
    size_t side = fl_tile_side(known.rows), threads = (size_t)omp_get_max_threads();
    size_t runs = (x->rows / (side * threads) + 1) * threads, run = x->rows / runs + 1;
#pragma omp parallel if (fl_worth_threads(x->rows * basis->rows))
    {
        FL_POOL(own, ctx);
        fl_points room = fl_points_new(&own, run, x->cols, weights.single);
        fl_block tile = fl_block_new(&own, run, side, weights.single);
#pragma omp for schedule(dynamic)
        for (size_t top = 0; top < x->rows; top += run) {
            if (!fl_proceed(ctx, top, x->rows))
                continue;
            fl_matrix rows = fl_row_range(x, top, MIN(run, x->rows - top));
            fl_points fresh =
                fl_points_fill(room, kernel, &rows, kernel->type == FL_RBF ? centre : NULL);
            for (size_t left = 0; left < basis->rows && fl_check(ctx) == FL_OK; left += side) {
                fl_block values =
                    fl_block_part(tile, 0, rows.rows, 0, MIN(side, basis->rows - left));
                fl_kernel_tile(kernel, fresh, fl_points_part(known, left, values.cols), values);
                fl_gemm(1, values,
                        fl_turned(fl_block_part(weights, 0, weights.rows, left, values.cols)), 1,
                        fl_block_rows(out, top, rows.rows));
            }
        }
    }
    return fl_check(ctx);
}

/* For a few rows and a large basis, one pass over it costs far less than preparing it for BLAS. */
static bool suits_one_pass(const fl_expansion *model, const fl_matrix *x) {
    return model->kernel.type == FL_RBF && x->rows <= 4 &&
           model->basis.rows * model->basis.cols > 1 << 20;
}

static fl_status rbf_sums_in_one_pass(fl_pool *pool, const fl_expansion *model, const fl_matrix *x,
                                      const fl_matrix *out) {
    const fl_matrix *basis = &model->basis;
    fl_matrix values = fl_scratch(pool, x->rows, basis->rows);
    FL_TRY(fl_check(pool->ctx));
#pragma omp parallel for
    for (size_t j = 0; j < basis->rows; j++)
        for (size_t i = 0; i < x->rows; i++)
            fl_row(&values, i)[j] =
                exp(-model->kernel.gamma *
                    fl_squared_distance(fl_row(x, i), fl_row(basis, j), x->cols));
    return fl_product(pool->ctx, &values, fl_turned(fl_block_of(&model->weights)), out);
}

static fl_status check_model(fl_context *ctx, const fl_expansion *model, const fl_matrix *x) {
    bool linear = model->kernel.type == FL_LINEAR;
    size_t features = linear ? model->weights.cols : model->basis.cols;
    if (x->cols != features)
        return fl_fail(ctx, FL_INVALID, "the model takes %zu features, not %zu", features, x->cols);
    if ((!linear && model->weights.cols != model->basis.rows) || model->offset.rows != 1 ||
        model->offset.cols != model->weights.rows)
        return fl_fail(ctx, FL_INVALID, "the model's arrays do not fit together");
    return FL_OK;
}

fl_status fl_expand(fl_context *ctx, const fl_expansion *model, const fl_matrix *x,
                    fl_matrix *out) {
    FL_TRY(check_model(ctx, model, x));
    FL_TRY(fl_matrix_new(ctx, x->rows, model->weights.rows, out));
    FL_POOL(pool, ctx);
    bool linear = model->kernel.type == FL_LINEAR, one_pass = suits_one_pass(model, x);
    bool single = model->single && !linear && !one_pass;
    fl_block weights = fl_block_from(&pool, &model->weights, single);
    fl_block sums = single ? fl_block_new(&pool, out->rows, out->cols, true) : fl_block_of(out);
    FL_TRY(fl_check(ctx));
    FL_TRY(linear     ? fl_product(ctx, x, fl_turned(weights), out)
           : one_pass ? rbf_sums_in_one_pass(&pool, model, x, out)
                      : kernel_sums(ctx, &model->kernel, &model->basis, weights, x, sums));
    for (size_t i = 0; i < out->rows; i++) {
        if (single)
            fl_block_add_row(sums, i, 1, fl_row(out, i));
        fl_block_add_row(fl_block_of(&model->offset), 0, 1, fl_row(out, i));
    }
    return FL_OK;
}

void fl_expansion_clear(fl_expansion *model) {
    fl_matrix_clear(&model->basis);
    fl_matrix_clear(&model->weights);
    fl_matrix_clear(&model->offset);
}
