/* PLO: preserving locality and ordinal information (Li et al. 2015, Table I).
 *
 * Greedily adds the feature that maximises, on the enlarged set,
 *
 *     J = sum_u (w^L_u + eta w^R_u) / sum_{u != v} (s^L_uv + lambda s^R_uv)      (equation 11)
 *
 * w^L and s^L see every row, w^R and s^R the labelled ones, which makes it equation 12 too. Only
 * the rows of s for chosen features are computed. Time O(dims x features x n log n). */
#include "base/classes.h"
#include "select/bins.h"
#include "select/laplacian.h"
#include "select/ordinal.h"
#include "select/picks.h"

typedef struct {
    const fl_selection *job;
    fl_bins bins;
    fl_ordinal ordinal;
    bool *constant;
    double *locality; /* w^L */
    double *overlap;  /* what each feature would add to the denominator */
} plo;

static void measure_feature(void *state, const fl_sorted_column *column) {
    plo *p = state;
    p->constant[column->number] =
        column->values[column->order[0]] == column->values[column->order[column->rows - 1]];
    fl_bins_set(&p->bins, column);
    fl_ordinal_set(&p->ordinal, column);
}

/* w^L = min(1, median / 4 L): the paper's 1 / L, on a scale where eta means the same on any data.
 */
static fl_status weigh_locality(fl_pool *pool, plo *p) {
    size_t m = p->job->x->cols;
    FL_TRY(fl_laplacian_scores(pool->ctx, p->job->x, p->job->graph, p->locality));
    const uint32_t *order = fl_order(pool, p->locality, m);
    FL_TRY(fl_check(pool->ctx));
    double median = fl_quantile(p->locality, order, m, 0.5);
    for (size_t u = 0; u < m; u++) {
        double score = p->locality[u];
        p->locality[u] = isnan(score) ? 0 : 4 * score <= median ? 1 : median / (4 * score);
    }
    return FL_OK;
}

static void add_band_overlap(const plo *p, const fl_classes *groups, const fl_ranking *chosen,
                             size_t first, void *workspace) {
    const fl_selection *job = p->job;
    double lambda = !job->plo.ordinal_redundancy ? 0
                    : job->plo.local_redundancy  ? job->plo.lambda
                                                 : 1;
    double ncc[FL_BIN_BAND] = {0};
    if (job->plo.local_redundancy)
        fl_mutual_information(&p->bins, groups, first, ncc);
    for (size_t v = first; v < MIN(first + FL_BIN_BAND, job->x->cols); v++) {
        double apart = lambda > 0 ? fl_ranking_distance(chosen, &p->ordinal.lists[v],
                                                        p->ordinal.size, workspace)
                                  : 0;
        p->overlap[v] += 2 * (ncc[v - first] + lambda * (1 - apart / p->ordinal.pairs));
    }
}

/* Adds s_uv + s_vu, for the feature u just chosen, to every feature v. */
static fl_status add_overlap(fl_context *ctx, const plo *p, size_t u) {
    FL_POOL(pool, ctx);
    fl_ranking chosen = fl_ranking_new(&pool, p->ordinal.size);
    fl_classes groups;
    FL_TRY(fl_bins_groups(&pool, &p->bins, u, &groups));
    fl_ranking_invert(&p->ordinal.lists[u], p->ordinal.size, &chosen);
#pragma omp parallel
    {
        FL_POOL(own, ctx);
        char *workspace = FL_NEW(&own, char, fl_ranking_workspace(p->ordinal.size) + 64);
#pragma omp for schedule(dynamic)
        for (size_t first = 0; first < p->job->x->cols; first += FL_BIN_BAND)
            if (fl_check(ctx) == FL_OK)
                add_band_overlap(p, &groups, &chosen, first, workspace);
    }
    return fl_check(ctx);
}

static double worth(const plo *p, size_t u, bool locality, bool order) {
    double eta = locality ? p->job->plo.eta : 1;
    return (locality ? p->locality[u] : 0) + (order ? eta * p->ordinal.importance[u] : 0);
}

static fl_status search(fl_context *ctx, const plo *p, fl_picker *picker) {
    bool locality = p->job->plo.locality, order = p->job->plo.order, numerator = locality || order;
    for (size_t u = 0; u < picker->features; u++)
        picker->merit[u] =
            p->constant[u] ? NAN : worth(p, u, locality || !numerator, order || !numerator);
    if (!p->job->plo.local_redundancy && !p->job->plo.ordinal_redundancy)
        return fl_pick_by_merit(ctx, picker);

    double total_worth = numerator ? 0 : 1, total_overlap = 0;
    for (size_t last = fl_pick_best(picker); fl_picking(ctx, picker); last = fl_pick_best(picker)) {
        total_worth += worth(p, last, locality, order);
        total_overlap += p->overlap[last];
        FL_TRY(add_overlap(ctx, p, last));
        for (size_t u = 0; u < picker->features; u++)
            if (!p->constant[u])
                picker->merit[u] = (total_worth + worth(p, u, locality, order)) /
                                   MAX(total_overlap + p->overlap[u], 1e-12);
    }
    return fl_check(ctx);
}

fl_status fl_select_plo(fl_context *ctx, const fl_selection *job, fl_matrix *picks) {
    size_t n = job->x->rows, m = job->x->cols;
    FL_TRY(fl_reserve(ctx, 5.0 * (double)n * (double)m, "PLO", "use fewer rows or features"));
    FL_POOL(pool, ctx);
    plo p = {.job = job,
             .constant = FL_NEW(&pool, bool, m),
             .locality = FL_NEW(&pool, double, m),
             .overlap = FL_NEW(&pool, double, m)};
    fl_picker picker;
    FL_TRY(fl_picker_new(&pool, job, picks, &picker));
    FL_TRY(fl_bins_new(&pool, n, m, job->bins, &p.bins));
    FL_TRY(fl_ordinal_new(&pool, job->labels, n, m, &p.ordinal));
    FL_TRY(fl_each_sorted_column(ctx, job->x, measure_feature, &p));
    FL_TRY(weigh_locality(&pool, &p));
    return search(ctx, &p, &picker);
}
