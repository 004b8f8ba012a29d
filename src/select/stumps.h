/* Decision stumps for boosting: each feature cut at up to 256 quantiles, with the weight on either
 * side of every cut found for eight features at once. Weights are integers, so sums are exact and
 * equal stumps really tie. */
#pragma once

#include "base/simd.h"
#include "base/sort.h"

enum { FL_CUTS = 256, FL_TOTAL_WEIGHT = 1 << 30 };

typedef struct {
    size_t rows, features;
    uint8_t *bins; /* band by band, then row by row, then FL_LANES features */
    int32_t *last; /* each feature's highest bin; 0 if it is constant */
} fl_stumps;

fl_status fl_stumps_new(fl_pool *pool, const fl_matrix *x, fl_stumps *out);

static inline uint8_t *fl_stump_bin(const fl_stumps *stumps, size_t row, size_t feature) {
    return stumps->bins + (feature / FL_LANES * stumps->rows + row) * FL_LANES + feature % FL_LANES;
}

/* Adds the listed rows' weights to histogram[bin][lane], for the band of features from `first`. */
static FL_INLINE void fl_stump_histogram(const fl_stumps *stumps, size_t first,
                                         const uint32_t *rows, size_t count, const int32_t *weights,
                                         int32_t histogram[FL_CUTS][FL_LANES]) {
    const uint8_t *band = fl_stump_bin(stumps, 0, first);
    for (size_t k = 0; k < count; k++) {
        const uint8_t *bins = band + (size_t)rows[k] * FL_LANES;
        int32_t weight = weights[rows[k]];
#pragma GCC unroll 8
        for (int lane = 0; lane < FL_LANES; lane++)
            histogram[bins[lane]][lane] += weight;
    }
}

/* For each feature of a band, the first cut of greatest quality; a cut puts its bin and those below
 * on the left. A constant feature gets the merit NaN. */
void fl_best_cuts(const fl_stumps *stumps, size_t first, int32_t quality[FL_CUTS][FL_LANES],
                  double *merit, uint8_t *cuts);
