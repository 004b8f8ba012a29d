/* AdaBoost for many classes (SAMME; Zhu et al. 2009) as a selector. Each round takes the unused
 * feature whose stump, naming one class on each side, has the least weighted error e. The rows it
 * gets wrong then weigh (classes - 1)(1 - e) / e times more. A feature's score is its 1 - e.
 * Time O(dims x features x (n + 256 classes)). */
#include "base/classes.h"
#include "select/picks.h"
#include "select/stumps.h"

typedef struct {
    fl_stumps stumps;
    fl_classes classes;
    double *weights;  /* they sum to 1 */
    int32_t *rounded; /* the same, out of FL_TOTAL_WEIGHT */
    int32_t *class_weight;
    double *sides; /* scratch: each class's weight on the left, then on the right */
    uint8_t *cuts;
} booster;

/* A cut's quality is the weight of the heaviest class on its left plus that on its right. */
FL_VECTORISED static void rate_band(const booster *b, size_t first, double *merit) {
    _Alignas(64) int32_t histogram[FL_CUTS][FL_LANES] = {0}, left[FL_CUTS][FL_LANES] = {0},
                         right[FL_CUTS][FL_LANES] = {0};
    for (size_t c = 0; c < b->classes.count; c++) {
        fl_stump_histogram(&b->stumps, first, b->classes.rows + b->classes.start[c],
                           fl_class_size(&b->classes, c), b->rounded, histogram);
        int32_t below[FL_LANES] = {0}, total = b->class_weight[c];
        for (int cut = 0; cut < FL_CUTS; cut++)
#pragma omp simd
            for (int lane = 0; lane < FL_LANES; lane++) {
                below[lane] += histogram[cut][lane];
                histogram[cut][lane] = 0;
                left[cut][lane] = MAX(left[cut][lane], below[lane]);
                right[cut][lane] = MAX(right[cut][lane], total - below[lane]);
            }
    }
    for (int cut = 0; cut < FL_CUTS; cut++)
        *(fl_ints *)left[cut] += *(fl_ints *)right[cut];
    fl_best_cuts(&b->stumps, first, left, merit, b->cuts);
}

static void round_weights(booster *b) {
    for (size_t c = 0; c < b->classes.count; c++)
        b->class_weight[c] = 0;
    for (size_t i = 0; i < b->stumps.rows; i++) {
        b->rounded[i] = (int32_t)lround(b->weights[i] * FL_TOTAL_WEIGHT);
        b->class_weight[b->classes.of_row[i]] += b->rounded[i];
    }
}

static void reweigh(booster *b, size_t feature) {
    size_t n = b->stumps.rows, k = b->classes.count, named[2] = {0};
    for (size_t c = 0; c < 2 * k; c++)
        b->sides[c] = 0;
    for (size_t i = 0; i < n; i++)
        b->sides[k * (*fl_stump_bin(&b->stumps, i, feature) > b->cuts[feature]) +
                 b->classes.of_row[i]] += b->rounded[i];
    for (size_t side = 0; side < 2; side++)
        for (size_t c = 0; c < k; c++)
            if (b->sides[side * k + c] > b->sides[side * k + named[side]])
                named[side] = c;
    double error = 1 - (b->sides[named[0]] + b->sides[k + named[1]]) / FL_TOTAL_WEIGHT, total = 0;
    double boost = fmax((double)(k - 1) * (1 - error) / fmax(error, 1e-9), 1);
    for (size_t i = 0; i < n; i++) {
        if (named[*fl_stump_bin(&b->stumps, i, feature) > b->cuts[feature]] != b->classes.of_row[i])
            b->weights[i] *= boost;
        total += b->weights[i];
    }
    for (size_t i = 0; i < n; i++)
        b->weights[i] /= total;
}

fl_status fl_select_adaboost(fl_context *ctx, const fl_selection *job, fl_matrix *picks) {
    size_t n = job->x->rows, m = job->x->cols;
    FL_POOL(pool, ctx);
    booster b = {.weights = FL_NEW(&pool, double, n),
                 .rounded = FL_NEW(&pool, int32_t, n),
                 .class_weight = FL_NEW(&pool, int32_t, n),
                 .sides = FL_NEW(&pool, double, 2 * n),
                 .cuts = FL_NEW(&pool, uint8_t, m)};
    fl_picker picker;
    FL_TRY(fl_picker_new(&pool, job, picks, &picker));
    FL_TRY(fl_find_classes(&pool, job->labels, n, job->ordinal, &b.classes));
    FL_TRY(fl_stumps_new(&pool, job->x, &b.stumps));
    for (size_t i = 0; i < n; i++)
        b.weights[i] = 1 / (double)n;
    while (fl_picking(ctx, &picker)) {
        round_weights(&b);
#pragma omp parallel for schedule(dynamic, 4)
        for (size_t first = 0; first < m; first += FL_LANES)
            rate_band(&b, first, picker.merit);
        reweigh(&b, fl_pick_best(&picker));
    }
    return fl_check(ctx);
}
