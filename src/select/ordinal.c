#include "select/ordinal.h"

#include <math.h>

static fl_status rank_first_half(fl_pool *pool, const double *labels, fl_ordinal *o) {
    double *own = FL_NEW(pool, double, o->first_size);
    FL_TRY(fl_check(pool->ctx));
    for (size_t k = 0; k < o->first_size; k++)
        own[k] = labels[o->first[k]];
    o->lean = fl_ranks(pool, own, o->first_size);
    FL_TRY(fl_check(pool->ctx));
    for (size_t k = 0; k < o->first_size; k++)
        o->lean[k] -= ((double)o->first_size + 1) / 2;
    return FL_OK;
}

/* Places in Q2 follow the row numbers, so that a stable sort leaves ties in order of place. */
static fl_status rank_second_half(fl_pool *pool, const double *labels, size_t rows,
                                  const uint32_t *second, fl_ordinal *o) {
    fl_ranking ranking = fl_ranking_new(pool, o->size);
    o->labels = fl_ranking_new(pool, o->size);
    FL_TRY(fl_check(pool->ctx));
    for (size_t k = 0; k < o->size; k++)
        o->place[second[k]] = 1;
    for (size_t i = 0, next = 0; i < rows; i++)
        o->place[i] = o->place[i] ? (uint32_t)next++ : UINT32_MAX;
    fl_rank_rows(labels, second, o->place, o->size, 1, &ranking);
    fl_ranking_invert(&ranking, o->size, &o->labels);
    return FL_OK;
}

fl_status fl_ordinal_new(fl_pool *pool, const double *labels, size_t rows, size_t features,
                         fl_ordinal *out) {
    size_t labelled = 0;
    for (size_t i = 0; i < rows; i++)
        labelled += !isnan(labels[i]);
    size_t size = labelled / 2;
    *out = (fl_ordinal){.first_size = labelled - size,
                        .size = size,
                        .first = FL_NEW(pool, uint32_t, labelled - size),
                        .place = FL_NEW(pool, uint32_t, rows),
                        .pairs = fmax((double)size * ((double)size - 1) / 2, 1),
                        .lists = FL_NEW(pool, fl_ranking, features),
                        .importance = FL_NEW(pool, double, features)};
    const uint32_t *order = fl_order(pool, labels, rows);
    uint32_t *second = FL_NEW(pool, uint32_t, size),
             *ranks = FL_NEW(pool, uint32_t, 2 * size * features);
    FL_TRY(fl_check(pool->ctx));
    for (size_t k = 0; k < labelled; k++)
        (k % 2 ? second : out->first)[k / 2] = order[k];
    for (size_t u = 0; u < features; u++) /* the second ranks are seldom read, so they lie apart */
        out->lists[u] = (fl_ranking){.rank = {ranks + u * size, ranks + (features + u) * size}};
    FL_TRY(rank_first_half(pool, labels, out));
    return rank_second_half(pool, labels, rows, second, out);
}

/* A sum that is rounding alone has no sign. */
static int direction_of(const fl_ordinal *o, const double *values) {
    double slope = 0, magnitude = 0;
    for (size_t k = 0; k < o->first_size; k++) {
        double term = (values[o->first[k]] - values[o->first[0]]) * o->lean[k];
        slope += term;
        magnitude += fabs(term);
    }
    return (slope > 1e-13 * magnitude) - (slope < -1e-13 * magnitude);
}

void fl_ordinal_set(const fl_ordinal *ordinal, const fl_sorted_column *column) {
    fl_ranking *list = &ordinal->lists[column->number];
    uint32_t *order = column->scratch;
    for (size_t i = 0, kept = 0; i < column->rows; i++) {
        order[kept] = column->order[i];
        kept += ordinal->place[column->order[i]] != UINT32_MAX;
    }
    fl_rank_rows(column->values, order, ordinal->place, ordinal->size,
                 direction_of(ordinal, column->values), list);
    ordinal->importance[column->number] =
        fl_concordant_pairs(&ordinal->labels, list, ordinal->size, column->scratch) /
        ordinal->pairs;
}
