#include "select/bins.h"

#include "base/classes.h"
#include "select/select.h"

fl_status fl_bins_new(fl_pool *pool, size_t rows, size_t features, size_t bins, fl_bins *out) {
    if (bins < 2 || bins > FL_MOST_BINS)
        return fl_fail(pool->ctx, FL_INVALID, "bins must be from 2 to %d", FL_MOST_BINS);
    size_t bands = features / FL_BIN_BAND + 1;
    *out = (fl_bins){rows,
                     features,
                     bins,
                     FL_NEW(pool, fl_bytes, bands * rows),
                     FL_NEW(pool, double, bands *FL_BIN_BAND),
                     FL_NEW(pool, double, rows + 1)};
    FL_TRY(fl_check(pool->ctx));
    for (size_t count = 1; count <= rows; count++) {
        double share = (double)count / (double)rows;
        out->term[count] = -share * log(share) / log((double)bins);
    }
    return FL_OK;
}

static int8_t *cell(const fl_bins *bins, size_t row, size_t feature) {
    return (int8_t *)&bins->cells[feature / FL_BIN_BAND * bins->rows + row] + feature % FL_BIN_BAND;
}

void fl_bins_set(const fl_bins *bins, const fl_sorted_column *column) {
    size_t n = bins->rows, count[FL_MOST_BINS] = {0}, bin = 0;
    for (size_t start = 0, end = 0; start < n; start = end) {
        end = fl_tie_end(column->values, column->order, start, n);
        while ((bin + 1) * n <= bins->bins * start)
            bin++;
        count[bin] += end - start;
        for (size_t i = start; i < end; i++)
            *cell(bins, column->order[i], column->number) = (int8_t)bin;
    }
    for (size_t b = 0; b < bins->bins; b++)
        bins->entropy[column->number] += bins->term[count[b]];
}

fl_status fl_bins_groups(fl_pool *pool, const fl_bins *bins, size_t feature, fl_classes *groups) {
    double *labels = FL_NEW(pool, double, bins->rows);
    FL_TRY(fl_check(pool->ctx));
    for (size_t i = 0; i < bins->rows; i++)
        labels[i] = *cell(bins, i, feature);
    return fl_find_classes(pool, labels, bins->rows, false, groups);
}

enum { AT_ONCE = 5 }; /* bins counted in one pass over a group's rows */

/* Adds to counts[k][feature] the rows that fall in bin `first` + k. Byte counters hold 255. */
static FL_INLINE void count_in_bins(const fl_bytes *cells, const uint32_t *rows, size_t size,
                                    int8_t first, uint32_t counts[AT_ONCE][FL_BIN_BAND]) {
    typedef uint8_t tallies __attribute__((vector_size(FL_BIN_BAND)));
    for (size_t start = 0; start < size; start += UINT8_MAX) {
        tallies tally[AT_ONCE] = {0};
        for (size_t i = start, end = MIN(start + UINT8_MAX, size); i < end; i++) {
            fl_bytes row = cells[rows[i]];
#pragma GCC unroll 5
            for (int k = 0; k < AT_ONCE; k++)
                tally[k] -= (tallies)(row == (int8_t)(first + k));
        }
#pragma GCC unroll 5
        for (int k = 0; k < AT_ONCE; k++) {
            tallies whole = tally[k];
            for (int f = 0; f < FL_BIN_BAND; f++)
                counts[k][f] += whole[f];
        }
    }
}

FL_VECTORISED void fl_mutual_information(const fl_bins *bins, const fl_classes *groups,
                                         size_t first, double *out) {
    const fl_bytes *cells = bins->cells + first / FL_BIN_BAND * bins->rows;
    double joint[FL_BIN_BAND] = {0}, own = 0;
    for (size_t g = 0; g < groups->count; g++) {
        own += bins->term[fl_class_size(groups, g)];
        for (size_t b = 0; b < bins->bins; b += AT_ONCE) {
            uint32_t counts[AT_ONCE][FL_BIN_BAND] = {0};
            count_in_bins(cells, groups->rows + groups->start[g], fl_class_size(groups, g),
                          (int8_t)b, counts);
            for (int f = 0; f < FL_BIN_BAND; f++) {
                double sum = 0;
#pragma GCC unroll 5
                for (int k = 0; k < AT_ONCE; k++)
                    sum += bins->term[counts[k][f]];
                joint[f] += sum;
            }
        }
    }
    for (int f = 0; f < FL_BIN_BAND; f++)
        out[f] = own + bins->entropy[first + f] - joint[f];
}
