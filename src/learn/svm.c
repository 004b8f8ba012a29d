/* The C-SVC classifier, one class against one, with Platt's probabilities. */
#include "base/classes.h"
#include "learn/probability.h"
#include "learn/problem.h"
#include "learn/train.h"

enum { MOST_CLASSES = 1000 };

typedef struct {
    const fl_training *job;
    fl_classes classes;
    double held_out; /* the fold to leave out, or 0 */
} classifier;

static void pair_of(size_t index, size_t pair[2]) {
    for (pair[1] = 1; index >= pair[1]; pair[1]++)
        index -= pair[1];
    pair[0] = index;
}

static void pose_pair(const void *data, size_t index, fl_svm_problem *problem) {
    const classifier *c = data;
    const fl_training *job = c->job;
    size_t pair[2];
    pair_of(index, pair);
    for (size_t i = 0; i < job->x->rows; i++) {
        int side = (c->classes.of_row[i] == pair[1]) - (c->classes.of_row[i] == pair[0]);
        if (side != 0 && !(job->folds && job->folds[i] == c->held_out))
            fl_add_hinge(problem, i, side, side,
                         job->cost * (job->row_weights ? job->row_weights[i] : 1));
    }
}

/* Each row's decision values from the machines that were trained without its fold. */
static fl_status cross_validate(fl_context *ctx, const fl_gram *gram, const fl_svm_family *family,
                                classifier *c, const fl_matrix *held_out, bool *solved) {
    FL_POOL(pool, ctx);
    size_t n = c->job->x->rows, folds = 0;
    g_auto(fl_matrix) weights = {0};
    fl_matrix values = fl_scratch(&pool, family->count, n);
    double *offsets = FL_NEW(&pool, double, family->count);
    FL_TRY(fl_check(ctx));
    for (size_t i = 0; i < n; i++)
        folds = MAX(folds, (size_t)c->job->folds[i]);
    for (size_t fold = 1; fold <= folds && *solved; fold++) {
        c->held_out = (double)fold;
        FL_TRY(fl_solve_family(ctx, gram, family, &weights, offsets, solved));
        FL_TRY(fl_gram_values(ctx, gram, &weights, &values));
        for (size_t k = 0; k < family->count; k++)
            for (size_t i = 0; i < n; i++)
                if (c->job->folds[i] == c->held_out)
                    fl_row(held_out, k)[i] = fl_row(&values, k)[i] + offsets[k];
    }
    return FL_OK;
}

static fl_status calibrate(fl_context *ctx, const fl_gram *gram, const fl_svm_family *family,
                           classifier *c, fl_matrix *sigmoids, bool *solved) {
    FL_POOL(pool, ctx);
    size_t n = c->job->x->rows;
    fl_matrix held_out = fl_scratch(&pool, family->count, n);
    double *scores = FL_NEW(&pool, double, n);
    FL_TRY(fl_check(ctx));
    FL_TRY(cross_validate(ctx, gram, family, c, &held_out, solved));
    FL_TRY(fl_matrix_new(ctx, family->count, 2, sigmoids));
    for (size_t k = 0; k < family->count; k++) {
        size_t pair[2], count = 0;
        pair_of(k, pair);
        for (int side = 0; side < 2; side++)
            for (size_t at = c->classes.start[pair[side]]; at < c->classes.start[pair[side] + 1];
                 at++)
                scores[count++] = fl_row(&held_out, k)[c->classes.rows[at]];
        fl_fit_sigmoid(scores, count, fl_class_size(&c->classes, pair[0]), fl_row(sigmoids, k));
    }
    return FL_OK;
}

static fl_status attempt(fl_context *ctx, const fl_training *job, fl_gram *gram, fl_learned *out,
                         bool *solved) {
    FL_POOL(pool, ctx);
    classifier c = {.job = job};
    FL_TRY(fl_find_classes(&pool, job->labels, job->x->rows, false, &c.classes));
    size_t count = c.classes.count;
    if (count > MOST_CLASSES)
        return fl_fail(ctx, FL_INVALID,
                       "the target has %zu values, past the limit of %d classes; for a quantity "
                       "use fl.train.ohrank, svr or ridge",
                       count, MOST_CLASSES);
    fl_svm_family family = {count * (count - 1) / 2, job->x->rows, pose_pair, &c, .similar = false};
    g_auto(fl_matrix) weights = {0};
    double *offsets = FL_NEW(&pool, double, family.count);
    FL_TRY(fl_check(ctx));
    FL_TRY(fl_solve_family(ctx, gram, &family, &weights, offsets, solved));
    if (job->folds)
        FL_TRY(calibrate(ctx, gram, &family, &c, &out->sigmoids, solved));
    fl_matrix labels = fl_matrix_over(c.classes.label, count, 1);
    FL_TRY(fl_matrix_copy(ctx, &labels, &out->labels));
    return fl_gram_expansion(ctx, gram, &weights, offsets, &out->expansion);
}

fl_status fl_train_svm(fl_context *ctx, const fl_training *job, fl_learned *out) {
    return fl_train_machine(ctx, job, attempt, out);
}
