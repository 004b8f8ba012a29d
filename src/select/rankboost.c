/* RankBoost (Freund et al. 2003) as a selector. A pair with labels l_i < l_j weighs
 * exp(F_i - F_j), F being the boosted score so far. Each round takes the unused feature whose stump
 * h has the largest |r|, which is its score:
 *
 *     r = sum over pairs of weight x (h_j - h_i) = sum_i potential_i h_i
 *
 * The weights factorise, so running sums over the rows in label order give every potential and no
 * pair is ever listed. Pairs lie within a subject if any such pair differs in label.
 * Time O(dims x features x n). */
#include "select/picks.h"
#include "select/stumps.h"

typedef struct {
    fl_stumps stumps;
    const double *labels;
    double *group;
    uint32_t *order;      /* by group, then label */
    double *score;        /* F */
    double *over, *under; /* the log weight of the pairs in which a row is the higher; the lower */
    int32_t *potential;
    uint8_t *cuts;
} booster;

static double log_sum(double a, double b) {
    return a == -INFINITY ? b : fmax(a, b) + log1p(exp(-fabs(a - b)));
}

/* Walks the rows up (sign 1) or down (-1), pairing each with the different labels before it. */
static void weigh_pairs(const booster *b, int sign, double *out) {
    size_t n = b->stumps.rows;
    double passed = -INFINITY, pending = -INFINITY;
    for (size_t k = 0, previous = 0; k < n; k++) {
        size_t i = b->order[sign > 0 ? k : n - 1 - k];
        if (k > 0 && b->group[i] != b->group[previous])
            passed = pending = -INFINITY;
        else if (k > 0 && b->labels[i] != b->labels[previous])
            passed = pending;
        out[i] = passed - sign * b->score[i];
        pending = log_sum(pending, sign * b->score[i]);
        previous = i;
    }
}

/* Returns false if there is no pair. */
static bool find_potentials(const booster *b) {
    double total = -INFINITY;
    weigh_pairs(b, 1, b->over);
    weigh_pairs(b, -1, b->under);
    for (size_t i = 0; i < b->stumps.rows; i++)
        total = log_sum(total, b->over[i]);
    for (size_t i = 0; i < b->stumps.rows && isfinite(total); i++)
        b->potential[i] =
            (int32_t)lround(FL_TOTAL_WEIGHT * (exp(b->over[i] - total) - exp(b->under[i] - total)));
    return isfinite(total);
}

static fl_status arrange(fl_pool *pool, booster *b, const double *subjects) {
    size_t n = b->stumps.rows;
    const uint32_t *by_label = fl_order(pool, b->labels, n);
    double *groups = FL_NEW(pool, double, n);
    FL_TRY(fl_check(pool->ctx));
    for (size_t k = 0; k < n; k++)
        groups[k] = b->group[by_label[k]] = subjects ? subjects[by_label[k]] : 0;
    b->order = fl_order(pool, groups, n);
    FL_TRY(fl_check(pool->ctx));
    for (size_t k = 0; k < n; k++)
        b->order[k] = by_label[b->order[k]];
    return FL_OK;
}

/* The potentials sum to 0, so |r| is the size of their sum on the left of a cut. */
FL_VECTORISED static void rate_band(const booster *b, size_t first, double *merit) {
    _Alignas(64) int32_t histogram[FL_CUTS][FL_LANES] = {0}, below[FL_LANES] = {0};
    fl_stump_histogram(&b->stumps, first, b->order, b->stumps.rows, b->potential, histogram);
    for (int cut = 0; cut < FL_CUTS; cut++)
#pragma omp simd
        for (int lane = 0; lane < FL_LANES; lane++) {
            below[lane] += histogram[cut][lane];
            histogram[cut][lane] = ABS(below[lane]);
        }
    fl_best_cuts(&b->stumps, first, histogram, merit, b->cuts);
}

static void boost(const booster *b, size_t feature) {
    double r = 0;
    for (size_t i = 0; i < b->stumps.rows; i++)
        if (*fl_stump_bin(&b->stumps, i, feature) > b->cuts[feature])
            r += (double)b->potential[i] / FL_TOTAL_WEIGHT;
    double alpha = atanh(CLAMP(r, -1 + 1e-6, 1 - 1e-6));
    for (size_t i = 0; i < b->stumps.rows; i++)
        if (*fl_stump_bin(&b->stumps, i, feature) > b->cuts[feature])
            b->score[i] += alpha;
}

fl_status fl_select_rankboost(fl_context *ctx, const fl_selection *job, fl_matrix *picks) {
    size_t n = job->x->rows, m = job->x->cols;
    FL_POOL(pool, ctx);
    booster b = {.labels = job->labels,
                 .group = FL_NEW(&pool, double, n),
                 .score = FL_NEW(&pool, double, n),
                 .over = FL_NEW(&pool, double, n),
                 .under = FL_NEW(&pool, double, n),
                 .potential = FL_NEW(&pool, int32_t, n),
                 .cuts = FL_NEW(&pool, uint8_t, m)};
    fl_picker picker;
    FL_TRY(fl_picker_new(&pool, job, picks, &picker));
    FL_TRY(fl_stumps_new(&pool, job->x, &b.stumps));
    FL_TRY(arrange(&pool, &b, job->subjects));
    if (!find_potentials(&b))
        FL_TRY(arrange(&pool, &b, NULL));
    while (fl_picking(ctx, &picker)) {
        find_potentials(&b);
#pragma omp parallel for schedule(dynamic, 4)
        for (size_t first = 0; first < m; first += FL_LANES)
            rate_band(&b, first, picker.merit);
        boost(&b, fl_pick_best(&picker));
    }
    return fl_check(ctx);
}
