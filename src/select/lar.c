/* Least-angle regression (Efron et al. 2004), without the lasso's drops: features in the order
 * that they enter the path. Columns are standardised first. A column that the active ones span is
 * skipped; when the path ends, the rest follow by their correlation with the label.
 *
 * A step needs the entering feature's correlations with all others. Reading the matrix costs more
 * than the arithmetic, so those of the likeliest next entrants are computed along with it. */
#include <cblas.h>
#include <math.h>
#include <string.h>

#include "base/arithmetic.h"
#include "base/sort.h"
#include "linalg/block.h"
#include "select/picks.h"

enum { BATCH = 24, KEPT_BATCHES = 8 };

typedef struct {
    fl_context *ctx;
    fl_matrix x;         /* columns of mean 0 and length 1 */
    double *correlation; /* of each feature with the residual */
    double *drift;       /* how fast that falls along the present direction */
    double *arrival;     /* the step length at which each feature would enter; NaN if never */
    bool *barred;        /* active, constant or dependent */
    size_t active;
    uint32_t *members;
    fl_matrix products; /* of each active feature with all */
    fl_matrix factor;   /* Cholesky's, of the active features' products */
    double *signs, *direction;
    fl_matrix cache; /* products of recent candidates, a ring of batches */
    size_t cached[BATCH * KEPT_BATCHES], batches;
} path;

static const double *cached_products(const path *p, size_t feature) {
    for (size_t slot = 0; slot < BATCH * MIN(p->batches, KEPT_BATCHES); slot++)
        if (p->cached[slot] == feature)
            return fl_row(&p->cache, slot);
    return NULL;
}

/* Computes the products of `feature` and of the uncached features that would arrive soonest. */
static fl_status compute_batch(path *p, size_t feature) {
    FL_POOL(pool, p->ctx);
    const uint32_t *order = fl_order(&pool, p->arrival, p->x.cols);
    fl_matrix columns = fl_scratch(&pool, BATCH, p->x.rows);
    FL_TRY(fl_check(p->ctx));
    size_t batch[BATCH] = {feature}, first = p->batches % KEPT_BATCHES * BATCH;
    for (size_t k = 0, count = 1; k < p->x.cols && count < BATCH; k++)
        if (order[k] != feature && !cached_products(p, order[k]))
            batch[count++] = order[k];
    for (size_t i = 0; i < p->x.rows; i++)
        for (size_t k = 0; k < BATCH; k++)
            fl_row(&columns, k)[i] = fl_row(&p->x, i)[batch[k]];
    memcpy(p->cached + first, batch, sizeof batch);
    p->batches++;
    fl_matrix place = fl_row_range(&p->cache, first, BATCH);
    return fl_product(p->ctx, &columns, fl_block_of(&p->x), &place);
}

static void solve_triangle(const path *p, enum CBLAS_TRANSPOSE turn, double *side) {
    cblas_dtrsv(CblasRowMajor, CblasLower, turn, CblasNonUnit, (int)p->active, p->factor.data,
                (int)p->factor.stride, side, 1);
}

/* Makes a feature active, unless the active ones span it. */
static bool activate(path *p, size_t feature, const double *products) {
    double *row = fl_row(&p->factor, p->active);
    for (size_t k = 0; k < p->active; k++)
        row[k] = products[p->members[k]];
    solve_triangle(p, CblasNoTrans, row);
    double novelty = 1 - fl_dot(row, row, p->active);
    if (novelty < 1e-13)
        return false;
    row[p->active] = sqrt(novelty);
    memcpy(fl_row(&p->products, p->active), products, p->x.cols * sizeof *products);
    p->signs[p->active] = copysign(1, p->correlation[feature]);
    p->members[p->active++] = (uint32_t)feature;
    return true;
}

/* Along the direction that lowers every active correlation at rate 1 from `level`, finds when each
 * other feature's catches up. */
static fl_status find_arrivals(path *p, double level) {
    memcpy(p->direction, p->signs, p->active * sizeof *p->signs);
    solve_triangle(p, CblasNoTrans, p->direction);
    solve_triangle(p, CblasTrans, p->direction);
    fl_matrix direction = fl_matrix_over(p->direction, 1, p->active),
              drift = fl_matrix_over(p->drift, 1, p->x.cols);
    FL_TRY(fl_product(p->ctx, &direction, fl_block_rows(fl_block_of(&p->products), 0, p->active),
                      &drift));
    for (size_t u = 0; u < p->x.cols; u++) {
        double c = p->correlation[u], a = p->drift[u];
        double above = 1 - a > 1e-10 ? MAX(level - c, 0) / (1 - a) : INFINITY;
        double below = 1 + a > 1e-10 ? MAX(level + c, 0) / (1 + a) : INFINITY;
        p->arrival[u] = p->barred[u] ? NAN : MIN(above, below);
    }
    return FL_OK;
}

static fl_status follow_path(path *p, fl_picker *picker) {
    double level = 0;
    for (size_t u = 0; u < p->x.cols; u++)
        level = fmax(level, fabs(p->correlation[u]));
    for (size_t u = 0; u < p->x.cols; u++)
        p->arrival[u] = p->barred[u] ? NAN : level - fabs(p->correlation[u]);
    for (double floor = 1e-10 * level; fl_picking(p->ctx, picker) && p->active < p->factor.rows;) {
        for (size_t u = 0; u < p->x.cols; u++)
            picker->merit[u] = level - p->arrival[u];
        size_t next = fl_best_feature(picker);
        if (!(picker->merit[next] > floor))
            break;
        level = picker->merit[next];
        cblas_daxpy((int)p->x.cols, -p->arrival[next], p->drift, 1, p->correlation, 1);
        if (!cached_products(p, next))
            FL_TRY(compute_batch(p, next));
        p->barred[next] = true;
        if (activate(p, next, cached_products(p, next)))
            fl_pick(picker, next, level);
        FL_TRY(find_arrivals(p, level));
    }
    return fl_check(p->ctx);
}

/* Columns of mean 0 and length 1; a constant one becomes 0. */
static fl_status unit_columns(fl_context *ctx, const fl_matrix *x, bool *constant, fl_matrix *out) {
    g_auto(fl_matrix) summary = {0};
    FL_TRY(fl_summarise(ctx, x, &summary));
    double *length = fl_row(&summary, FL_DEVIATION);
    for (size_t u = 0; u < x->cols; u++) {
        length[u] *= sqrt((double)x->rows);
        constant[u] = length[u] == 0;
    }
    return fl_standardise(ctx, x, fl_row(&summary, FL_MEAN), length, out);
}

fl_status fl_select_lar(fl_context *ctx, const fl_selection *job, fl_matrix *picks) {
    size_t n = job->x->rows, m = job->x->cols, most = MIN(job->dims, n);
    FL_POOL(pool, ctx);
    path p = {.ctx = ctx,
              .correlation = FL_NEW(&pool, double, m),
              .drift = FL_NEW(&pool, double, m),
              .arrival = FL_NEW(&pool, double, m),
              .barred = FL_NEW(&pool, bool, m),
              .members = FL_NEW(&pool, uint32_t, most),
              .products = fl_scratch(&pool, most, m),
              .factor = fl_scratch(&pool, most, most),
              .signs = FL_NEW(&pool, double, most),
              .direction = FL_NEW(&pool, double, most),
              .cache = fl_scratch(&pool, (size_t)BATCH * KEPT_BATCHES, m)};
    double *first_strength = FL_NEW(&pool, double, m);
    fl_picker picker;
    FL_TRY(fl_picker_new(&pool, job, picks, &picker));

    g_auto(fl_matrix) x = {0}, y = {0};
    bool one_label = false;
    fl_matrix labels = fl_matrix_over(job->labels, n, 1),
              correlation = fl_matrix_over(p.correlation, 1, m);
    FL_TRY(unit_columns(ctx, job->x, p.barred, &x));
    FL_TRY(unit_columns(ctx, &labels, &one_label, &y));
    labels = fl_matrix_over(y.data, 1, n);
    FL_TRY(fl_product(ctx, &labels, fl_block_of(&x), &correlation));
    for (size_t u = 0; u < m; u++)
        first_strength[u] = p.barred[u] ? NAN : fabs(p.correlation[u]);

    p.x = x;
    FL_TRY(follow_path(&p, &picker));
    picker.merit = first_strength;
    while (fl_picking(ctx, &picker))
        fl_pick(&picker, fl_best_feature(&picker), 0);
    return fl_check(ctx);
}
