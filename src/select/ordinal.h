/* What each feature knows about the order of the labels (Li et al. 2015, section II-A2).
 *
 * The labelled rows, sorted by label, are dealt in turn to Q1 and Q2. A ranking SVM on one feature
 * scores a row by w p, so only the sign of w matters. Its objective is convex, so that is the sign
 * of the slope at 0: of sum_i p_i (rank(l_i) - mean rank) over Q1. The feature times that sign is
 * its prediction list on Q2. */
#pragma once

#include "base/inversions.h"

typedef struct {
    size_t first_size, size; /* of Q1 and Q2 */
    uint32_t *first;         /* the rows of Q1 */
    double *lean;            /* their label ranks, less the mean */
    uint32_t *place;         /* each row's place in Q2, or UINT32_MAX */
    double pairs;            /* within Q2 */
    fl_ranking labels;       /* of Q2, inverted */
    fl_ranking *lists;       /* one for each feature */
    double *importance; /* w^R, equation 4: the share of pairs on which list and labels agree */
} fl_ordinal;

fl_status fl_ordinal_new(fl_pool *pool, const double *labels, size_t rows, size_t features,
                         fl_ordinal *out);

/* Sets one feature's list and importance. */
void fl_ordinal_set(const fl_ordinal *ordinal, const fl_sorted_column *column);
