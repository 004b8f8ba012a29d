/* OHRank, the ordinal hyperplanes ranker (Chang, Chen and Hung 2011; Li et al. 2015, section III).
 *
 * One cost-weighted SVM between each two consecutive labels k < k' asks "is it above k?". A row
 * labelled l costs l - k above the threshold and k' - l below it, in units of the median gap. The
 * textbook |l - k| gives class k no weight, so the lowest class would never be predicted. */
#include <math.h>

#include "base/classes.h"
#include "learn/manifold.h"
#include "learn/problem.h"
#include "learn/train.h"

typedef struct {
    const fl_training *job;
    fl_classes levels;
    double gap;
} ranker;

static void pose_threshold(const void *data, size_t k, fl_svm_problem *problem) {
    const ranker *r = data;
    const double *label = r->levels.label;
    for (size_t i = 0; i < r->job->x->rows; i++) {
        size_t level = r->levels.of_row[i];
        if (level == r->levels.count)
            continue;
        int side = level > k ? 1 : -1;
        double from = side < 0 && r->job->rank_cost == FL_COST_GAP ? label[k + 1] : label[k];
        double cost = r->job->rank_cost == FL_COST_UNIT ? 1 : fabs(label[level] - from) / r->gap;
        fl_add_hinge(problem, i, side, side, r->job->cost * cost);
    }
}

static fl_status find_levels(fl_pool *pool, ranker *r) {
    FL_TRY(fl_find_classes(pool, r->job->labels, r->job->x->rows, true, &r->levels));
    if (r->levels.count == 0)
        return fl_fail(pool->ctx, FL_INVALID, "no row has a label");
    size_t count = r->levels.count - 1;
    double *gaps = FL_NEW(pool, double, count);
    FL_TRY(fl_check(pool->ctx));
    for (size_t k = 0; k < count; k++)
        gaps[k] = r->levels.label[k + 1] - r->levels.label[k];
    const uint32_t *order = fl_order(pool, gaps, count);
    FL_TRY(fl_check(pool->ctx));
    r->gap = fl_quantile(gaps, order, count, 0.5);
    return FL_OK;
}

static fl_status attempt(fl_context *ctx, const fl_training *job, fl_gram *gram, fl_learned *out,
                         bool *solved) {
    FL_POOL(pool, ctx);
    ranker r = {.job = job};
    fl_manifold manifold;
    g_auto(fl_matrix) weights = {0};
    FL_TRY(find_levels(&pool, &r));
    double *offsets = FL_NEW(&pool, double, r.levels.count);
    FL_TRY(fl_check(ctx));
    if (job->rho > 0)
        FL_TRY(fl_deform(&pool, job, gram, &manifold));
    fl_svm_family family = {r.levels.count - 1, job->x->rows, pose_threshold, &r, .similar = true};
    FL_TRY(fl_solve_family(ctx, gram, &family, &weights, offsets, solved));
    if (job->rho > 0)
        FL_TRY(fl_restore_weights(ctx, &manifold, &weights));
    fl_matrix levels = fl_matrix_over(r.levels.label, r.levels.count, 1);
    FL_TRY(fl_matrix_copy(ctx, &levels, &out->labels));
    return fl_gram_expansion(ctx, gram, &weights, offsets, &out->expansion);
}

fl_status fl_reserve_ohrank(fl_context *ctx, const fl_training *job) {
    if (job->rho == 0 || job->gram.landmarks > 0 || job->gram.kernel.type == FL_LINEAR)
        return FL_OK;
    double n = (double)job->x->rows;
    return fl_reserve(ctx, (fl_machine_suits_single(job) ? 8 : 16) * n * n,
                      "semi-supervised OHRank", "set nystrom = 2000 to approximate it");
}

fl_status fl_train_ohrank(fl_context *ctx, const fl_training *job, fl_learned *out) {
    FL_TRY(fl_reserve_ohrank(ctx, job));
    return fl_train_machine(ctx, job, attempt, out);
}
