#include "linalg/kernel.h"

#include "base/simd.h"

FL_VECTORISED static void find_mean(const fl_matrix *x, double *mean) {
    const double *origin = fl_row(x, 0); /* so that a constant column's mean is exact */
    for (size_t i = 1; i < x->rows; i++) {
        const double *row = fl_row(x, i);
#pragma omp simd
        for (size_t j = 0; j < x->cols; j++)
            mean[j] += row[j] - origin[j];
    }
    for (size_t j = 0; j < x->cols; j++)
        mean[j] = origin[j] + mean[j] / (double)x->rows;
}

double *fl_mean_row(fl_pool *pool, const fl_matrix *x) {
    double *mean = FL_NEW(pool, double, x->cols);
    if (mean && x->rows > 0)
        find_mean(x, mean);
    return mean;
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
    for (size_t j = 0; j < row.cols; j++)
        fl_block_set(row, 0, j,
                     __builtin_powi(fl_block_at(row, 0, j) + kernel->coef0, kernel->degree));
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

/* Copies a tile to its mirror image; or, if that is itself, its lower triangle. */
static void mirror(fl_block tile, fl_block image) {
    enum { BAND = 16 };
    for (size_t first = 0; first < tile.rows; first += BAND)
        for (size_t j = 0; j < tile.cols; j++) {
            size_t i = tile.data == image.data ? MAX(first, j + 1) : first;
            for (size_t last = MIN(first + BAND, tile.rows); i < last; i++)
                if (tile.single)
                    ((float *)image.data)[j * image.stride + i] =
                        ((float *)tile.data)[i * tile.stride + j];
                else
                    ((double *)image.data)[j * image.stride + i] =
                        ((double *)tile.data)[i * tile.stride + j];
        }
}

size_t fl_tile_side(fl_block rows) {
    return (size_t)CLAMP(sqrt((rows.single ? 4e9 : 2e9) / (double)(rows.cols + 1)), 64,
                         rows.cols > 512 ? 1024 : 384);
}

fl_tile fl_lower_tile(size_t n, size_t bands, size_t number) {
    size_t length = 1; /* of its own diagonal */
    for (; number >= length; length++)
        number -= length;
    fl_tile t = {.down = number + bands - length, .across = number};
    t.top = n * t.down / bands;
    t.rows = n * (t.down + 1) / bands - t.top;
    t.left = n * t.across / bands;
    t.cols = n * (t.across + 1) / bands - t.left;
    return t;
}

size_t fl_tile_bands(fl_block rows) {
    return MAX(rows.rows / fl_tile_side(rows) + 1, rows.rows > 128 ? 4 : 1);
}

static fl_status lay_out(fl_pool *pool, fl_block rows, bool whole, fl_symmetric *out) {
    size_t n = rows.rows, count = fl_tile_bands(rows);
    *out = (fl_symmetric){fl_block_new(pool, whole ? n : 0, n, rows.single), count,
                          FL_NEW(pool, fl_block, count)};
    out->whole.rows = n;
    for (size_t b = 0; b < count && fl_check(pool->ctx) == FL_OK; b++) {
        size_t top = n * b / count, bottom = n * (b + 1) / count;
        out->bands[b] = whole ? fl_block_rows(out->whole, top, bottom - top)
                              : fl_block_new(pool, bottom - top, bottom, rows.single);
    }
    out->whole.data = whole ? out->whole.data : NULL;
    return fl_check(pool->ctx);
}

fl_status fl_kernel_matrix(fl_pool *pool, const fl_kernel *kernel, fl_points points, bool whole,
                           fl_symmetric *out) {
    FL_TRY(lay_out(pool, points.rows, whole, out));
    size_t tiles = out->count * (out->count + 1) / 2;
#pragma omp parallel for schedule(dynamic) if (tiles > 1)
    for (size_t number = 0; number < tiles; number++) {
        if (!fl_proceed(pool->ctx, number, tiles))
            continue;
        fl_tile t = fl_lower_tile(points.rows.rows, out->count, number);
        fl_block tile = fl_block_part(out->bands[t.down], 0, t.rows, t.left, t.cols);
        fl_kernel_tile(kernel, fl_points_part(points, t.top, t.rows),
                       fl_points_part(points, t.left, t.cols), tile);
        if (whole || t.down == t.across)
            mirror(tile, fl_block_part(out->bands[t.across], 0, t.cols, t.top, t.rows));
    }
    return fl_check(pool->ctx);
}
