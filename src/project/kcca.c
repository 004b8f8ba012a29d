/* Kernel canonical correlation with a ridge, between the rows and their label columns. With Y the
 * centred labels made orthonormal, the directions span the ridge solutions
 *
 *     (H K H + ridge I) A = Y,
 *
 * and are A e for the eigenpairs (mu, e) of the small Y'K A; mu is the squared correlation.
 *
 * With class indicators for labels this is KLDA (Mika et al. 1999): M u = lambda (N + ridge K) u,
 * where lambda = mu / (1 - mu). */
#include <math.h>

#include "linalg/factor.h"
#include "linalg/ridge.h"
#include "project/project.h"

/* The eigenpairs of left right' above `floor`; `vectors` gets as many rows. */
static fl_status eigen_of_product(fl_context *ctx, const fl_matrix *left, const fl_matrix *right,
                                  double floor, fl_matrix *values, fl_matrix *vectors) {
    FL_POOL(pool, ctx);
    size_t count = left->rows;
    fl_matrix product = fl_scratch(&pool, count, count);
    FL_TRY(fl_check(ctx));
    FL_TRY(fl_matrix_new(ctx, count, 1, values));
    FL_TRY(fl_matrix_new(ctx, count, count, vectors));
    FL_TRY(fl_product(ctx, left, fl_turned(fl_block_of(right)), &product));
    FL_TRY(fl_dense_eigen(ctx, &product, values->data, vectors));
    while (values->rows > 0 &&
           !(values->data[values->rows - 1] > fmax(floor, 1e-10 * values->data[0])))
        vectors->rows = --values->rows;
    return FL_OK;
}

/* Orthonormal rows that span the centred label columns. */
static fl_status whiten_labels(fl_context *ctx, const fl_matrix *labels, fl_matrix *out) {
    g_auto(fl_matrix) centred = {0}, squares = {0}, axes = {0};
    FL_TRY(fl_transpose(ctx, labels, &centred));
    fl_centre_rows(&centred);
    FL_TRY(eigen_of_product(ctx, &centred, &centred, 1e-20, &squares, &axes));
    for (size_t k = 0; k < axes.rows; k++)
        fl_block_put(fl_block_of(&axes), k, fl_row(&axes, k), NULL, 1 / sqrt(squares.data[k]));
    FL_TRY(fl_matrix_new(ctx, axes.rows, labels->rows, out));
    return fl_product(ctx, &axes, fl_block_of(&centred), out);
}

static fl_status canonical_axes(fl_context *ctx, const fl_projecting *job, const fl_gram *gram,
                                fl_matrix *weights, fl_matrix *eigenvalues, bool *trusted) {
    g_auto(fl_matrix) y = {0}, mixtures = {0};
    FL_TRY(whiten_labels(ctx, job->labels, &y));
    FL_POOL(pool, ctx);
    fl_matrix solutions = fl_scratch(&pool, y.rows, gram->values.cols),
              fitted = fl_scratch(&pool, y.rows, y.cols);
    FL_TRY(fl_check(ctx));
    FL_TRY(fl_ridge_weights(ctx, gram, job->ridge, &y, &solutions, trusted));
    if (!*trusted)
        return FL_OK;
    FL_TRY(fl_gram_values(ctx, gram, &solutions, &fitted));
    fl_centre_rows(&fitted);
    FL_TRY(eigen_of_product(ctx, &y, &fitted, 1e-13, eigenvalues, &mixtures));
    eigenvalues->rows = mixtures.rows = MIN(mixtures.rows, job->dims);
    FL_TRY(fl_matrix_new(ctx, mixtures.rows, solutions.cols, weights));
    return fl_product(ctx, &mixtures, fl_block_of(&solutions), weights);
}

fl_status fl_project_kcca(fl_context *ctx, const fl_projecting *job, fl_projection *out) {
    return fl_project_with(ctx, job, fl_ridge_suits_single(job->x, job->ridge), canonical_axes,
                           FL_STANDARDISED, out);
}
