/* Minimum redundancy, maximum relevance (Peng, Long and Ding 2005): greedily adds the feature with
 * the greatest
 *
 *     I(feature; label) - mean over the chosen c of I(feature; c)
 *
 * on PLO's bins. Time O(dims x features x n). */
#include "base/classes.h"
#include "select/bins.h"
#include "select/picks.h"

static void bin_feature(void *bins, const fl_sorted_column *column) {
    fl_bins_set(bins, column);
}

static void add_information(const fl_bins *bins, const fl_classes *groups, double *sum) {
#pragma omp parallel for schedule(dynamic)
    for (size_t first = 0; first < bins->features; first += FL_BIN_BAND) {
        double shared[FL_BIN_BAND];
        fl_mutual_information(bins, groups, first, shared);
        for (size_t u = first; u < MIN(first + FL_BIN_BAND, bins->features); u++)
            sum[u] += shared[u - first];
    }
}

fl_status fl_select_mrmr(fl_context *ctx, const fl_selection *job, fl_matrix *picks) {
    FL_POOL(pool, ctx);
    size_t n = job->x->rows, m = job->x->cols;
    double *relevance = FL_NEW(&pool, double, m), *redundancy = FL_NEW(&pool, double, m);
    fl_picker picker;
    fl_bins bins;
    fl_classes groups;
    FL_TRY(fl_picker_new(&pool, job, picks, &picker));
    FL_TRY(fl_bins_new(&pool, n, m, job->bins, &bins));
    FL_TRY(fl_each_sorted_column(ctx, job->x, bin_feature, &bins));
    FL_TRY(fl_find_classes(&pool, job->labels, n, job->ordinal, &groups));
    add_information(&bins, &groups, relevance);
    while (fl_picking(ctx, &picker)) {
        for (size_t u = 0; u < m; u++) /* a feature in one bin says nothing, and comes last */
            picker.merit[u] = bins.entropy[u] > 0
                                  ? relevance[u] - redundancy[u] / (double)MAX(picks->rows, 1)
                                  : NAN;
        FL_POOL(brief, ctx);
        FL_TRY(fl_bins_groups(&brief, &bins, fl_pick_best(&picker), &groups));
        add_information(&bins, &groups, redundancy);
    }
    return fl_check(ctx);
}
