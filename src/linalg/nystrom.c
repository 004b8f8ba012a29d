#include "linalg/nystrom.h"

#include <cblas.h>
#include <lapacke.h>
#include <math.h>
#include <string.h>

#include "base/random.h"
#include "linalg/factor.h"

/* Sets the landmarks, and the whitening L^-1. */
static fl_status choose_landmarks(fl_context *ctx, size_t m, bool single, fl_gram *gram) {
    FL_POOL(pool, ctx);
    uint32_t *order = FL_NEW(&pool, uint32_t, gram->x->rows);
    fl_points points = fl_points_new(&pool, m, gram->x->cols, false);
    fl_symmetric kernel;
    fl_pivoted p;
    FL_TRY(fl_check(ctx));
    g_autoptr(GRand) random = fl_random_stream(ctx, 0);
    fl_shuffle(random, order, gram->x->rows);
    fl_matrix sample = fl_view_rows(&pool, gram->x, order, m);
    FL_TRY(fl_check(ctx));
    fl_points_fill(points, &gram->kernel, &sample, gram->centre);
    FL_TRY(fl_kernel_matrix(&pool, &gram->kernel, points, true, &kernel));
    FL_TRY(fl_pivoted_cholesky(&pool, kernel.whole, single ? 1e-5 : 1e-13, &p));

    gram->landmarks = fl_view_rows(&gram->pool, &sample, p.pivots, p.rank);
    gram->whitening = fl_scratch(&gram->pool, p.rank, p.rank);
    FL_TRY(fl_check(ctx));
    for (size_t i = 0; i < p.rank; i++)
        for (size_t r = 0; r <= i; r++)
            fl_row(&gram->whitening, i)[r] = fl_row(&p.columns, r)[p.pivots[i]];
    LAPACKE_dtrtri_work(LAPACK_COL_MAJOR, 'U', 'N', (int)p.rank, gram->whitening.data,
                        (int)MAX(p.rank, 1));
    return FL_OK;
}

/* rows = rows whitening', which is triangular. */
static void whiten(fl_block rows, fl_block whitening) {
    int n = (int)rows.rows, m = (int)rows.cols;
    if (rows.single)
        cblas_strmm(CblasRowMajor, CblasRight, CblasLower, CblasTrans, CblasNonUnit, n, m, 1,
                    whitening.data, m, rows.data, m);
    else
        cblas_dtrmm(CblasRowMajor, CblasRight, CblasLower, CblasTrans, CblasNonUnit, n, m, 1,
                    whitening.data, m, rows.data, m);
}

static fl_status fill_factor(fl_context *ctx, fl_gram *gram) {
    fl_block z = gram->values;
    const fl_matrix *x = gram->x;
    FL_POOL(pool, ctx);
    fl_block whitening = fl_block_from(&pool, &gram->whitening, z.single);
    fl_points known = fl_points_new(&pool, z.cols, x->cols, z.single);
    FL_TRY(fl_check(ctx));
    fl_points_fill(known, &gram->kernel, &gram->landmarks, gram->centre);
    size_t run = (size_t)CLAMP(6e9 / (double)(z.cols * (2 * x->cols + z.cols) + 1), 16, 768);
#pragma omp parallel
    {
        FL_POOL(own, ctx);
        fl_points room = fl_points_new(&own, run, x->cols, z.single);
#pragma omp for schedule(dynamic)
        for (size_t top = 0; top < z.rows; top += run) {
            if (!fl_proceed(ctx, top, z.rows) || z.cols == 0)
                continue;
            fl_matrix rows = fl_row_range(x, top, MIN(run, z.rows - top));
            fl_block place = fl_block_rows(z, top, rows.rows);
            fl_kernel_tile(&gram->kernel, fl_points_fill(room, &gram->kernel, &rows, gram->centre),
                           known, place);
            whiten(place, whitening);
        }
    }
    return fl_check(ctx);
}

static void centre_factor(fl_gram *gram) {
    fl_block z = gram->values;
    for (size_t i = 0; i < z.rows; i++)
        fl_block_add_row(z, i, 1 / (double)z.rows, gram->mean);
#pragma omp parallel for
    for (size_t i = 0; i < z.rows; i++) {
        float *singles = fl_block_row(z, i);
        double *doubles = fl_block_row(z, i);
        for (size_t j = 0; j < z.cols; j++)
            if (z.single)
                singles[j] -= (float)gram->mean[j];
            else
                doubles[j] -= gram->mean[j];
    }
}

fl_status fl_nystrom(fl_context *ctx, size_t count, bool single, fl_gram *gram) {
    double n = (double)gram->x->rows, m = (double)count;
    g_autofree char *job = g_strdup_printf("a kernel of %.0f rows on %.0f landmarks", n, m);
    FL_TRY(fl_reserve(ctx, fmax(24 * m * m, n * m * (single ? 4 : 8)), job, "lower nystrom"));
    FL_TRY(choose_landmarks(ctx, count, single, gram));
    gram->values = fl_block_new(&gram->bulk, gram->x->rows, gram->landmarks.rows, single);
    gram->mean = FL_NEW(&gram->pool, double, gram->landmarks.rows);
    FL_TRY(fill_factor(ctx, gram));
    centre_factor(gram);
    return FL_OK;
}
