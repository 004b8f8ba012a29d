/* Scores of predictions. A metric that is undefined on the rows given, such as AUC on one class, is
 * NaN. */
#pragma once

#include "base/matrix.h"

typedef struct {
    size_t count;
    const double *truth, *predicted; /* neither has NaN */
    const double *scores;            /* of the positive class; may be NULL */
    double positive;                 /* its label */
    double tolerance;                /* for "within" */
} fl_outcomes;

/* mae, rmse, within, accuracy, balanced_accuracy, tpr, tnr, auc, kendall, spearman or kappa. */
fl_status fl_metric(fl_context *ctx, const char *name, const fl_outcomes *outcomes, double *value);

/* The ROC curve's corners: false and true positive rates, from (0, 0) to (1, 1). */
fl_status fl_roc(fl_context *ctx, const fl_outcomes *outcomes, fl_matrix *curve);

/* A paired bootstrap: metric(a) - metric(b) on each of `draws` resamples of whole groups. The two
 * must be outcomes of the same rows. */
fl_status fl_bootstrap_difference(fl_context *ctx, const char *name, const fl_outcomes *a,
                                  const fl_outcomes *b, const double *groups, size_t draws,
                                  fl_matrix *differences);
