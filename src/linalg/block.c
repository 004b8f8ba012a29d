#include "linalg/block.h"

#include <cblas.h>
#include <omp.h>
#include <string.h>

#include "base/simd.h"

/* Multiply-adds in one BLAS call: about a tenth of a second, which is how long Ctrl-C waits. */
static const double TILE_WORK = 2e9;

fl_block fl_block_new(fl_pool *pool, size_t rows, size_t cols, bool single) {
    void *data = fl_pool_take(pool, rows * cols, single ? sizeof(float) : sizeof(double));
    return (fl_block){.rows = rows, .cols = cols, .stride = cols, .single = single, .data = data};
}

fl_block fl_block_of(const fl_matrix *matrix) {
    return (fl_block){
        .rows = matrix->rows, .cols = matrix->cols, .stride = matrix->stride, .data = matrix->data};
}

fl_matrix fl_matrix_of(fl_block block) {
    return (fl_matrix){
        .rows = block.rows, .cols = block.cols, .stride = block.stride, .data = block.data};
}

fl_block fl_block_from(fl_pool *pool, const fl_matrix *matrix, bool single) {
    if (!single && !matrix->index)
        return fl_block_of(matrix);
    fl_block copy = fl_block_new(pool, matrix->rows, matrix->cols, single);
    for (size_t i = 0; copy.data && i < copy.rows; i++)
        fl_block_put(copy, i, fl_row(matrix, i), NULL, 1);
    return copy;
}

fl_block fl_block_part(fl_block block, size_t top, size_t rows, size_t left, size_t cols) {
    block.data =
        (char *)fl_block_row(block, top) + left * (block.single ? sizeof(float) : sizeof(double));
    block.rows = rows;
    block.cols = cols;
    return block;
}

fl_block fl_block_rows(fl_block block, size_t top, size_t rows) {
    return fl_block_part(block, top, rows, 0, block.cols);
}

FL_VECTORISED double fl_block_put(fl_block block, size_t i, const double *values,
                                  const double *shift, double scale) {
    float *singles = fl_block_row(block, i);
    double *doubles = fl_block_row(block, i), length = 0;
#pragma omp simd reduction(+ : length)
    for (size_t j = 0; j < block.cols; j++) {
        double value = (shift ? values[j] - shift[j] : values[j]) * scale;
        if (block.single)
            singles[j] = (float)value;
        else
            doubles[j] = value;
        length += value * value;
    }
    return length;
}

FL_VECTORISED void fl_block_add_row(fl_block block, size_t i, double scale, double *sum) {
    const float *singles = fl_block_row(block, i);
    const double *doubles = fl_block_row(block, i);
#pragma omp simd
    for (size_t j = 0; j < block.cols; j++)
        sum[j] += scale * (block.single ? singles[j] : doubles[j]);
}

/* Four at a time, so that `sum` is read and written a quarter as often. */
FL_VECTORISED void fl_block_add_rows(fl_block block, const uint32_t *rows, const double *scales,
                                     size_t count, double *sum) {
    size_t k = 0;
    for (; block.single && k + 4 <= count; k += 4) {
        const float *a = fl_block_row(block, rows[k]), *b = fl_block_row(block, rows[k + 1]),
                    *c = fl_block_row(block, rows[k + 2]), *d = fl_block_row(block, rows[k + 3]);
        double by[] = {scales[k], scales[k + 1], scales[k + 2], scales[k + 3]};
#pragma omp simd
        for (size_t j = 0; j < block.cols; j++)
            sum[j] = sum[j] + by[0] * a[j] + by[1] * b[j] + by[2] * c[j] + by[3] * d[j];
    }
    for (; k < count; k++)
        fl_block_add_row(block, rows[k], scales[k], sum);
}

FL_VECTORISED double fl_block_dot_row(fl_block block, size_t i, const double *other) {
    const float *singles = fl_block_row(block, i);
    const double *doubles = fl_block_row(block, i);
    double sum = 0;
#pragma omp simd reduction(+ : sum) simdlen(16)
    for (size_t j = 0; j < block.cols; j++)
        sum += other[j] * (block.single ? singles[j] : doubles[j]);
    return sum;
}

void fl_block_mix_rows(fl_block to, size_t i, double scale, fl_block from, size_t j) {
    if (to.single)
        cblas_saxpy((int)to.cols, (float)scale, fl_block_row(from, j), 1, fl_block_row(to, i), 1);
    else
        fl_block_add_row(from, j, scale, fl_block_row(to, i));
}

void fl_block_widen(fl_block block, const fl_matrix *out) {
    for (size_t i = 0; i < out->rows; i++) {
        memset(fl_row(out, i), 0, out->cols * sizeof(double));
        fl_block_add_row(block, i, 1, fl_row(out, i));
    }
}

double fl_dot(const double *a, const double *b, size_t n) {
    return cblas_ddot((int)n, a, 1, b, 1);
}

FL_VECTORISED double fl_squared_distance(const double *a, const double *b, size_t n) {
    double sum = 0;
#pragma omp simd reduction(+ : sum) simdlen(16)
    for (size_t j = 0; j < n; j++)
        sum += (a[j] - b[j]) * (a[j] - b[j]);
    return sum;
}

void fl_centre_rows(const fl_matrix *matrix) {
    for (size_t i = 0; i < matrix->rows; i++) {
        double *row = fl_row(matrix, i), sum = 0;
#pragma omp simd reduction(+ : sum)
        for (size_t j = 0; j < matrix->cols; j++)
            sum += row[j];
        double mean = sum / (double)matrix->cols;
#pragma omp simd
        for (size_t j = 0; j < matrix->cols; j++)
            row[j] -= mean;
    }
}

/* OpenBLAS takes a team of one for no team at all, and would start threads for each call. The
 * setting ends with the region. */
static void keep_to_this_thread(void) {
    if (omp_get_level() > 0)
        omp_set_num_threads(1);
}

static enum CBLAS_TRANSPOSE reading(fl_block block) {
    return block.transposed ? CblasTrans : CblasNoTrans;
}

static int lead(fl_block block) {
    return (int)MAX(block.stride, 1);
}

/* c = alpha a b + beta c for one row a. gemm would first copy all of b. */
static void row_times(double alpha, fl_block a, fl_block b, double beta, fl_block c) {
    enum CBLAS_TRANSPOSE turn = reading(fl_turned(b));
    int rows = (int)b.rows, cols = (int)b.cols, step = a.transposed ? lead(a) : 1;
    if (c.single)
        cblas_sgemv(CblasRowMajor, turn, rows, cols, (float)alpha, b.data, lead(b), a.data, step,
                    (float)beta, c.data, 1);
    else
        cblas_dgemv(CblasRowMajor, turn, rows, cols, alpha, b.data, lead(b), a.data, step, beta,
                    c.data, 1);
}

void fl_gemm(double alpha, fl_block a, fl_block b, double beta, fl_block c) {
    int m = (int)c.rows, n = (int)c.cols, k = (int)(a.transposed ? a.rows : a.cols);
    keep_to_this_thread();
    if (m == 1 && k > 0)
        row_times(alpha, a, b, beta, c);
    else if (c.single)
        cblas_sgemm(CblasRowMajor, reading(a), reading(b), m, n, k, (float)alpha, a.data, lead(a),
                    b.data, lead(b), (float)beta, c.data, lead(c));
    else
        cblas_dgemm(CblasRowMajor, reading(a), reading(b), m, n, k, alpha, a.data, lead(a), b.data,
                    lead(b), beta, c.data, lead(c));
}

void fl_syrk(fl_block a, double beta, fl_block c) {
    int n = (int)c.rows, k = (int)(a.transposed ? a.rows : a.cols);
    keep_to_this_thread();
    if (c.single)
        cblas_ssyrk(CblasRowMajor, CblasLower, reading(a), n, k, 1, a.data, lead(a), (float)beta,
                    c.data, lead(c));
    else
        cblas_dsyrk(CblasRowMajor, CblasLower, reading(a), n, k, 1, a.data, lead(a), beta, c.data,
                    lead(c));
}

/* Some rows of a factor, as the product reads it. */
static fl_block rows_as_read(fl_block block, size_t first, size_t count) {
    return block.transposed ? fl_block_part(block, 0, block.rows, first, count)
                            : fl_block_rows(block, first, count);
}

fl_status fl_multiply(fl_context *ctx, double alpha, fl_block a, fl_block b, double beta,
                      fl_block c) {
    FL_TRY(fl_check(ctx));
    double inner = (double)(a.transposed ? a.rows : a.cols);
    double work = (double)c.rows * (double)c.cols * inner;
    size_t down = 1, across = 1,
           threads = fl_worth_threads((size_t)(work / 5)) ? (size_t)omp_get_max_threads() : 1;
    while (down * across < threads || work / (double)(down * across) > TILE_WORK) {
        if (c.rows / down > c.cols / across)
            down *= 2;
        else
            across *= 2;
    }
#pragma omp parallel for schedule(dynamic) if (down * across > 1)
    for (size_t tile = 0; tile < down * across; tile++) {
        size_t top = c.rows * (tile / across) / down,
               rows = c.rows * (tile / across + 1) / down - top;
        size_t left = c.cols * (tile % across) / across,
               cols = c.cols * (tile % across + 1) / across - left;
        if (rows > 0 && cols > 0 && fl_check(ctx) == FL_OK)
            fl_gemm(alpha, rows_as_read(a, top, rows),
                    fl_turned(rows_as_read(fl_turned(b), left, cols)), beta,
                    fl_block_part(c, top, rows, left, cols));
    }
    return fl_check(ctx);
}

fl_status fl_product(fl_context *ctx, const fl_matrix *left, fl_block right, const fl_matrix *out) {
    FL_POOL(pool, ctx);
    fl_block a = fl_block_from(&pool, left, right.single);
    if (!right.single)
        return fl_multiply(ctx, 1, a, right, 0, fl_block_of(out));
    fl_block c = fl_block_new(&pool, out->rows, out->cols, true);
    FL_TRY(fl_multiply(ctx, 1, a, right, 0, c));
    fl_block_widen(c, out);
    return FL_OK;
}

/* Adds a run of rows to the lower triangle of `sum`. Weighted rows go through `scaled`, and
 * single-precision ones through `square`, so that the long sum is in double. */
static void add_cross_product(fl_block run, const double *weights, fl_block scaled, fl_block square,
                              fl_block sum) {
    if (weights) {
        memset(scaled.data, 0, run.rows * run.cols * sizeof(double));
        scaled.rows = 0;
        for (size_t i = 0; i < run.rows; i++)
            if (weights[i] > 0)
                fl_block_add_row(run, i, sqrt(weights[i]), fl_block_row(scaled, scaled.rows++));
        run = scaled;
    }
    fl_syrk(fl_turned(run), run.single ? 0 : 1, run.single ? square : sum);
    for (size_t i = 0; run.single && i < sum.rows; i++)
        fl_block_add_row(fl_block_part(square, i, 1, 0, i + 1), 0, 1, fl_block_row(sum, i));
}

fl_status fl_cross_product(fl_context *ctx, fl_block z, const double *weights,
                           const fl_matrix *out) {
    size_t d = z.cols,
           longest = (size_t)CLAMP(3 * TILE_WORK / (double)(d * d + 1), 16, d > 512 ? 1024 : 256);
    size_t run = z.rows / (2 * (z.rows / (2 * longest) + 1)) + 1; /* an even count of equal runs */
    for (size_t i = 0; i < d; i++)
        memset(fl_row(out, i), 0, d * sizeof(double));
#pragma omp parallel if (fl_worth_threads(z.rows * d))
    {
        FL_POOL(pool, ctx);
        fl_block sum = fl_block_new(&pool, d, d, false),
                 square = fl_block_new(&pool, z.single ? d : 0, d, true);
        fl_block scaled = fl_block_new(&pool, weights ? run : 0, d, false);
#pragma omp for schedule(static, 1)
        for (size_t first = 0; first < z.rows; first += run)
            if (fl_proceed(ctx, first, weights ? 0 : z.rows))
                add_cross_product(fl_block_rows(z, first, MIN(run, z.rows - first)),
                                  weights ? weights + first : NULL, scaled, square, sum);
#pragma omp for ordered schedule(static, 1)
        for (int thread = 0; thread < omp_get_num_threads(); thread++)
#pragma omp ordered
            for (size_t i = 0; sum.data && i < d; i++)
                fl_block_add_row(fl_block_part(sum, i, 1, 0, i + 1), 0, 1, fl_row(out, i));
    }
    for (size_t i = 0; i < d; i++)
        for (size_t j = 0; j < i; j++)
            fl_row(out, j)[i] = fl_row(out, i)[j];
    return fl_check(ctx);
}
