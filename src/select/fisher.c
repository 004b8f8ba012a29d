/* Fisher score: the scatter of the class means over the scatter within the classes.
 *
 *     F = sum_c n_c (mean_c - mean)^2 / sum_c n_c variance_c
 *
 * Infinite for a feature that the class determines; NaN for a constant one. Time O(n x features).
 */
#include <math.h>

#include "base/arithmetic.h"
#include "base/classes.h"
#include "select/picks.h"

typedef struct {
    double rows, *mean, *between, *within;
} scatter;

/* Chan's update, so that equal class means leave exactly no scatter between them. */
static fl_status add_class(fl_context *ctx, const fl_matrix *members, scatter *s) {
    g_auto(fl_matrix) summary = {0};
    FL_TRY(fl_summarise(ctx, members, &summary));
    double size = (double)members->rows, share = size / (s->rows + size);
    for (size_t u = 0; u < members->cols; u++) {
        double shift = fl_row(&summary, FL_MEAN)[u] - s->mean[u],
               deviation = fl_row(&summary, FL_DEVIATION)[u];
        s->between[u] += shift * shift * s->rows * share;
        s->within[u] += size * deviation * deviation;
        s->mean[u] += shift * share;
    }
    s->rows += size;
    return FL_OK;
}

fl_status fl_select_fisher(fl_context *ctx, const fl_selection *job, fl_matrix *picks) {
    FL_POOL(pool, ctx);
    size_t m = job->x->cols;
    scatter s = {0, FL_NEW(&pool, double, m), FL_NEW(&pool, double, m), FL_NEW(&pool, double, m)};
    fl_picker picker;
    fl_classes classes;
    FL_TRY(fl_picker_new(&pool, job, picks, &picker));
    FL_TRY(fl_find_classes(&pool, job->labels, job->x->rows, job->ordinal, &classes));
    for (size_t c = 0; c < classes.count; c++) {
        fl_matrix members = fl_view_rows(&pool, job->x, classes.rows + classes.start[c],
                                         fl_class_size(&classes, c));
        FL_TRY(fl_check(ctx));
        FL_TRY(add_class(ctx, &members, &s));
    }
    for (size_t u = 0; u < m; u++)
        picker.merit[u] = s.between[u] / s.within[u];
    return fl_pick_by_merit(ctx, &picker);
}
