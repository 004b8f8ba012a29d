/* Kernel partial least squares (Rosipal and Trejo 2001). Each component is the direction whose
 * scores covary most with what the earlier ones left of the labels Y:
 *
 *     u = Y c,  c the leading eigenvector of Y'K Y;   t = K u, less its part along earlier scores
 *
 * K is centred and never deflated, so a component costs one product with it. Scores are scaled as
 * scikit-learn's are, by a direction of length 1; the eigenvalue is the squared covariance. */
#include <math.h>

#include "linalg/factor.h"
#include "linalg/ridge.h"
#include "project/project.h"

typedef struct {
    fl_context *ctx;
    const fl_gram *gram;
    fl_matrix y, ky;         /* what is left of the labels, as rows; and K times them */
    fl_matrix scores, duals; /* a row for each component */
    fl_matrix small, mixture, image;
} pls;

static fl_status leading_mixture(pls *p, double *strength) {
    FL_TRY(fl_product(p->ctx, &p->y, fl_turned(fl_block_of(&p->ky)), &p->small));
    return fl_dense_eigen(p->ctx, &p->small, strength, &p->mixture);
}

static fl_status add_component(pls *p, size_t c, double strength) {
    size_t n = p->y.cols;
    fl_matrix score = fl_row_range(&p->scores, c, 1), dual = fl_row_range(&p->duals, c, 1);
    fl_block_put(fl_block_of(&p->mixture), 0, p->mixture.data, NULL, 1 / sqrt(strength));
    FL_TRY(fl_product(p->ctx, &p->mixture, fl_block_of(&p->y), &dual));
    FL_TRY(fl_product(p->ctx, &p->mixture, fl_block_of(&p->ky), &score));
    for (size_t b = 0; b < c; b++) {
        const double *earlier = fl_row(&p->scores, b);
        double share = fl_dot(earlier, score.data, n) / fl_dot(earlier, earlier, n);
        fl_block_add_row(fl_block_of(&p->scores), b, -share, score.data);
        fl_block_add_row(fl_block_of(&p->duals), b, -share, dual.data);
    }
    FL_TRY(fl_centred_product(p->ctx, p->gram, &score, &p->image));
    for (size_t k = 0; k < p->y.rows; k++) {
        double share = fl_dot(score.data, fl_row(&p->y, k), n) / fl_dot(score.data, score.data, n);
        fl_block_add_row(fl_block_of(&score), 0, -share, fl_row(&p->y, k));
        fl_block_add_row(fl_block_of(&p->image), 0, -share, fl_row(&p->ky, k));
    }
    return FL_OK;
}

static fl_status covarying_axes(fl_context *ctx, const fl_projecting *job, const fl_gram *gram,
                                fl_matrix *weights, fl_matrix *eigenvalues, bool *trusted) {
    FL_POOL(pool, ctx);
    size_t n = job->x->rows, k = job->labels->cols,
           most = MIN(job->dims, MIN(n, gram->values.cols)), found = 0;
    g_auto(fl_matrix) y = {0};
    FL_TRY(fl_transpose(ctx, job->labels, &y));
    fl_centre_rows(&y);
    pls p = {ctx,
             gram,
             y,
             fl_scratch(&pool, k, n),
             fl_scratch(&pool, most, n),
             fl_scratch(&pool, most, n),
             fl_scratch(&pool, k, k),
             fl_scratch(&pool, 1, k),
             fl_scratch(&pool, 1, n)};
    FL_TRY(fl_check(ctx));
    FL_TRY(fl_matrix_new(ctx, most, 1, eigenvalues));
    FL_TRY(fl_centred_product(ctx, gram, &p.y, &p.ky));
    for (double *strength = eigenvalues->data; found < most && fl_proceed(ctx, found, most);
         found++) {
        FL_TRY(leading_mixture(&p, &strength[found]));
        if (!(strength[found] > fmax(10 * fl_gram_precision(gram) * strength[0], 1e-20)))
            break;
        FL_TRY(add_component(&p, found, strength[found]));
    }
    *trusted = true;
    eigenvalues->rows = p.duals.rows = found;
    FL_TRY(fl_matrix_new(ctx, found, gram->values.cols, weights));
    return fl_gram_weights(ctx, gram, &p.duals, weights);
}

/* Later components amplify rounding, so only Nystrom's approximation is left in single precision.
 */
fl_status fl_project_kpls(fl_context *ctx, const fl_projecting *job, fl_projection *out) {
    return fl_project_with(ctx, job, job->gram.landmarks > 0 && job->gram.landmarks < job->x->rows,
                           covarying_axes, FL_CENTRED, out);
}
