#include "linalg/kernel.h"

#include <omp.h>
#include <string.h>

#include "base/arithmetic.h"
#include "base/simd.h"

double *fl_mean_row(fl_pool *pool, const fl_matrix *x) {
    g_auto(fl_matrix) summary = {0};
    double *mean = FL_NEW(pool, double, x->cols);
    if (!mean || fl_summarise(pool->ctx, x, &summary) != FL_OK)
        return NULL;
    return memcpy(mean, fl_row(&summary, FL_MEAN), x->cols * sizeof *mean);
}

fl_points fl_points_new(fl_pool *pool, size_t rows, size_t cols, bool single) {
    return (fl_points){fl_block_new(pool, rows, cols, single), FL_NEW(pool, double, rows)};
}

fl_points fl_points_part(fl_points points, size_t first, size_t count) {
    return (fl_points){fl_block_rows(points.rows, first, count), points.squares + first};
}

fl_points fl_points_fill(fl_points room, const fl_kernel *kernel, const fl_matrix *x,
                         const double *centre) {
    double scale = kernel->type == FL_LINEAR ? 1 : sqrt(kernel->gamma);
    const double *shift = kernel->type == FL_POLYNOMIAL ? NULL : centre;
#pragma omp parallel for if (fl_worth_threads(x->rows * x->cols))
    for (size_t i = 0; i < x->rows; i++)
        room.squares[i] = fl_block_put(room.rows, i, fl_row(x, i), shift, scale);
    return fl_points_part(room, 0, x->rows);
}

/* The floor on the exponent keeps clear of subnormal numbers, which are very slow. */
FL_VECTORISED static void rbf_of_singles(float *dots, double square, const double *squares,
                                         size_t n) {
#pragma omp simd
    for (size_t j = 0; j < n; j++) {
        float exponent = 2 * dots[j] - (float)(square + squares[j]);
        exponent = exponent < 0 ? exponent : 0;
        dots[j] = expf(exponent > -50 ? exponent : -50);
    }
}

FL_VECTORISED static void rbf_of_doubles(double *dots, double square, const double *squares,
                                         size_t n) {
#pragma omp simd
    for (size_t j = 0; j < n; j++) {
        double exponent = 2 * dots[j] - (square + squares[j]);
        exponent = exponent < 0 ? exponent : 0;
        dots[j] = exp(exponent > -300 ? exponent : -300);
    }
}

static void polynomial_of(const fl_kernel *kernel, fl_block row) {
    float *singles = row.data;
    double *doubles = row.data;
    for (size_t j = 0; j < row.cols; j++) {
        double value = __builtin_powi(fl_block_at(row, 0, j) + kernel->coef0, kernel->degree);
        if (row.single)
            singles[j] = (float)value;
        else
            doubles[j] = value;
    }
}

/* Turns a row of dot products into kernel values. */
static void finish_row(const fl_kernel *kernel, fl_block row, double square,
                       const double *squares) {
    if (kernel->type == FL_POLYNOMIAL)
        polynomial_of(kernel, row);
    else if (kernel->type == FL_RBF && row.single)
        rbf_of_singles(row.data, square, squares, row.cols);
    else if (kernel->type == FL_RBF)
        rbf_of_doubles(row.data, square, squares, row.cols);
}

void fl_kernel_tile(const fl_kernel *kernel, fl_points a, fl_points b, fl_block out) {
    bool diagonal = a.rows.data == b.rows.data && a.rows.rows == b.rows.rows;
    if (diagonal)
        fl_syrk(a.rows, 0, out);
    else
        fl_gemm(1, a.rows, fl_turned(b.rows), 0, out);
    for (size_t i = 0; i < out.rows; i++)
        finish_row(kernel, fl_block_part(out, i, 1, 0, diagonal ? i + 1 : out.cols), a.squares[i],
                   b.squares);
}

/* Copies the part of a tile that lies below the diagonal to its mirror image. */
static void mirror(fl_block all, size_t top, size_t rows, size_t left, size_t cols) {
    enum { BAND = 16 };
    float *singles = all.data;
    double *doubles = all.data;
    for (size_t first = top; first < top + rows; first += BAND)
        for (size_t j = left; j < left + cols; j++)
            for (size_t i = MAX(first, j + 1), last = MIN(first + BAND, top + rows); i < last; i++)
                if (all.single)
                    singles[j * all.stride + i] = singles[i * all.stride + j];
                else
                    doubles[j * all.stride + i] = doubles[i * all.stride + j];
}

/* The side of a square tile: as large as suits BLAS, while a tile takes a tenth of a second. */
static size_t largest_side(fl_block rows) {
    return (size_t)CLAMP(sqrt((rows.single ? 4e9 : 2e9) / (double)(rows.cols + 1)), 64,
                         rows.cols > 512 ? 1024 : 384);
}

fl_status fl_kernel_matrix(fl_context *ctx, const fl_kernel *kernel, fl_points points,
                           fl_block out) {
    size_t n = out.rows, bands = MAX(n / largest_side(points.rows) + 1, n > 128 ? 4 : 1);
#pragma omp parallel for schedule(dynamic) if (bands > 1)
    for (size_t tile = 0; tile < bands * bands; tile++) {
        size_t across = tile % bands,
               down = across + bands - 1 - tile / bands; /* the diagonal last */
        if (down >= bands || !fl_proceed(ctx, tile * tile, bands * bands * bands * bands))
            continue;
        size_t top = n * down / bands, rows = n * (down + 1) / bands - top;
        size_t left = n * across / bands, cols = n * (across + 1) / bands - left;
        fl_kernel_tile(kernel, fl_points_part(points, top, rows),
                       fl_points_part(points, left, cols),
                       fl_block_part(out, top, rows, left, cols));
        mirror(out, top, rows, left, cols);
    }
    return fl_check(ctx);
}

fl_status fl_kernel_sums(fl_context *ctx, const fl_kernel *kernel, const fl_matrix *basis,
                         fl_block weights, const fl_matrix *x, fl_block out) {
    FL_POOL(pool, ctx);
    const double *centre = fl_mean_row(&pool, basis);
    fl_points known = fl_points_new(&pool, basis->rows, basis->cols, weights.single);
    FL_TRY(fl_check(ctx));
    fl_points_fill(known, kernel, basis, kernel->type == FL_RBF ? centre : NULL);
    size_t side = largest_side(known.rows), threads = (size_t)omp_get_max_threads();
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

FL_VECTORISED static double squared_distance(const double *a, const double *b, size_t n) {
    double sum = 0;
#pragma omp simd reduction(+ : sum)
    for (size_t k = 0; k < n; k++)
        sum += (a[k] - b[k]) * (a[k] - b[k]);
    return sum;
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
            fl_row(&values, i)[j] = exp(-model->kernel.gamma *
                                        squared_distance(fl_row(x, i), fl_row(basis, j), x->cols));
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
                      : fl_kernel_sums(ctx, &model->kernel, &model->basis, weights, x, sums));
    for (size_t i = 0; i < out->rows; i++) {
        if (single)
            fl_block_add_row(sums, i, 1, fl_row(out, i));
        fl_block_add_row(fl_block_of(&model->offset), 0, 1, fl_row(out, i));
    }
    return FL_OK;
}
