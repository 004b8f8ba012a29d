/* Kernel PCA (Schoelkopf, Smola and Mueller 1998): the eigenpairs (lambda, v) of H K H, with the
 * training scores sqrt(lambda) v. For a factor Z the same eigenvalues are those of the smaller
 * Z'H Z, whose eigenvectors are the weights. */
#include <math.h>

#include "linalg/eigen.h"
#include "linalg/ridge.h"
#include "project/project.h"

static fl_status times_matrix(fl_context *ctx, const void *matrix, const fl_matrix *in,
                              const fl_matrix *out) {
    return fl_product(ctx, in, fl_turned(fl_block_of(matrix)), out);
}

static fl_status axes_of_factor(fl_context *ctx, const fl_projecting *job, const fl_gram *gram,
                                fl_matrix *weights, fl_matrix *eigenvalues) {
    FL_POOL(pool, ctx);
    fl_matrix scatter = fl_scratch(&pool, gram->values.cols, gram->values.cols);
    FL_TRY(fl_check(ctx));
    FL_TRY(fl_cross_product(ctx, gram->values, NULL, &scatter));
    fl_eigenproblem problem = {scatter.rows, times_matrix, NULL, &scatter,
                               gram->values.single ? 1e-8 : 1e-15};
    return fl_leading_eigen(ctx, &problem, job->dims, eigenvalues, weights);
}

static fl_status principal_axes(fl_context *ctx, const fl_projecting *job, const fl_gram *gram,
                                fl_matrix *weights, fl_matrix *eigenvalues, bool *trusted) {
    *trusted = true;
    if (gram->factored)
        return axes_of_factor(ctx, job, gram, weights, eigenvalues);
    fl_eigenproblem problem = {job->x->rows, fl_centred_product, NULL, gram,
                               fl_gram_precision(gram)};
    FL_TRY(fl_leading_eigen(ctx, &problem, job->dims, eigenvalues, weights));
    /* Centring cancels most of a nearly constant K, and leaves its rounding. */
    double rounding =
        fl_gram_precision(gram) * fl_block_at(gram->full.bands[0], 0, 0) * (double)job->x->rows;
    while (weights->rows > 0 && eigenvalues->data[weights->rows - 1] < rounding)
        eigenvalues->rows = --weights->rows;
    fl_centre_rows(weights);
    for (size_t c = 0; c < weights->rows; c++)
        fl_block_put(fl_block_of(weights), c, fl_row(weights, c), NULL,
                     1 / sqrt(eigenvalues->data[c]));
    *trusted = weights->rows == job->dims && eigenvalues->data[job->dims - 1] > 1e3 * rounding;
    return FL_OK;
}

fl_status fl_project_kpca(fl_context *ctx, const fl_projecting *job, fl_projection *out) {
    return fl_project_with(ctx, job, fl_spectrum_suits_single(job->x), principal_axes, FL_CENTRED,
                           out);
}
