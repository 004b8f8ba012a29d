/* LAPACK reads by columns, so it sees each matrix here transposed. */
#include "linalg/factor.h"

#include <cblas.h>
#include <lapacke.h>
#include <math.h>
#include <string.h>

enum { PANEL = 192, STRIP = 256, PIVOT_PANEL = 64 };

static size_t panel_of(fl_block a) {
    return a.single ? 2 * PANEL : PANEL;
}

/* Below a finished panel: solve for its columns, then take their products from what is left. */
static void eliminate_below(fl_context *ctx, fl_block a, size_t first, size_t width) {
    size_t next = first + width;
#pragma omp parallel
    {
#pragma omp for schedule(dynamic)
        for (size_t top = next; top < a.rows; top += STRIP)
            fl_divide(fl_block_part(a, top, MIN(STRIP, a.rows - top), first, width),
                      fl_turned(fl_block_part(a, first, width, first, width)), false);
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

static bool factor_corner(fl_block corner) {
    int n = (int)corner.rows, lead = (int)corner.stride;
    return (corner.single ? LAPACKE_spotrf_work(LAPACK_COL_MAJOR, 'U', n, corner.data, lead)
                          : LAPACKE_dpotrf_work(LAPACK_COL_MAJOR, 'U', n, corner.data, lead)) == 0;
}

fl_status fl_cholesky(fl_context *ctx, fl_block a, bool *positive_definite) {
    *positive_definite = true;
    for (size_t first = 0; first < a.rows && *positive_definite; first += panel_of(a)) {
        size_t width = MIN(panel_of(a), a.rows - first);
        *positive_definite = factor_corner(fl_block_part(a, first, width, first, width));
        if (*positive_definite && first + width < a.rows)
            eliminate_below(ctx, a, first, width);
        FL_TRY(fl_check(ctx));
    }
    return FL_OK;
}

void fl_cholesky_solve(fl_block factor, fl_block sides) {
    int n = (int)factor.rows, count = (int)sides.rows;
    if (n > 0 && factor.single)
        LAPACKE_spotrs_work(LAPACK_COL_MAJOR, 'U', n, count, factor.data, (int)factor.stride,
                            sides.data, (int)sides.stride);
    else if (n > 0)
        LAPACKE_dpotrs_work(LAPACK_COL_MAJOR, 'U', n, count, factor.data, (int)factor.stride,
                            sides.data, (int)sides.stride);
}

static void add_column(fl_pivoted *p, size_t pivot) {
    size_t m = p->rest.rows;
    double *column = fl_row(&p->columns, p->rank), scale = 1 / sqrt(p->residual[pivot]);
    fl_block_add_row(p->rest, pivot, scale, column);
    for (size_t r = p->rank - p->rank % PIVOT_PANEL; r < p->rank; r++)
        fl_block_add_row(fl_block_of(&p->columns), r, -scale * fl_row(&p->columns, r)[pivot],
                         column);
    for (size_t i = 0; i < m; i++)
        p->residual[i] -= column[i] * column[i];
    p->residual[pivot] = 0;
    p->pivots[p->rank++] = (uint32_t)pivot;
}

static size_t largest(const double *values, size_t n) {
    size_t best = 0;
    for (size_t i = 1; i < n; i++)
        if (values[i] > values[best])
            best = i;
    return best;
}

fl_status fl_pivoted_cholesky(fl_pool *pool, fl_block a, double tolerance, fl_pivoted *p) {
    fl_context *ctx = pool->ctx;
    size_t m = a.rows;
    *p = (fl_pivoted){a, FL_NEW(pool, double, m), fl_scratch(pool, m, m), FL_NEW(pool, uint32_t, m),
                      0};
    FL_TRY(fl_check(ctx));
    for (size_t i = 0; i < m; i++)
        p->residual[i] = fl_block_at(p->rest, i, i);
    double floor = tolerance * p->residual[largest(p->residual, m)];
    if (!isfinite(floor))
        return fl_fail(ctx, FL_INVALID, "the kernel overflows; put fl.scale() first");
    for (size_t pivot = largest(p->residual, m); p->residual[pivot] > floor;
         pivot = largest(p->residual, m)) {
        add_column(p, pivot);
        if (p->rank % PIVOT_PANEL == 0) {
            fl_block panel =
                fl_block_rows(fl_block_of(&p->columns), p->rank - PIVOT_PANEL, PIVOT_PANEL);
            FL_TRY(fl_multiply(ctx, -1, fl_turned(panel), panel, 1, p->rest));
        }
    }
    p->columns.rows = p->rank;
    return FL_OK;
}

void fl_divide(fl_block rows, fl_block triangle, bool unit_upper) {
    enum CBLAS_UPLO half = unit_upper ? CblasUpper : CblasLower;
    enum CBLAS_DIAG diagonal = unit_upper ? CblasUnit : CblasNonUnit;
    enum CBLAS_TRANSPOSE turn = triangle.transposed ? CblasTrans : CblasNoTrans;
    if (rows.single)
        cblas_strsm(CblasRowMajor, CblasRight, half, turn, diagonal, (int)rows.rows, (int)rows.cols,
                    1, triangle.data, (int)triangle.stride, rows.data, (int)rows.stride);
    else
        cblas_dtrsm(CblasRowMajor, CblasRight, half, turn, diagonal, (int)rows.rows, (int)rows.cols,
                    1, triangle.data, (int)triangle.stride, rows.data, (int)rows.stride);
}

/* Brings some of LAPACK's columns, which are rows here, up to date with a factored panel. */
static void update_strip(fl_block a, const int *pivots, size_t first, size_t width, size_t top,
                         size_t rows) {
    int next = (int)(first + width), lead = (int)a.stride;
    fl_block head = fl_block_part(a, top, rows, first, width);
    if (a.single)
        LAPACKE_slaswp_work(LAPACK_COL_MAJOR, (int)rows, fl_block_row(a, top), lead, (int)first + 1,
                            next, pivots, 1);
    else
        LAPACKE_dlaswp_work(LAPACK_COL_MAJOR, (int)rows, fl_block_row(a, top), lead, (int)first + 1,
                            next, pivots, 1);
    if (top < first)
        return;
    fl_divide(head, fl_block_part(a, first, width, first, width), true);
    fl_gemm(-1, head, fl_block_part(a, first, width, next, a.cols - next), 1,
            fl_block_part(a, top, rows, next, a.cols - next));
}

static bool factor_panel(fl_block panel, int *pivots) {
    int length = (int)panel.cols, width = (int)panel.rows, lead = (int)panel.stride;
    return (panel.single
                ? LAPACKE_sgetrf_work(LAPACK_COL_MAJOR, length, width, panel.data, lead, pivots)
                : LAPACKE_dgetrf_work(LAPACK_COL_MAJOR, length, width, panel.data, lead, pivots)) ==
           0;
}

fl_status fl_lu(fl_context *ctx, fl_block a, int *pivots) {
    size_t n = a.rows, side = panel_of(a);
    for (size_t first = 0; first < n && fl_proceed(ctx, first, n); first += side) {
        size_t width = MIN(side, n - first);
        if (!factor_panel(fl_block_part(a, first, width, first, n - first), pivots + first))
            return fl_fail(ctx, FL_INVALID, "the system of equations is singular");
        for (size_t i = first; i < first + width; i++)
            pivots[i] += (int)first;
#pragma omp parallel for schedule(dynamic)
        for (size_t top = 0; top < n; top += side)
            if (top != first && fl_check(ctx) == FL_OK)
                update_strip(a, pivots, first, width, top, MIN(side, n - top));
    }
    return fl_check(ctx);
}

void fl_lu_solve(fl_block factors, const int *pivots, fl_block sides) {
    char turn = factors.transposed ? 'N' : 'T';
    int n = (int)factors.rows, count = (int)sides.rows;
    if (factors.single)
        LAPACKE_sgetrs_work(LAPACK_COL_MAJOR, turn, n, count, factors.data, (int)factors.stride,
                            pivots, sides.data, (int)sides.stride);
    else
        LAPACKE_dgetrs_work(LAPACK_COL_MAJOR, turn, n, count, factors.data, (int)factors.stride,
                            pivots, sides.data, (int)sides.stride);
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
