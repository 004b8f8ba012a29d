/* From an SVM's decision values to votes and probabilities. Pairs are ordered as in train.h. */
#pragma once

#include "base/matrix.h"

/* Platt's sigmoid, p = 1 / (1 + exp(-slope x score - intercept)), by Newton's method with a line
 * search (Lin, Lin and Weng 2007). The first `negatives` scores are the negative class's. The
 * slope is never below 0, so a higher score never means a lower probability. */
void fl_fit_sigmoid(const double *scores, size_t count, size_t negatives, double sigmoid[2]);

/* For each row of decision values, each class's votes. */
fl_status fl_count_votes(fl_context *ctx, const fl_matrix *decisions, size_t classes,
                         fl_matrix *votes);

/* For each row, each class's probability, by pairwise coupling (Wu, Lin and Weng 2004). */
fl_status fl_couple(fl_context *ctx, const fl_matrix *decisions, const fl_matrix *sigmoids,
                    size_t classes, fl_matrix *out);

/* For each row, the number of the first column that holds its greatest value. */
fl_status fl_winners(fl_context *ctx, const fl_matrix *votes, fl_matrix *out);
