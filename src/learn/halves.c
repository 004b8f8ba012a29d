/* The groups are dealt to two sides, balanced on cells: a stratum crossed with a level of the
 * matched column. Each half then takes the same count from each cell of its own side. */
#include <math.h>

#include "base/classes.h"
#include "base/random.h"
#include "learn/folds.h"

typedef struct {
    const fl_halving *job;
    size_t levels;  /* cells in a stratum */
    double *cell;   /* of each row, from 0, or NaN */
    fl_matrix side; /* of each row */
    double *quota;  /* of each cell, for each half in turn */
} halver;

static fl_status find_cells(fl_pool *pool, halver *h) {
    const fl_halving *job = h->job;
    fl_classes matched;
    h->cell = FL_NEW(pool, double, job->rows);
    FL_TRY(fl_find_classes(pool, job->matched, job->rows, true, &matched));
    h->levels = matched.count + 1;
    for (size_t i = 0; i < job->rows; i++) {
        if (!isnan(job->strata[i]))
            FL_TRY(fl_check_numbers(pool->ctx, &job->strata[i], 1, job->stratum_count, "stratum"));
        h->cell[i] = (job->strata[i] - 1) * (double)h->levels + matched.of_row[i];
    }
    return FL_OK;
}

/* Shrinks what both sides have in each cell to the stated shares, rounding on the running total. */
static void set_quotas(const halver *h) {
    const fl_halving *job = h->job;
    size_t cells = job->stratum_count * h->levels;
    double *first = h->quota, *second = h->quota + cells, size = (double)job->most;
    for (size_t i = 0; i < job->rows; i++)
        if (!isnan(h->cell[i]))
            (h->side.data[i] == 1 ? first : second)[(size_t)h->cell[i]]++;
    for (size_t c = 0; c < cells; c++) /* `second` becomes the running total within a stratum */
        second[c] = fmin(first[c], second[c]) + (c % h->levels ? second[c - 1] : 0);
    for (size_t s = 0; s < job->stratum_count; s++)
        size = fmin(size, second[(s + 1) * h->levels - 1] / job->shares[s]);
    for (size_t s = 0; s < job->stratum_count; s++) {
        double kept =
                   floor(size * job->shares[s] + 1e-9) / fmax(second[(s + 1) * h->levels - 1], 1),
               given = 0;
        for (size_t c = s * h->levels; c < (s + 1) * h->levels; c++) {
            first[c] = second[c] = round(kept * second[c]) - given;
            given += first[c];
        }
    }
}

fl_status fl_choose_halves(fl_context *ctx, const fl_halving *job, fl_matrix *halves) {
    FL_POOL(pool, ctx);
    halver h = {.job = job};
    fl_classes groups;
    FL_TRY(find_cells(&pool, &h));
    FL_TRY(fl_find_classes(&pool, job->groups, job->rows, false, &groups));
    size_t cells = job->stratum_count * h.levels;
    uint32_t *order = FL_NEW(&pool, uint32_t, groups.count);
    h.quota = FL_NEW(&pool, double, 2 * cells);
    FL_TRY(
        fl_deal_folds(ctx, job->groups, h.cell, job->rows, false, (double[]){0.5, 0.5}, 2, halves));
    h.side = *halves;
    set_quotas(&h);

    g_autoptr(GRand) random = fl_random_stream(ctx, 1);
    fl_shuffle(random, order,
               groups.count); /* whole groups where they fit, so that few are split */
    for (size_t g = 0; g < groups.count; g++)
        for (size_t at = groups.start[order[g]]; at < groups.start[order[g] + 1]; at++) {
            size_t i = groups.rows[at];
            if (isnan(h.cell[i]) ||
                h.quota[(halves->data[i] == 2) * cells + (size_t)h.cell[i]]-- < 1)
                halves->data[i] = 0;
        }
    return FL_OK;
}
