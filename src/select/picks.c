#include "select/picks.h"

#include <math.h>

fl_status fl_picker_new(fl_pool *pool, const fl_selection *job, fl_matrix *out, fl_picker *picker) {
    size_t features = job->x->cols;
    *picker = (fl_picker){out, MIN(job->dims, features), features, FL_NEW(pool, bool, features),
                          FL_NEW(pool, double, features)};
    FL_TRY(fl_check(pool->ctx));
    FL_TRY(fl_matrix_new(pool->ctx, picker->wanted, 2, out));
    out->rows = 0;
    return FL_OK;
}

bool fl_picking(fl_context *ctx, const fl_picker *picker) {
    return picker->out->rows < picker->wanted && fl_proceed(ctx, picker->out->rows, picker->wanted);
}

/* Merits that differ by rounding alone are a tie. */
size_t fl_best_feature(const fl_picker *picker) {
    size_t best = 0;
    while (picker->taken[best])
        best++;
    double bar = -INFINITY;
    for (size_t u = best; u < picker->features; u++)
        if (picker->merit[u] > bar && !picker->taken[u]) {
            best = u;
            bar = picker->merit[u] + 1e-12 * fabs(picker->merit[u]);
        }
    return best;
}

void fl_pick(fl_picker *picker, size_t feature, double score) {
    double *pick = fl_row(picker->out, picker->out->rows++);
    pick[0] = (double)feature + 1;
    pick[1] = score;
    picker->taken[feature] = true;
}

size_t fl_pick_best(fl_picker *picker) {
    size_t best = fl_best_feature(picker);
    fl_pick(picker, best, picker->merit[best]);
    return best;
}

fl_status fl_pick_by_merit(fl_context *ctx, fl_picker *picker) {
    while (fl_picking(ctx, picker))
        fl_pick_best(picker);
    return fl_check(ctx);
}
