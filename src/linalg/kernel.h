/* Kernels, computed in tiles. */
#pragma once

#include "linalg/symmetric.h"

typedef enum { FL_LINEAR, FL_RBF, FL_POLYNOMIAL } fl_kernel_type;

/* x.y, exp(-gamma |x - y|^2), or (gamma x.y + coef0)^degree */
typedef struct {
    fl_kernel_type type;
    double gamma, coef0;
    int degree;
} fl_kernel;

/* Rows made ready for a kernel: times sqrt(gamma) and, for RBF, moved to a centre, which leaves
 * distances alone and keeps their digits. */
typedef struct {
    fl_block rows;
    double *squares; /* each row's squared length */
} fl_points;

/* The mean of the rows, in pool memory; NULL on failure. */
double *fl_mean_row(fl_pool *pool, const fl_matrix *x);

/* Call fl_check before using it. */
fl_points fl_points_new(fl_pool *pool, size_t rows, size_t cols, bool single);

/* Fills the first x->rows of `room`, and returns those. */
fl_points fl_points_fill(fl_points room, const fl_kernel *kernel, const fl_matrix *x,
                         const double *centre);
fl_points fl_points_part(fl_points points, size_t first, size_t count);

/* The side of a square tile: as large as suits BLAS, while a tile takes a tenth of a second. */
size_t fl_tile_side(fl_block rows);

/* How many such tiles span the rows, and at least enough to share among threads. */
size_t fl_tile_bands(fl_block rows);

/* Tile `number` of the bands (bands + 1) / 2 on and below the diagonal of a matrix of order n.
 * Those on the diagonal, which are cheaper, come last. */
typedef struct {
    size_t down, across; /* its bands */
    size_t top, rows, left, cols;
} fl_tile;
fl_tile fl_lower_tile(size_t n, size_t bands, size_t number);

/* out[i][j] = k(a_i, b_j), on the calling thread. */
void fl_kernel_tile(const fl_kernel *kernel, fl_points a, fl_points b, fl_block out);

/* The kernel matrix of some points, on every thread: in whole rows, or in half the memory. Time
 * O(n^2 d / 2). */
fl_status fl_kernel_matrix(fl_pool *pool, const fl_kernel *kernel, fl_points points, bool whole,
                           fl_symmetric *out);
