/* The learners. Each gives an expansion (see kernel.h), whose columns are its decision values. */
#pragma once

#include "linalg/gram.h"

typedef enum { FL_COST_GAP, FL_COST_ABSOLUTE, FL_COST_UNIT } fl_rank_cost;

typedef struct {
    const fl_matrix *x;
    const double *labels; /* NaN for an unlabelled row, which only OHRank accepts */
    fl_gram_options gram;
    double cost;    /* C */
    double epsilon; /* SVR's tube */
    double ridge;
    double softness; /* of a least-squares ranker's thresholds */

    fl_rank_cost rank_cost;
    double rho; /* the weight of smoothness on `graph` */
    const fl_matrix *graph;

    const double *row_weights; /* multiply C; may be NULL */
    const double *folds;       /* each row's fold, from 1, for probabilities; may be NULL */
} fl_training;

typedef struct {
    fl_expansion expansion;
    fl_matrix labels;   /* OHRank's levels, or the classes, ascending */
    fl_matrix sigmoids; /* for each pair of classes, Platt's slope and intercept */
} fl_learned;

typedef fl_status fl_learner(fl_context *ctx, const fl_training *job, fl_learned *out);

/* One decision value for each gap between levels; the level is the count of positive ones. */
fl_learner fl_train_ohrank, fl_train_lsrank;

/* One decision value for each pair of classes a < b, in the order (0,1), (0,2), (1,2), (0,3) ...;
 * a positive one votes for b. */
fl_learner fl_train_svm;

fl_learner fl_train_svr, fl_train_ridge;

/* Refuses an OHRank job that would not fit in memory. It needs no graph, so it can come before one
 * is built. */
fl_status fl_reserve_ohrank(fl_context *ctx, const fl_training *job);

/* Runs `attempt` on the job's kernel matrix and, if it leaves `solved` false, again on one that is
 * slower to build and sure to work. */
typedef fl_status fl_attempt(fl_context *ctx, const fl_training *job, fl_gram *gram,
                             fl_learned *out, bool *solved);
fl_status fl_train_with(fl_context *ctx, const fl_training *job, fl_gram_options first,
                        fl_gram_options second, fl_attempt *attempt, fl_learned *out);

bool fl_machine_suits_single(const fl_training *job);

/* The same with the two matrices that suit an SVM. */
fl_status fl_train_machine(fl_context *ctx, const fl_training *job, fl_attempt *attempt,
                           fl_learned *out);

void fl_learned_clear(fl_learned *learned);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(fl_learned, fl_learned_clear)
