/* Support vector regression and ridge regression, each with an unpenalised intercept. */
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

static fl_status attempt_svr(fl_context *ctx, const fl_training *job, fl_gram *gram, fl_learned *out, bool *solved) {
    fl_svm_family family = {1, 2 * job->x->rows, pose_tube, job, .similar = false};
    g_auto(fl_matrix) weights = {0};
    double offset = 0;
    FL_TRY(fl_solve_family(ctx, gram, &family, &weights, &offset, solved));
    return fl_gram_expansion(ctx, gram, &weights, &offset, &out->expansion);
}

fl_status fl_train_svr(fl_context *ctx, const fl_training *job, fl_learned *out) {
    return fl_train_machine(ctx, job, attempt_svr, out);
}

static fl_status attempt_ridge(fl_context *ctx, const fl_training *job, fl_gram *gram, fl_learned *out, bool *solved) {
    FL_POOL(pool, ctx);
    size_t n = job->x->rows;
    fl_matrix labels = fl_matrix_over(job->labels, 1, n), centred = fl_scratch(&pool, 1, n);
    fl_matrix weights = fl_scratch(&pool, 1, gram->values.cols), fitted = fl_scratch(&pool, 1, n);
    FL_TRY(fl_check(ctx));
    fl_matrix_assign(&centred, &labels);
    fl_centre_rows(&centred);
    FL_TRY(fl_ridge_weights(ctx, gram, job->ridge, &centred, &weights, solved));
    FL_TRY(fl_gram_values(ctx, gram, &weights, &fitted));
    double offset = 0;
    for (size_t i = 0; i < n; i++)
        offset += (labels.data[i] - fitted.data[i]) / (double)n;
    return fl_gram_expansion(ctx, gram, &weights, &offset, &out->expansion);
}

fl_status fl_train_ridge(fl_context *ctx, const fl_training *job, fl_learned *out) {
    fl_gram_options quick = job->gram;
    quick.single = fl_ridge_suits_single(job->x, job->ridge);
    return fl_train_with(ctx, job, quick, job->gram, attempt_ridge, out);
}
