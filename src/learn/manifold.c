#include "learn/manifold.h"

#include <cblas.h>

#include "linalg/factor.h"
#include "linalg/graph.h"

/* out += scale x L values */
static void add_laplacian_product(const fl_matrix *graph, double scale, fl_block values,
                                  const fl_matrix *out) {
    enum { BAND = 512 };
#pragma omp parallel for
    for (size_t left = 0; left < values.cols; left += BAND) {
        fl_block band = fl_block_part(values, 0, values.rows, left, MIN(BAND, values.cols - left));
        for (size_t e = 0; e < graph->rows; e++)
            for (int end = FL_FROM; end <= FL_TO; end++) {
                size_t here = fl_edge_end(graph, e, end),
                       there = fl_edge_end(graph, e, FL_TO - end);
                double weight = scale * fl_row(graph, e)[FL_WEIGHT];
                fl_block_add_row(band, here, weight, fl_row(out, here) + left);
                fl_block_add_row(band, there, -weight, fl_row(out, here) + left);
            }
    }
}

static void add_identity(const fl_matrix *square) {
    for (size_t i = 0; i < square->rows; i++)
        fl_row(square, i)[i] += 1;
}

/* rows = rows R^-1, or rows R'^-1, for the lower triangle R. */
static fl_status divide(fl_context *ctx, const fl_matrix *rows, const fl_matrix *triangle,
                        enum CBLAS_TRANSPOSE turn) {
    enum { RUN = 256 };
#pragma omp parallel for schedule(dynamic)
    for (size_t top = 0; top < rows->rows; top += RUN)
        if (rows->cols > 0 && fl_proceed(ctx, top, rows->rows))
            cblas_dtrsm(CblasRowMajor, CblasRight, CblasLower, turn, CblasNonUnit,
                        (int)MIN(RUN, rows->rows - top), (int)rows->cols, 1, triangle->data,
                        (int)triangle->stride, fl_row(rows, top), (int)rows->stride);
    return fl_check(ctx);
}

/* For K = Z Z' the deformed factor is Z R'^-1, where R R' = I + 2 rho Z'L Z. */
static fl_status deform_factor(fl_context *ctx, const fl_matrix *graph, double rho, fl_gram *gram,
                               const fl_matrix *root) {
    FL_POOL(pool, ctx);
    fl_matrix z = fl_matrix_of(gram->values), rough = fl_scratch(&pool, z.rows, z.cols);
    fl_matrix mean = fl_matrix_over(gram->mean, 1, z.cols);
    bool definite = false;
    FL_TRY(fl_check(ctx));
    add_laplacian_product(graph, 2 * rho, gram->values, &rough);
    FL_TRY(fl_multiply(ctx, 1, fl_turned(gram->values), fl_block_of(&rough), 0, fl_block_of(root)));
    add_identity(root);
    FL_TRY(fl_cholesky(ctx, root, &definite));
    if (!definite)
        return fl_fail(ctx, FL_INVALID, "rho = %g is too large for these features", rho);
    FL_TRY(divide(ctx, &z, root, CblasTrans));
    return divide(ctx, &mean, root, CblasTrans);
}

fl_status fl_deform(fl_pool *pool, const fl_matrix *graph, double rho, fl_gram *gram,
                    fl_manifold *out) {
    fl_context *ctx = pool->ctx;
    size_t order = gram->values.cols;
    FL_TRY(fl_check_graph(ctx, graph, gram->values.rows));
    *out = (fl_manifold){fl_scratch(pool, order, order),
                         gram->factored ? NULL : FL_NEW(pool, int, order)};
    FL_TRY(fl_check(ctx));
    if (gram->factored)
        return deform_factor(ctx, graph, rho, gram, &out->factors);
    fl_matrix kernel = fl_matrix_of(gram->values);
    add_laplacian_product(graph, 2 * rho, gram->values, &out->factors);
    add_identity(&out->factors);
    FL_TRY(fl_lu(ctx, &out->factors, out->pivots));
    return fl_lu_solve(ctx, &out->factors, out->pivots, true, &kernel);
}

fl_status fl_restore_weights(fl_context *ctx, const fl_manifold *manifold,
                             const fl_matrix *weights) {
    if (manifold->pivots)
        return fl_lu_solve(ctx, &manifold->factors, manifold->pivots, false, weights);
    return divide(ctx, weights, &manifold->factors, CblasNoTrans);
}
