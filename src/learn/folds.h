/* Which rows go together, and into which fold. Groups and folds are numbered from 1. */
#pragma once

#include "base/matrix.h"

/* Rows that share a value in any column of `keys` share a group. NaN matches nothing. Groups are
 * numbered in order of first appearance. */
fl_status fl_link_rows(fl_context *ctx, const fl_matrix *keys, fl_matrix *groups);

/* Deals whole groups to folds, so that fold f gets about shares[f] of the rows and of each label.
 * The shares sum to 1. */
fl_status fl_deal_folds(fl_context *ctx, const double *groups, const double *labels, size_t n,
                        bool ordinal, const double *shares, size_t count, fl_matrix *folds);

typedef struct {
    size_t rows;
    const double *groups;
    const double *strata; /* from 1; NaN for a row that neither half may take */
    const double *shares; /* of each stratum in a half; they sum to 1 */
    size_t stratum_count;
    const double *matched; /* whose distribution is to be the same in both halves */
    size_t most;           /* rows in a half */
} fl_halving;

/* Two halves with no group in common, as large as the scarcest stratum allows (Kempfert et al.
 * 2019, section 5.2). Gives each row's half, or 0 for the rest. */
fl_status fl_choose_halves(fl_context *ctx, const fl_halving *job, fl_matrix *halves);
