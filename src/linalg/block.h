/* Dense arrays in either precision, as BLAS takes them, and their products. */
#pragma once

#include "base/matrix.h"

typedef struct {
    size_t rows, cols, stride;
    bool single;     /* floats, not doubles */
    bool transposed; /* a factor in a product, to be read the other way round */
    void *data;
} fl_block;

/* Zeroed and owned by the pool. Call fl_check before using it. */
fl_block fl_block_new(fl_pool *pool, size_t rows, size_t cols, bool single);

/* The same memory, which must not be a view of scattered rows. */
fl_block fl_block_of(const fl_matrix *matrix);
fl_matrix fl_matrix_of(fl_block block);

/* `matrix` in the wanted precision: itself if it is so already, or else a copy in the pool. */
fl_block fl_block_from(fl_pool *pool, const fl_matrix *matrix, bool single);

fl_block fl_block_part(fl_block block, size_t top, size_t rows, size_t left, size_t cols);
fl_block fl_block_rows(fl_block block, size_t top, size_t rows);

static inline fl_block fl_turned(fl_block block) {
    block.transposed = !block.transposed;
    return block;
}

static inline void *fl_block_row(fl_block block, size_t i) {
    return (char *)block.data + i * block.stride * (block.single ? sizeof(float) : sizeof(double));
}

static inline double fl_block_at(fl_block block, size_t i, size_t j) {
    const void *row = fl_block_row(block, i);
    return block.single ? ((const float *)row)[j] : ((const double *)row)[j];
}

static inline void fl_block_set(fl_block block, size_t i, size_t j, double value) {
    if (block.single)
        ((float *)fl_block_row(block, i))[j] = (float)value;
    else
        ((double *)fl_block_row(block, i))[j] = value;
}

/* Row i becomes (values - shift) x scale; `shift` may be NULL. Returns its squared length. */
double fl_block_put(fl_block block, size_t i, const double *values, const double *shift,
                    double scale);

/* sum += scale x row i; and the same for several rows. */
void fl_block_add_row(fl_block block, size_t i, double scale, double *sum);

void fl_block_add_rows(fl_block block, const uint32_t *rows, const double *scales, size_t count,
                       double *sum);
double fl_block_dot_row(fl_block block, size_t i, const double *other);

/* Row i of `to` += scale x row j of `from`, which has the same precision. */
void fl_block_mix_rows(fl_block to, size_t i, double scale, fl_block from, size_t j);

/* Copies a single-precision block. */
void fl_block_widen(fl_block block, const fl_matrix *out);

double fl_dot(const double *a, const double *b, size_t n);
double fl_squared_distance(const double *a, const double *b, size_t n);

/* Takes its own mean from each row, which multiplies it by H = I - 11'/n. */
void fl_centre_rows(const fl_matrix *matrix);

/* c = alpha a b + beta c in one BLAS call, for blocks of one precision. */
void fl_gemm(double alpha, fl_block a, fl_block b, double beta, fl_block c);

/* The lower triangle of c = a a' + beta c in one BLAS call. */
void fl_syrk(fl_block a, double beta, fl_block c);

/* fl_gemm in tiles, on every thread, with room for Ctrl-C between them. */
fl_status fl_multiply(fl_context *ctx, double alpha, fl_block a, fl_block b, double beta,
                      fl_block c);

/* out = left right, for doubles on the left and either precision on the right. */
fl_status fl_product(fl_context *ctx, const fl_matrix *left, fl_block right, const fl_matrix *out);

/* out = sum_i weight_i z_i z_i' over the rows of z; the weights, if given, are not negative. */
fl_status fl_cross_product(fl_context *ctx, fl_block z, const double *weights,
                           const fl_matrix *out);
