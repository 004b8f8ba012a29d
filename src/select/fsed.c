/* FS-ED, feature selection by expected divergence, reconstructed from its description:
 *
 *     score = w^R + sum_{a<b} (l_b - l_a) JS(f_a, f_b) / sum_{a<b} (l_b - l_a)
 *
 * f_a is the feature's Gaussian density estimate in class a, on 64 points across its range, with
 * Silverman's bandwidth 1.06 sd n^-0.2 (at least half a grid step). JS is the Jensen-Shannon
 * divergence in bits. Time O(features x (n + classes^2) x 64). */
#include "base/classes.h"
#include "base/simd.h"
#include "select/ordinal.h"
#include "select/picks.h"

enum { GRID = 64, MOST_CLASSES = 128 };

typedef struct {
    fl_classes classes;
    fl_ordinal ordinal;
    double *scores;
} fsed;

static double bandwidth(const double *values, const uint32_t *rows, size_t size) {
    double mean = 0, squares = 0;
    for (size_t i = 0; i < size; i++)
        mean += values[rows[i]] / (double)size;
    for (size_t i = 0; i < size; i++)
        squares += (values[rows[i]] - mean) * (values[rows[i]] - mean);
    return 1.06 * sqrt(squares / (double)size) * pow((double)size, -0.2);
}

/* Fills `density` so that it sums to 1. The floor on the exponent keeps it positive. */
FL_VECTORISED static void estimate_density(const double *values, const uint32_t *rows, size_t size,
                                           double least, double step, double *density) {
    double width = fmax(bandwidth(values, rows, size) / step, 0.5), total = 0;
    float sharpness = (float)(-0.5 / (width * width));
    for (int g = 0; g < GRID; g++)
        density[g] = 0;
    for (size_t i = 0; i < size; i++) {
        float place = (float)((values[rows[i]] - least) / step);
#pragma omp simd
        for (int g = 0; g < GRID; g++) {
            float exponent = sharpness * ((float)g - place) * ((float)g - place);
            density[g] += expf(exponent > -60 ? exponent : -60);
        }
    }
    for (int g = 0; g < GRID; g++)
        total += density[g];
    for (int g = 0; g < GRID; g++)
        density[g] /= total;
}

/* Of the even mixture of two densities. */
FL_VECTORISED static double entropy(const double *a, const double *b) {
    double sum = 0;
#pragma omp simd reduction(+ : sum)
    for (int g = 0; g < GRID; g++)
        sum -= (a[g] + b[g]) / 2 * log((a[g] + b[g]) / 2);
    return sum / G_LN2;
}

static void score_feature(void *state, const fl_sorted_column *column) {
    fsed *s = state;
    const fl_classes *classes = &s->classes;
    double least = column->values[column->order[0]];
    double step = (column->values[column->order[column->rows - 1]] - least) / (GRID - 1);
    s->scores[column->number] = NAN;
    if (step == 0)
        return;
    double density[MOST_CLASSES][GRID], own[MOST_CLASSES], divergence = 0, gaps = 0;
    for (size_t b = 0; b < classes->count; b++) {
        estimate_density(column->values, classes->rows + classes->start[b],
                         fl_class_size(classes, b), least, step, density[b]);
        own[b] = entropy(density[b], density[b]);
        for (size_t a = 0; a < b; a++) {
            double gap = classes->label[b] - classes->label[a];
            divergence += gap * (entropy(density[a], density[b]) - (own[a] + own[b]) / 2);
            gaps += gap;
        }
    }
    fl_ordinal_set(&s->ordinal, column);
    s->scores[column->number] =
        s->ordinal.importance[column->number] + (gaps > 0 ? divergence / gaps : 0);
}

fl_status fl_select_fsed(fl_context *ctx, const fl_selection *job, fl_matrix *picks) {
    FL_POOL(pool, ctx);
    fl_picker picker;
    FL_TRY(fl_picker_new(&pool, job, picks, &picker));
    fsed s = {.scores = picker.merit};
    FL_TRY(fl_find_classes(&pool, job->labels, job->x->rows, true, &s.classes));
    FL_TRY(fl_ordinal_new(&pool, job->labels, job->x->rows, job->x->cols, &s.ordinal));
    FL_TRY(fl_each_sorted_column(ctx, job->x, score_feature, &s));
    return fl_pick_by_merit(ctx, &picker);
}
