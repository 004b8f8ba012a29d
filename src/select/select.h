/* Feature selectors. Each fills `picks` with one row a feature, in the order chosen: its column
 * number and its score. The first d picks do not depend on `dims`. Ties go to the lower column. */
#pragma once

#include "base/matrix.h"

typedef struct {
    const fl_matrix *x;
    const double *labels;   /* NaN for an unlabelled row, which only PLO accepts */
    const double *subjects; /* may be NULL */
    const fl_matrix *graph;
    bool ordinal;
    size_t dims; /* at most x->cols */
    size_t bins; /* for mutual information; 2 to FL_MOST_BINS */

    /* PLO maximises (locality w^L + eta w^R) / (ncc s^L + lambda s^R). Its ablations drop terms. */
    struct {
        double eta, lambda;
        bool locality, order, local_redundancy, ordinal_redundancy;
    } plo;
} fl_selection;

enum { FL_MOST_BINS = 64 };

typedef fl_status fl_selector(fl_context *ctx, const fl_selection *job, fl_matrix *picks);

fl_selector fl_select_plo, fl_select_laplacian, fl_select_fisher, fl_select_lar, fl_select_adaboost,
    fl_select_rankboost, fl_select_fsed, fl_select_mrmr;
