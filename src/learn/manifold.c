#include "learn/manifold.h"

#include <math.h>
#include <string.h>

#include "linalg/factor.h"
#include "linalg/graph.h"

/* out += scale x L values */
static void add_laplacian_product(fl_context *ctx, const fl_matrix *graph, double scale,
                                  fl_block values, fl_block out) {
    enum { BAND = 1024 };
#pragma omp parallel for schedule(dynamic) if (values.cols > BAND)
    for (size_t left = 0; left < values.cols; left += BAND) {
        if (fl_check(ctx) != FL_OK)
            continue;
        size_t cols = MIN(BAND, values.cols - left);
        fl_block from = fl_block_part(values, 0, values.rows, left, cols),
                 to = fl_block_part(out, 0, out.rows, left, cols);
        for (size_t e = 0; e < graph->rows; e++)
            for (int end = FL_FROM; end <= FL_TO; end++) {
                size_t here = fl_edge_end(graph, e, end),
                       there = fl_edge_end(graph, e, FL_TO - end);
                double weight = scale * fl_row(graph, e)[FL_WEIGHT];
                fl_block_mix_rows(to, here, weight, from, here);
                fl_block_mix_rows(to, here, -weight, from, there);
            }
    }
}

static void add_identity(fl_block square) {
    for (size_t i = 0; i < square.rows; i++)
        fl_block_set(square, i, i, fl_block_at(square, i, i) + 1);
}

/* rows = rows R^-1, for the lower triangle R, which may be turned. */
static fl_status divide(fl_context *ctx, fl_block rows, fl_block root) {
    enum { RUN = 256 };
#pragma omp parallel for schedule(dynamic)
    for (size_t top = 0; top < rows.rows; top += RUN)
        if (rows.cols > 0 && fl_proceed(ctx, top, rows.rows))
            fl_divide(fl_block_rows(rows, top, MIN(RUN, rows.rows - top)), root, false);
    return fl_check(ctx);
}

/* For K = Z Z' the deformed factor is Z R'^-1, where R R' = I + 2 rho Z'L Z. */
static fl_status deform_factor(fl_context *ctx, const fl_training *job, fl_gram *gram,
                               fl_block root) {
    FL_POOL(pool, ctx);
    fl_block z = gram->values, rough = fl_block_new(&pool, z.rows, z.cols, false);
    fl_matrix mean = fl_matrix_over(gram->mean, 1, z.cols);
    bool definite = false;
    FL_TRY(fl_check(ctx));
    add_laplacian_product(ctx, job->graph, 2 * job->rho, z, rough);
    FL_TRY(fl_multiply(ctx, 1, fl_turned(z), rough, 0, root));
    add_identity(root);
    FL_TRY(fl_cholesky(ctx, root, &definite));
    if (!definite)
        return fl_fail(ctx, FL_INVALID, "rho = %g is too large for these features", job->rho);
    FL_TRY(divide(ctx, z, fl_turned(root)));
    return divide(ctx, fl_block_of(&mean), fl_turned(root));
}

/* Solves for the listed rows of `all`, side by side in `room`. */
static void solve_run(fl_block factors, const int *pivots, fl_block all, const uint32_t *rows,
                      fl_block room) {
    size_t bytes = all.cols * (all.single ? sizeof(float) : sizeof(double));
    for (size_t k = 0; k < room.rows; k++)
        memcpy(fl_block_row(room, k), fl_block_row(all, rows[k]), bytes);
    fl_lu_solve(factors, pivots, room);
    for (size_t k = 0; k < room.rows; k++)
        memcpy(fl_block_row(all, rows[k]), fl_block_row(room, k), bytes);
}

/* Solves for each row of `all` but those whose label, if labels are given, is NaN. */
static fl_status solve_rows(fl_context *ctx, fl_block factors, const int *pivots, fl_block all,
                            const double *labels) {
    FL_POOL(pool, ctx);
    uint32_t *rows = FL_NEW(&pool, uint32_t, all.rows);
    size_t n = all.cols, count = 0,
           run = (size_t)CLAMP((all.single ? 8e9 : 4e9) / (double)(n * n), 32, 96 + n / 32.0);
    FL_TRY(fl_check(ctx));
    for (uint32_t i = 0; i < all.rows; i++)
        if (!labels || !isnan(labels[i]))
            rows[count++] = i;
#pragma omp parallel
    {
        FL_POOL(own, ctx);
        fl_block room = fl_block_new(&own, run, n, all.single);
#pragma omp for schedule(dynamic)
        for (size_t first = 0; first < count; first += run)
            if (fl_proceed(ctx, first, count))
                solve_run(factors, pivots, all, rows + first,
                          fl_block_rows(room, 0, MIN(run, count - first)));
    }
    return fl_check(ctx);
}

fl_status fl_deform(fl_pool *pool, const fl_training *job, fl_gram *gram, fl_manifold *out) {
    fl_context *ctx = pool->ctx;
    size_t order = gram->values.cols;
    FL_TRY(fl_check_graph(ctx, job->graph, gram->values.rows));
    *out = (fl_manifold){fl_block_new(pool, order, order, gram->values.single),
                         gram->factored ? NULL : FL_NEW(pool, int, order)};
    FL_TRY(fl_check(ctx));
    if (gram->factored)
        return deform_factor(ctx, job, gram, out->factors);
    add_laplacian_product(ctx, job->graph, 2 * job->rho, gram->values, out->factors);
    add_identity(out->factors);
    FL_TRY(fl_lu(ctx, out->factors, out->pivots));
    return solve_rows(ctx, fl_turned(out->factors), out->pivots, gram->values, job->labels);
}

fl_status fl_restore_weights(fl_context *ctx, const fl_manifold *manifold,
                             const fl_matrix *weights) {
    if (!manifold->pivots)
        return divide(ctx, fl_block_of(weights), manifold->factors);
    FL_POOL(pool, ctx);
    fl_block sides = fl_block_from(&pool, weights, manifold->factors.single);
    FL_TRY(solve_rows(ctx, manifold->factors, manifold->pivots, sides, NULL));
    if (sides.single)
        fl_block_widen(sides, weights);
    return FL_OK;
}
