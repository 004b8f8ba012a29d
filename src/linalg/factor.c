/* LAPACK reads by columns, so it sees each matrix here transposed. */
#include "linalg/factor.h"

#include <cblas.h>
#include <lapacke.h>
#include <string.h>

enum { PANEL = 192, STRIP = 256 };

/* Below a finished panel: solve for its columns, then take their products from what is left. */
static void eliminate_below(fl_context *ctx, fl_block a, size_t first, size_t width) {
    size_t next = first + width;
    const double *corner = fl_block_part(a, first, width, first, width).data;
#pragma omp parallel
    {
#pragma omp for schedule(dynamic)
        for (size_t top = next; top < a.rows; top += STRIP) {
            fl_block strip = fl_block_part(a, top, MIN(STRIP, a.rows - top), first, width);
            cblas_dtrsm(CblasRowMajor, CblasRight, CblasLower, CblasTrans, CblasNonUnit,
                        (int)strip.rows, (int)width, 1, corner, (int)a.stride, strip.data,
                        (int)a.stride);
        }
#pragma omp for schedule(dynamic)
        for (size_t left = next; left < a.rows; left += STRIP) {
            size_t cols = MIN(STRIP, a.rows - left), rows = a.rows - left;
            if (fl_check(ctx) == FL_OK)
                fl_gemm(-1, fl_block_part(a, left, rows, first, width),
                        fl_turned(fl_block_part(a, left, cols, first, width)), 1,
                        fl_block_part(a, left, rows, left, cols));
        }
    }
}

fl_status fl_cholesky(fl_context *ctx, const fl_matrix *a, bool *positive_definite) {
    *positive_definite = true;
    for (size_t first = 0; first < a->rows && *positive_definite; first += PANEL) {
        size_t width = MIN(PANEL, a->rows - first);
        *positive_definite = LAPACKE_dpotrf_work(LAPACK_COL_MAJOR, 'U', (int)width,
                                                 fl_row(a, first) + first, (int)a->stride) == 0;
        if (*positive_definite && first + width < a->rows)
            eliminate_below(ctx, fl_block_of(a), first, width);
        FL_TRY(fl_check(ctx));
    }
    return FL_OK;
}

void fl_cholesky_solve(const fl_matrix *factor, const fl_matrix *sides) {
    if (factor->rows > 0)
        LAPACKE_dpotrs_work(LAPACK_COL_MAJOR, 'U', (int)factor->rows, (int)sides->rows,
                            factor->data, (int)factor->stride, sides->data, (int)sides->stride);
}

/* Brings some of LAPACK's columns, which are rows here, up to date with a factored panel. */
static void update_strip(fl_block a, const int *pivots, size_t first, size_t width, size_t top,
                         size_t rows) {
    size_t next = first + width;
    fl_block head = fl_block_part(a, top, rows, first, width);
    LAPACKE_dlaswp_work(LAPACK_COL_MAJOR, (int)rows, fl_block_row(a, top), (int)a.stride,
                        (int)first + 1, (int)next, pivots, 1);
    if (top < first)
        return;
    cblas_dtrsm(CblasColMajor, CblasLeft, CblasLower, CblasNoTrans, CblasUnit, (int)width,
                (int)rows, 1, fl_block_part(a, first, width, first, width).data, (int)a.stride,
                head.data, (int)a.stride);
    fl_gemm(-1, head, fl_block_part(a, first, width, next, a.cols - next), 1,
            fl_block_part(a, top, rows, next, a.cols - next));
}

fl_status fl_lu(fl_context *ctx, const fl_matrix *a, int *pivots) {
    size_t n = a->rows;
    for (size_t first = 0; first < n && fl_proceed(ctx, first, n); first += PANEL) {
        size_t width = MIN(PANEL, n - first);
        if (LAPACKE_dgetrf_work(LAPACK_COL_MAJOR, (int)(n - first), (int)width,
                                fl_row(a, first) + first, (int)a->stride, pivots + first) != 0)
            return fl_fail(ctx, FL_INVALID, "the system of equations is singular");
        for (size_t i = first; i < first + width; i++)
            pivots[i] += (int)first;
#pragma omp parallel for schedule(dynamic)
        for (size_t top = 0; top < n; top += PANEL)
            if (top != first && fl_check(ctx) == FL_OK)
                update_strip(fl_block_of(a), pivots, first, width, top, MIN(PANEL, n - top));
    }
    return fl_check(ctx);
}

fl_status fl_lu_solve(fl_context *ctx, const fl_matrix *factors, const int *pivots, bool transposed,
                      const fl_matrix *sides) {
    size_t n = factors->rows, run = (size_t)CLAMP(3e9 / (double)(n * n), 16, STRIP);
#pragma omp parallel for schedule(dynamic)
    for (size_t first = 0; first < sides->rows; first += run)
        if (fl_proceed(ctx, first, sides->rows))
            LAPACKE_dgetrs_work(LAPACK_COL_MAJOR, transposed ? 'N' : 'T', (int)n,
                                (int)MIN(run, sides->rows - first), factors->data,
                                (int)factors->stride, pivots, fl_row(sides, first),
                                (int)sides->stride);
    return fl_check(ctx);
}

fl_status fl_dense_eigen(fl_context *ctx, const fl_matrix *a, double *values,
                         const fl_matrix *vectors) {
    size_t n = a->rows, work_size = 2 * n * n + 70 * n + 1, index_size = 5 * n + 3;
    if (work_size > INT32_MAX)
        return fl_fail(ctx, FL_INVALID,
                       "a dense eigenproblem of order %zu is too large; ask for fewer dims", n);
    FL_POOL(pool, ctx);
    fl_matrix all = fl_scratch(&pool, n, n);
    double *ascending = FL_NEW(&pool, double, n), *work = FL_NEW(&pool, double, work_size);
    int *indices = FL_NEW(&pool, int, index_size);
    FL_TRY(fl_check(ctx));
    fl_matrix_assign(&all, a);
    if (n > 0 &&
        LAPACKE_dsyevd_work(LAPACK_COL_MAJOR, 'V', 'U', (int)n, all.data, (int)n, ascending, work,
                            (int)work_size, indices, (int)index_size) != 0)
        return fl_fail(ctx, FL_INVALID, "the eigenvalues did not converge; try fl.scale() first");
    for (size_t k = 0; k < vectors->rows; k++) {
        values[k] = ascending[n - 1 - k];
        memcpy(fl_row(vectors, k), fl_row(&all, n - 1 - k), n * sizeof(double));
    }
    return FL_OK;
}
