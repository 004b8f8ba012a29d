/* Support vector regression, ridge regression and ranking by ridge regression, each with an
 * unpenalised intercept. */
#include <math.h>

#include "base/classes.h"
#include "learn/problem.h"
#include "learn/train.h"
#include "linalg/ridge.h"

/* The loss max(0, |y - f| - epsilon) is two hinges. */
static void pose_tube(const void *data, size_t index, fl_svm_problem *problem) {
    (void)index;
    const fl_training *job = data;
    for (size_t i = 0; i < job->x->rows; i++)
        for (int side = -1; side <= 1; side += 2)
            fl_add_hinge(problem, i, job->labels[i] - side * job->epsilon, side, job->cost);
}

static fl_status attempt_svr(fl_context *ctx, const fl_training *job, fl_gram *gram,
                             fl_learned *out, bool *solved) {
    fl_svm_family family = {1, 2 * job->x->rows, pose_tube, job, .similar = false};
    g_auto(fl_matrix) weights = {0};
    double offset = 0;
    FL_TRY(fl_solve_family(ctx, gram, &family, &weights, &offset, solved));
    return fl_gram_expansion(ctx, gram, &weights, &offset, &out->expansion);
}

fl_status fl_train_svr(fl_context *ctx, const fl_training *job, fl_learned *out) {
    return fl_train_machine(ctx, job, attempt_svr, out);
}

/* One function for each row of `targets`. */
static fl_status fit_ridge(fl_context *ctx, const fl_gram *gram, double ridge,
                           const fl_matrix *targets, fl_expansion *out, bool *solved) {
    FL_POOL(pool, ctx);
    size_t count = targets->rows, n = targets->cols;
    fl_matrix weights = fl_scratch(&pool, count, gram->values.cols),
              work = fl_scratch(&pool, count, n);
    double *offsets = FL_NEW(&pool, double, count);
    FL_TRY(fl_check(ctx));
    fl_matrix_assign(&work, targets);
    fl_centre_rows(&work);
    FL_TRY(fl_ridge_weights(ctx, gram, ridge, &work, &weights, solved));
    FL_TRY(fl_gram_values(ctx, gram, &weights, &work));
    for (size_t k = 0; k < count; k++)
        for (size_t i = 0; i < n; i++)
            offsets[k] += (fl_row(targets, k)[i] - fl_row(&work, k)[i]) / (double)n;
    return fl_gram_expansion(ctx, gram, &weights, offsets, out);
}

static fl_status train_ridge_with(fl_context *ctx, const fl_training *job, fl_attempt *attempt,
                                  fl_learned *out) {
    fl_gram_options quick = job->gram;
    quick.single = fl_ridge_suits_single(job->x, job->ridge);
    return fl_train_with(ctx, job, quick, job->gram, attempt, out);
}

static fl_status attempt_ridge(fl_context *ctx, const fl_training *job, fl_gram *gram,
                               fl_learned *out, bool *solved) {
    fl_matrix labels = fl_matrix_over(job->labels, 1, job->x->rows);
    return fit_ridge(ctx, gram, job->ridge, &labels, &out->expansion, solved);
}

fl_status fl_train_ridge(fl_context *ctx, const fl_training *job, fl_learned *out) {
    return train_ridge_with(ctx, job, attempt_ridge, out);
}

/* A ramp from -1 to 1 across the threshold, wide enough to hold the share `softness` of the rows.
 */
static fl_status fill_ramp(fl_context *ctx, const fl_training *job, double threshold,
                           double *ramp) {
    FL_POOL(pool, ctx);
    size_t n = job->x->rows;
    for (size_t i = 0; i < n; i++)
        ramp[i] = fabs(job->labels[i] - threshold);
    const uint32_t *order = fl_order(&pool, ramp, n);
    FL_TRY(fl_check(ctx));
    double reach = fmax(fl_quantile(ramp, order, n, job->softness), 1e-300);
    for (size_t i = 0; i < n; i++)
        ramp[i] = CLAMP((job->labels[i] - threshold) / reach, -1, 1);
    return FL_OK;
}

/* OHRank's questions, "is it above k?", answered by ridge regression. One system serves them all.
 */
static fl_status attempt_lsrank(fl_context *ctx, const fl_training *job, fl_gram *gram,
                                fl_learned *out, bool *solved) {
    FL_POOL(pool, ctx);
    fl_classes levels;
    FL_TRY(fl_find_classes(&pool, job->labels, job->x->rows, true, &levels));
    fl_matrix ramps = fl_scratch(&pool, levels.count - 1, job->x->rows),
              labels = fl_matrix_over(levels.label, levels.count, 1);
    FL_TRY(fl_check(ctx));
    for (size_t k = 0; k < ramps.rows; k++)
        FL_TRY(fill_ramp(ctx, job, (levels.label[k] + levels.label[k + 1]) / 2, fl_row(&ramps, k)));
    FL_TRY(fl_matrix_copy(ctx, &labels, &out->labels));
    return fit_ridge(ctx, gram, job->ridge, &ramps, &out->expansion, solved);
}

fl_status fl_train_lsrank(fl_context *ctx, const fl_training *job, fl_learned *out) {
    return train_ridge_with(ctx, job, attempt_lsrank, out);
}
