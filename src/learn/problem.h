/* The one problem behind every support vector machine here. With beta_v = y_v alpha_v:
 *
 *     minimise  beta'K beta / 2 - target'beta,   lower <= beta <= upper,   sum beta = 0
 *
 * Each variable belongs to a training row. Classification has the target y and the box [0, C] or
 * [-C, 0]; regression has two variables a row. The function is f = K beta + offset. */
#pragma once

#include "linalg/gram.h"

typedef struct {
    size_t count;
    uint32_t *row;
    double *target, *lower, *upper;
    double *beta; /* a feasible start, which a solver may use and replace */
} fl_svm_problem;

/* The largest violation of optimality that is accepted: half of LIBSVM's default. */
#define FL_SVM_TOLERANCE 5e-4

/* Adds the hinge loss cost x max(0, side x (target - f)) of one row; `side` is 1 or -1. */
static inline void fl_add_hinge(fl_svm_problem *p, size_t row, double target, int side,
                                double cost) {
    if (!(cost > 0))
        return;
    p->row[p->count] = (uint32_t)row;
    p->target[p->count] = target;
    p->lower[p->count] = side > 0 ? 0 : -cost;
    p->upper[p->count++] = side > 0 ? cost : 0;
}

/* Three solvers; `weights` (see gram.h) starts zeroed. The first two give up, and
 * leave `solved` false, once the last would have been quicker. */

/* For a full kernel matrix. `values` is K beta on every row, before and after. */
fl_status fl_solve_by_pairs(fl_context *ctx, fl_block kernel, const fl_svm_problem *p,
                            double *values, bool *solved);

/* For a factor with many columns. Time O(n d) a sweep. */
fl_status fl_solve_by_coordinates(fl_context *ctx, fl_block z, const fl_svm_problem *p,
                                  double *weights, bool *solved);

/* For any factor and any C. Time O(n d^2) a step, in a few dozen steps. */
fl_status fl_solve_by_interior_point(fl_context *ctx, fl_block z, const fl_svm_problem *p,
                                     double *weights);

/* Many problems on one kernel matrix. */
typedef struct {
    size_t count, most_variables;
    void (*pose)(const void *data, size_t index, fl_svm_problem *problem); /* calls fl_add_hinge */
    const void *data;
    bool similar; /* neighbours have nearly the same solution, and one variable a row */
} fl_svm_family;

/* Fills one row of `weights` and one offset for each problem. If a full matrix leaves `solved`
 * false, a factored one will succeed. */
fl_status fl_solve_family(fl_context *ctx, const fl_gram *gram, const fl_svm_family *family,
                          fl_matrix *weights, double *offsets, bool *solved);
