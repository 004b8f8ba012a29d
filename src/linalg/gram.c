#include "linalg/gram.h"

#include <math.h>
#include <string.h>

#include "linalg/nystrom.h"

/* In single precision the RBF exponent is off by about 1e-7 of the rows' squared lengths. */
static bool single_is_safe(const fl_kernel *kernel, const fl_matrix *x, const double *centre) {
    if (kernel->type != FL_RBF)
        return false;
    size_t step = x->rows / 256 + 1, count = 0;
    double squares = 0;
    for (size_t i = 0; i < x->rows; i += step, count++)
        for (size_t j = 0; j < x->cols; j++)
            squares += (fl_row(x, i)[j] - centre[j]) * (fl_row(x, i)[j] - centre[j]);
    return kernel->gamma * squares <= 16 * (double)count;
}

static fl_status build_full(fl_context *ctx, bool single, bool whole, fl_gram *gram) {
    size_t n = gram->x->rows, d = gram->x->cols;
    g_autofree char *job = g_strdup_printf("the kernel matrix of %zu rows", n);
    FL_TRY(fl_reserve(
        ctx, (double)n * (double)((whole ? n : n / 2 + 512) + d) * (single ? 4 : 8), job,
        "set nystrom = 2000 to approximate it, or train on fewer rows with fl.ensemble"));
    FL_POOL(pool, ctx);
    fl_points points = fl_points_new(&pool, n, d, single);
    FL_TRY(fl_check(ctx));
    fl_points_fill(points, &gram->kernel, gram->x, gram->centre);
    FL_TRY(fl_kernel_matrix(&gram->bulk, &gram->kernel, points, whole, &gram->full));
    gram->values = gram->full.whole;
    return FL_OK;
}

static fl_status build_linear_factor(fl_context *ctx, fl_gram *gram) {
    fl_points points = fl_points_new(&gram->bulk, gram->x->rows, gram->x->cols, false);
    gram->mean = FL_NEW(&gram->pool, double, gram->x->cols);
    FL_TRY(fl_check(ctx));
    gram->values = fl_points_fill(points, &gram->kernel, gram->x, gram->centre).rows;
    return FL_OK;
}

static fl_status check_finite(fl_context *ctx, const fl_gram *gram) {
    for (size_t i = 0; !gram->factored && i < gram->values.rows; i++)
        if (!(fabs(fl_block_at(fl_symmetric_row(&gram->full, i), 0, i)) < 1e150))
            return fl_fail(ctx, FL_INVALID, "the kernel overflows on row %zu; put fl.scale() first",
                           i + 1);
    return FL_OK;
}

fl_status fl_gram_new(fl_context *ctx, const fl_matrix *x, const fl_gram_options *options,
                      fl_gram *out) {
    *out = (fl_gram){.kernel = options->kernel, .x = x, .pool = {.ctx = ctx}, .bulk = {.ctx = ctx}};
    out->centre = fl_mean_row(&out->pool, x);
    FL_TRY(fl_check(ctx));
    bool linear = out->kernel.type == FL_LINEAR;
    bool sampled = !linear && options->landmarks > 0 && options->landmarks < x->rows;
    bool single = options->single && single_is_safe(&out->kernel, x, out->centre);
    out->factored = sampled || options->factored || (linear && x->cols <= x->rows);
    if (linear && x->cols <= x->rows)
        return build_linear_factor(ctx, out);
    if (out->factored)
        return fl_nystrom(ctx, sampled ? options->landmarks : x->rows, single, out);
    FL_TRY(build_full(ctx, single, options->whole, out));
    return check_finite(ctx, out);
}

void fl_gram_clear(fl_gram *gram) {
    fl_pool_clear(&gram->pool);
    fl_pool_clear(&gram->bulk);
    *gram = (fl_gram){0};
}

fl_status fl_gram_weights(fl_context *ctx, const fl_gram *gram, const fl_matrix *duals,
                          const fl_matrix *weights) {
    if (!gram->factored) {
        fl_matrix_assign(weights, duals);
        return FL_OK;
    }
    FL_TRY(fl_product(ctx, duals, gram->values, weights));
    fl_matrix mean = fl_matrix_over(gram->mean, 1, weights->cols);
    for (size_t c = 0; c < duals->rows; c++) {
        double total = 0;
        for (size_t i = 0; i < duals->cols; i++)
            total += fl_row(duals, c)[i];
        fl_block_add_row(fl_block_of(&mean), 0, total, fl_row(weights, c));
    }
    return FL_OK;
}

fl_status fl_gram_values(fl_context *ctx, const fl_gram *gram, const fl_matrix *weights,
                         const fl_matrix *values) {
    if (!gram->factored)
        return fl_symmetric_product(ctx, weights, &gram->full, values);
    FL_TRY(fl_product(ctx, weights, fl_turned(gram->values), values));
    for (size_t c = 0; c < values->rows; c++) {
        double level = fl_dot(fl_row(weights, c), gram->mean, weights->cols);
        for (size_t i = 0; i < values->cols; i++)
            fl_row(values, c)[i] += level;
    }
    return FL_OK;
}

fl_status fl_gram_product(fl_context *ctx, const fl_gram *gram, const fl_matrix *duals,
                          const fl_matrix *out) {
    if (!gram->factored)
        return fl_gram_values(ctx, gram, duals, out);
    FL_POOL(pool, ctx);
    fl_matrix weights = fl_scratch(&pool, duals->rows, gram->values.cols);
    FL_TRY(fl_check(ctx));
    FL_TRY(fl_gram_weights(ctx, gram, duals, &weights));
    return fl_gram_values(ctx, gram, &weights, out);
}

/* Keeps the rows of `basis` that have some weight. */
static fl_status keep_support(fl_context *ctx, const fl_matrix *basis, const fl_matrix *weights,
                              fl_expansion *out) {
    FL_POOL(pool, ctx);
    double *kept = FL_NEW(&pool, double, basis->rows);
    FL_TRY(fl_check(ctx));
    size_t count = 0;
    for (size_t j = 0; j < basis->rows; j++) {
        size_t c = 0;
        while (c < weights->rows && fl_row(weights, c)[j] == 0)
            c++;
        if (c < weights->rows)
            kept[count++] = (double)j + 1;
    }
    FL_TRY(fl_gather_rows(ctx, basis, kept, count, &out->basis));
    return fl_gather_columns(ctx, weights, kept, count, &out->weights);
}

/* Under a linear kernel, weights on rows (less the centre) fold into weights on the features. */
static fl_status fold_into_features(fl_context *ctx, const fl_gram *gram, const fl_matrix *basis,
                                    const fl_matrix *weights, fl_expansion *out) {
    FL_POOL(pool, ctx);
    fl_points centred = fl_points_new(&pool, basis->rows, basis->cols, false);
    FL_TRY(fl_check(ctx));
    fl_points_fill(centred, &gram->kernel, basis, gram->centre);
    FL_TRY(fl_matrix_new(ctx, weights->rows, basis->cols, &out->weights));
    return fl_product(ctx, weights, centred.rows, &out->weights);
}

fl_status fl_gram_expansion(fl_context *ctx, const fl_gram *gram, const fl_matrix *weights,
                            const double *offset, fl_expansion *out) {
    FL_POOL(pool, ctx);
    const fl_matrix *basis = gram->whitening.data ? &gram->landmarks : gram->x;
    fl_matrix on_basis = *weights, offsets = fl_matrix_over(offset, 1, weights->rows);
    if (gram->whitening.data) {
        on_basis = fl_scratch(&pool, weights->rows, basis->rows);
        FL_TRY(fl_product(ctx, weights, fl_block_of(&gram->whitening), &on_basis));
    }
    out->kernel = gram->kernel;
    out->single = gram->values.single;
    FL_TRY(fl_matrix_copy(ctx, &offsets, &out->offset));
    if (gram->kernel.type != FL_LINEAR)
        return keep_support(ctx, basis, &on_basis, out);
    if (gram->factored && !gram->whitening.data)
        FL_TRY(fl_matrix_copy(ctx, weights, &out->weights));
    else
        FL_TRY(fold_into_features(ctx, gram, basis, &on_basis, out));
    for (size_t c = 0; c < weights->rows; c++)
        out->offset.data[c] -= fl_dot(fl_row(&out->weights, c), gram->centre, gram->x->cols);
    return FL_OK;
}
