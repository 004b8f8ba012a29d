#include "select/stumps.h"

/* Each distinct value gets its own bin if there are few enough; otherwise bins are quantiles. */
static void cut_feature(void *state, const fl_sorted_column *column) {
    const fl_stumps *stumps = state;
    size_t n = column->rows, distinct = fl_count_distinct(column->values, column->order, n),
           bin = 0;
    for (size_t start = 0, end = 0, quantile = 0; start < n; start = end) {
        end = fl_tie_end(column->values, column->order, start, n);
        size_t reached = distinct <= FL_CUTS ? start : FL_CUTS * start / n;
        bin += reached > quantile;
        quantile = reached;
        for (size_t i = start; i < end; i++)
            *fl_stump_bin(stumps, column->order[i], column->number) = (uint8_t)bin;
    }
    stumps->last[column->number] = (int32_t)bin;
}

fl_status fl_stumps_new(fl_pool *pool, const fl_matrix *x, fl_stumps *out) {
    size_t padded = x->cols + FL_LANES;
    *out = (fl_stumps){x->rows, x->cols, FL_NEW(pool, uint8_t, padded * x->rows),
                       FL_NEW(pool, int32_t, padded)};
    FL_TRY(fl_check(pool->ctx));
    return fl_each_sorted_column(pool->ctx, x, cut_feature, out);
}

FL_VECTORISED void fl_best_cuts(const fl_stumps *stumps, size_t first,
                                int32_t quality[FL_CUTS][FL_LANES], double *merit, uint8_t *cuts) {
    fl_ints last = *(const fl_ints *)(stumps->last + first), where = {0}, best = where - 1;
    for (int cut = 0; cut < FL_CUTS; cut++) {
        fl_ints here = *(const fl_ints *)quality[cut], better = (here > best) & (cut < last);
        best = (better & here) | (~better & best);
        where = (better & cut) | (~better & where);
    }
    for (size_t u = first; u < MIN(first + FL_LANES, stumps->features); u++) {
        merit[u] = best[u - first] < 0 ? NAN : (double)best[u - first] / FL_TOTAL_WEIGHT;
        cuts[u] = (uint8_t)where[u - first];
    }
}
