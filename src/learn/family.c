/* Solves a family of SVM problems on every thread, choosing the solver and the offsets. */
#include <math.h>
#include <string.h>

#include "base/sort.h"
#include "learn/problem.h"

enum { NARROW = 300 }; /* up to this many columns, interior-point steps are cheap */

/* One thread's problem, with the last solution for the next to start from. */
typedef struct {
    const fl_gram *gram;
    fl_svm_problem problem;
    double *duals;  /* beta, summed by row */
    double *values; /* K beta */
} workbench;

/* Moves the last solution into the new box, then shrinks the heavier sign until the sum is 0. */
static void start_from_duals(const workbench *w) {
    const fl_svm_problem *p = &w->problem;
    double positive = 0, negative = 0;
    for (size_t v = 0; v < p->count; v++) {
        p->beta[v] = CLAMP(w->duals[p->row[v]], p->lower[v], p->upper[v]);
        positive += fmax(p->beta[v], 0);
        negative -= fmin(p->beta[v], 0);
    }
    for (size_t v = 0; v < p->count; v++)
        if (p->beta[v] != 0)
            p->beta[v] *= fmin(positive, negative) / (p->beta[v] > 0 ? positive : negative);
}

static void sum_duals(const workbench *w) {
    memset(w->duals, 0, w->gram->values.rows * sizeof *w->duals);
    for (size_t v = 0; v < w->problem.count; v++)
        w->duals[w->problem.row[v]] += w->problem.beta[v];
}

/* With every variable on one side of 0, only beta = 0 is feasible. */
static bool one_sided(const fl_svm_problem *p) {
    bool rises = false, falls = false;
    for (size_t v = 0; v < p->count; v++) {
        rises |= p->upper[v] > 0;
        falls |= p->lower[v] < 0;
    }
    return !rises || !falls;
}

static fl_status solve_full(fl_context *ctx, const workbench *w, double *weights, bool *solved) {
    fl_block kernel = w->gram->values;
    const fl_svm_problem *p = &w->problem;
    for (size_t v = 0; v < p->count; v++)
        if (p->beta[v] != 0)
            fl_block_add_row(kernel, p->row[v], p->beta[v], w->values);
    FL_TRY(fl_solve_by_pairs(ctx, kernel, p, w->values, solved));
    sum_duals(w);
    memcpy(weights, w->duals, kernel.rows * sizeof *weights);
    return FL_OK;
}

static fl_status solve_factored(fl_context *ctx, const workbench *w, double *weights) {
    fl_block z = w->gram->values;
    bool solved = false;
    if (z.cols > NARROW)
        FL_TRY(fl_solve_by_coordinates(ctx, z, &w->problem, weights, &solved));
    if (!solved)
        FL_TRY(fl_solve_by_interior_point(ctx, z, &w->problem, weights));
    sum_duals(w);
    fl_matrix row = fl_matrix_over(weights, 1, z.cols),
              values = fl_matrix_over(w->values, 1, z.rows);
    return fl_gram_values(ctx, w->gram, &row, &values);
}

/* The offset that minimises the loss: a weighted median of the residuals. Where the loss is flat
 * it is the middle of that stretch, as in LIBSVM. */
static fl_status best_offset(fl_context *ctx, const fl_svm_problem *p, const double *values,
                             double *offset) {
    FL_POOL(pool, ctx);
    double *residual = FL_NEW(&pool, double, p->count), falling = 0;
    FL_TRY(fl_check(ctx));
    for (size_t v = 0; v < p->count; v++) {
        residual[v] = p->target[v] - values[p->row[v]];
        falling += p->upper[v];
    }
    const uint32_t *order = fl_order(&pool, residual, p->count);
    FL_TRY(fl_check(ctx));
    double flat = 1e-11 * falling;
    for (size_t k = 0; k < p->count; k++) {
        falling -= p->upper[order[k]] - p->lower[order[k]];
        *offset = residual[order[k]];
        if (fabs(falling) <= flat && k + 1 < p->count)
            *offset = (*offset + residual[order[k + 1]]) / 2;
        if (falling <= flat)
            break;
    }
    return FL_OK;
}

static fl_status solve_one(fl_context *ctx, workbench *w, const fl_svm_family *family, size_t index,
                           double *weights, double *offset, bool *solved) {
    w->problem.count = 0;
    family->pose(family->data, index, &w->problem);
    start_from_duals(w);
    memset(w->values, 0, w->gram->values.rows * sizeof *w->values);
    if (!one_sided(&w->problem))
        FL_TRY(w->gram->factored ? solve_factored(ctx, w, weights)
                                 : solve_full(ctx, w, weights, solved));
    return best_offset(ctx, &w->problem, w->values, offset);
}

static workbench workbench_new(fl_pool *pool, const fl_gram *gram, size_t variables) {
    fl_svm_problem problem = {0,
                              FL_NEW(pool, uint32_t, variables),
                              FL_NEW(pool, double, variables),
                              FL_NEW(pool, double, variables),
                              FL_NEW(pool, double, variables),
                              FL_NEW(pool, double, variables)};
    return (workbench){gram, problem, FL_NEW(pool, double, gram->values.rows),
                       FL_NEW(pool, double, gram->values.rows)};
}

/* Solves problems `first` up to `last`, each from the one before. */
static void solve_chain(fl_context *ctx, const fl_gram *gram, const fl_svm_family *family,
                        size_t first, size_t last, const fl_matrix *weights, double *offsets,
                        atomic_bool *stuck) {
    FL_POOL(pool, ctx);
    workbench w = workbench_new(&pool, gram, family->most_variables);
    for (size_t k = first; k < last && !*stuck && fl_proceed(ctx, k, family->count); k++) {
        bool converged = true;
        solve_one(ctx, &w, family, k, fl_row(weights, k), &offsets[k], &converged);
        if (!converged)
            *stuck = true;
    }
}

fl_status fl_solve_family(fl_context *ctx, const fl_gram *gram, const fl_svm_family *family,
                          fl_matrix *weights, double *offsets, bool *solved) {
    fl_matrix_clear(weights);
    FL_TRY(fl_matrix_new(ctx, family->count, gram->values.cols, weights));
    /* Chains of warm starts do not depend on the thread count, so neither does the result. */
    size_t chain = family->similar ? CLAMP(family->count / 8, 1, 8) : 1;
    atomic_bool stuck = false;
    if (family->count == 1) { /* its solver gets the threads */
        solve_chain(ctx, gram, family, 0, 1, weights, offsets, &stuck);
    } else {
#pragma omp parallel for schedule(dynamic)
        for (size_t first = 0; first < family->count; first += chain)
            solve_chain(ctx, gram, family, first, MIN(first + chain, family->count), weights,
                        offsets, &stuck);
    }
    *solved = !stuck;
    return fl_check(ctx);
}
