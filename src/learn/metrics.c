#include "learn/metrics.h"

#include <math.h>
#include <string.h>

#include "base/classes.h"
#include "base/inversions.h"
#include "base/random.h"

/* Each gives NaN if an allocation fails; fl_metric then finds the failure in the context. */
typedef double metric(fl_pool *pool, const fl_outcomes *o);

static double mae(fl_pool *pool G_GNUC_UNUSED, const fl_outcomes *o) {
    double sum = 0;
    for (size_t i = 0; i < o->count; i++)
        sum += fabs(o->predicted[i] - o->truth[i]);
    return sum / (double)o->count;
}

static double rmse(fl_pool *pool G_GNUC_UNUSED, const fl_outcomes *o) {
    double sum = 0;
    for (size_t i = 0; i < o->count; i++)
        sum += (o->predicted[i] - o->truth[i]) * (o->predicted[i] - o->truth[i]);
    return sqrt(sum / (double)o->count);
}

static double within(fl_pool *pool G_GNUC_UNUSED, const fl_outcomes *o) {
    double hits = 0;
    for (size_t i = 0; i < o->count; i++)
        hits += fabs(o->predicted[i] - o->truth[i]) <= o->tolerance * (1 + 1e-12);
    return hits / (double)o->count;
}

static double accuracy(fl_pool *pool, const fl_outcomes *o) {
    fl_outcomes exact = *o;
    exact.tolerance = 0;
    return within(pool, &exact);
}

/* The mean recall of the classes that occur. */
static double balanced_accuracy(fl_pool *pool, const fl_outcomes *o) {
    fl_classes classes;
    if (fl_find_classes(pool, o->truth, o->count, false, &classes) != FL_OK)
        return NAN;
    double sum = 0;
    for (size_t i = 0; i < o->count; i++)
        sum +=
            (o->predicted[i] == o->truth[i]) / (double)fl_class_size(&classes, classes.of_row[i]);
    return sum / (double)classes.count;
}

static double recall(const fl_outcomes *o, bool positive) {
    double hits = 0, rows = 0;
    for (size_t i = 0; i < o->count; i++)
        if ((o->truth[i] == o->positive) == positive) {
            rows++;
            hits += (o->predicted[i] == o->positive) == positive;
        }
    return hits / rows;
}

static double tpr(fl_pool *pool G_GNUC_UNUSED, const fl_outcomes *o) {
    return recall(o, true);
}

static double tnr(fl_pool *pool G_GNUC_UNUSED, const fl_outcomes *o) {
    return recall(o, false);
}

/* Mann and Whitney: the chance that a positive row outscores a negative one, ties counting half. */
static double auc(fl_pool *pool, const fl_outcomes *o) {
    const double *ranks = o->scores ? fl_ranks(pool, o->scores, o->count) : NULL;
    double sum = 0, positives = 0;
    for (size_t i = 0; ranks && i < o->count; i++)
        if (o->truth[i] == o->positive) {
            sum += ranks[i];
            positives++;
        }
    return (sum - positives * (positives + 1) / 2) / (positives * ((double)o->count - positives));
}

/* Tau-b. */
static double kendall(fl_pool *pool, const fl_outcomes *o) {
    size_t n = o->count;
    const uint32_t *by_truth = fl_order(pool, o->truth, n),
                   *by_prediction = fl_order(pool, o->predicted, n);
    fl_ranking truth = fl_ranking_new(pool, n), other = fl_ranking_new(pool, n);
    char *workspace = FL_NEW(pool, char, fl_ranking_workspace(n));
    if (fl_check(pool->ctx) != FL_OK)
        return NAN;
    fl_rank_rows(o->truth, by_truth, NULL, n, 1, &other);
    fl_ranking_invert(&other, n, &truth);
    double excess = 0, pairs = (double)n * ((double)n - 1) / 2;
    for (int direction = -1; direction <= 1; direction += 2) {
        fl_rank_rows(o->predicted, by_prediction, NULL, n, direction, &other);
        excess += direction * fl_concordant_pairs(&truth, &other, n, workspace);
    }
    return excess / sqrt((pairs - truth.tied_pairs) * (pairs - other.tied_pairs));
}

typedef struct {
    double shift, aa, ab, bb; /* the gap between the means; variances and covariance */
} moments;

static moments moments_of(const double *a, const double *b, size_t n) {
    double mean_a = 0, mean_b = 0, count = (double)n;
    for (size_t i = 0; i < n; i++) {
        mean_a += a[i];
        mean_b += b[i];
    }
    moments m = {.shift = (mean_a - mean_b) / count};
    for (size_t i = 0; i < n; i++) {
        double x = a[i] - mean_a / count, y = b[i] - mean_b / count;
        m.aa += x * x / count;
        m.ab += x * y / count;
        m.bb += y * y / count;
    }
    return m;
}

static double spearman(fl_pool *pool, const fl_outcomes *o) {
    const double *a = fl_ranks(pool, o->truth, o->count),
                 *b = fl_ranks(pool, o->predicted, o->count);
    if (!a || !b)
        return NAN;
    moments m = moments_of(a, b, o->count);
    return m.ab / sqrt(m.aa * m.bb);
}

/* Cohen's kappa with weights (a - b)^2 on the labels' own values, so a gap in the labels counts. */
static double kappa(fl_pool *pool G_GNUC_UNUSED, const fl_outcomes *o) {
    moments m = moments_of(o->truth, o->predicted, o->count);
    return 2 * m.ab / (m.aa + m.bb + m.shift * m.shift);
}

fl_status fl_metric(fl_context *ctx, const char *name, const fl_outcomes *outcomes, double *value) {
    static const struct {
        const char *name;
        metric *compute;
    } METRICS[] = {{"mae", mae},
                   {"rmse", rmse},
                   {"within", within},
                   {"accuracy", accuracy},
                   {"balanced_accuracy", balanced_accuracy},
                   {"tpr", tpr},
                   {"tnr", tnr},
                   {"auc", auc},
                   {"kendall", kendall},
                   {"spearman", spearman},
                   {"kappa", kappa}};
    FL_POOL(pool, ctx);
    for (size_t k = 0; k < G_N_ELEMENTS(METRICS); k++)
        if (strcmp(name, METRICS[k].name) == 0) {
            *value = METRICS[k].compute(&pool, outcomes);
            return fl_check(ctx);
        }
    return fl_fail(ctx, FL_INVALID, "there is no metric '%s'", name);
}

fl_status fl_roc(fl_context *ctx, const fl_outcomes *outcomes, fl_matrix *curve) {
    FL_POOL(pool, ctx);
    size_t n = outcomes->count, corners = 1;
    const uint32_t *order = fl_order(&pool, outcomes->scores, n);
    FL_TRY(fl_check(ctx));
    FL_TRY(fl_matrix_new(ctx, n + 1, 2, curve));
    double seen[2] = {0};
    for (size_t k = n; k-- > 0;) {
        seen[outcomes->truth[order[k]] == outcomes->positive]++;
        if (k == 0 || outcomes->scores[order[k - 1]] != outcomes->scores[order[k]])
            memcpy(fl_row(curve, corners++), seen, sizeof seen);
    }
    curve->rows = corners;
    for (size_t k = 0; k < 2 * corners; k++)
        curve->data[k] /= seen[k % 2];
    return FL_OK;
}

static fl_status metric_of_rows(fl_context *ctx, const char *name, const fl_outcomes *all,
                                const fl_classes *groups, const uint32_t *drawn, double *value) {
    size_t count = 0;
    for (size_t g = 0; g < groups->count; g++)
        count += fl_class_size(groups, drawn[g]);
    FL_POOL(pool, ctx);
    double *truth = FL_NEW(&pool, double, count), *predicted = FL_NEW(&pool, double, count),
           *scores = FL_NEW(&pool, double, count);
    FL_TRY(fl_check(ctx));
    fl_outcomes some = {
        0, truth, predicted, all->scores ? scores : NULL, all->positive, all->tolerance};
    for (size_t g = 0; g < groups->count; g++)
        for (size_t at = groups->start[drawn[g]]; at < groups->start[drawn[g] + 1];
             at++, some.count++) {
            truth[some.count] = all->truth[groups->rows[at]];
            predicted[some.count] = all->predicted[groups->rows[at]];
            scores[some.count] = all->scores ? all->scores[groups->rows[at]] : 0;
        }
    return fl_metric(ctx, name, &some, value);
}

fl_status fl_bootstrap_difference(fl_context *ctx, const char *name, const fl_outcomes *a,
                                  const fl_outcomes *b, const double *groups, size_t draws,
                                  fl_matrix *differences) {
    FL_POOL(pool, ctx);
    fl_classes members;
    FL_TRY(fl_find_classes(&pool, groups, a->count, false, &members));
    FL_TRY(fl_matrix_new(ctx, draws, 1, differences));
#pragma omp parallel for schedule(dynamic, 8)
    for (size_t draw = 0; draw < draws; draw++) {
        FL_POOL(own, ctx);
        uint32_t *drawn = FL_NEW(&own, uint32_t, members.count);
        if (!fl_proceed(ctx, draw, draws))
            continue;
        g_autoptr(GRand) random = fl_random_stream(ctx, (uint32_t)draw);
        for (size_t g = 0; g < members.count; g++)
            drawn[g] = (uint32_t)g_rand_int_range(random, 0, (int)members.count);
        double first = 0, second = 0;
        metric_of_rows(ctx, name, a, &members, drawn, &first);
        metric_of_rows(ctx, name, b, &members, drawn, &second);
        differences->data[draw] = first - second;
    }
    return fl_check(ctx);
}
