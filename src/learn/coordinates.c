/* Dual coordinate descent with shrinking (Hsieh et al. 2008). The constraint sum beta = 0, which
 * keeps the offset unpenalised, is met by the method of multipliers: the objective gains
 *
 *     offset x sum + stiffness x sum^2 / 2
 *
 * and after each sweep the offset grows by stiffness x sum. */
#include <math.h>
#include <string.h>

#include "base/random.h"
#include "learn/problem.h"

typedef struct {
    fl_block z;
    const fl_svm_problem *p;
    double *weights, *squares;
    double offset, sum, stiffness;
    uint32_t *active, *turn;
    size_t active_count;
} descent;

/* Returns the worst violation. Drops variables that press against a bound by more than `margin`. */
static double sweep(descent *d, GRand *random, double margin) {
    const fl_svm_problem *p = d->p;
    double worst = 0;
    size_t kept = 0;
    fl_shuffle(random, d->turn, d->active_count);
    for (size_t k = 0; k < d->active_count; k++) {
        size_t v = d->active[d->turn[k]];
        double slope = p->target[v] - fl_block_dot_row(d->z, p->row[v], d->weights) - d->offset -
                       d->stiffness * d->sum;
        double wanted = p->beta[v] + slope / (d->squares[v] + d->stiffness),
               beta = CLAMP(wanted, p->lower[v], p->upper[v]);
        if (beta != p->beta[v]) {
            worst = fmax(worst, fabs(slope));
            fl_block_add_row(d->z, p->row[v], beta - p->beta[v], d->weights);
            d->sum += beta - p->beta[v];
            p->beta[v] = beta;
        } else if (fabs(slope) > margin) {
            continue;
        }
        d->turn[kept++] = (uint32_t)v;
    }
    memcpy(d->active, d->turn, kept * sizeof *d->turn);
    d->active_count = kept;
    d->offset += d->stiffness * d->sum;
    return fmax(worst, fabs(d->stiffness * d->sum));
}

static void start(descent *d, double *row) {
    const fl_svm_problem *p = d->p;
    for (size_t v = 0; v < p->count; v++) {
        memset(row, 0, d->z.cols * sizeof *row);
        fl_block_add_row(d->z, p->row[v], 1, row);
        d->squares[v] = fl_dot(row, row, d->z.cols);
        d->stiffness += 0.1 * d->squares[v] / (double)p->count + 1e-100;
        if (p->beta[v] != 0)
            fl_block_add_row(d->z, p->row[v], p->beta[v], d->weights);
    }
}

fl_status fl_solve_by_coordinates(fl_context *ctx, fl_block z, const fl_svm_problem *p,
                                  double *weights, bool *solved) {
    FL_POOL(pool, ctx);
    size_t n = p->count;
    descent d = {.z = z,
                 .p = p,
                 .weights = weights,
                 .squares = FL_NEW(&pool, double, n),
                 .active = FL_NEW(&pool, uint32_t, n),
                 .turn = FL_NEW(&pool, uint32_t, n)};
    double *row = FL_NEW(&pool, double, z.cols), worst = 0;
    FL_TRY(fl_check(ctx));
    g_autoptr(GRand) random = fl_random_stream(ctx, 2);
    start(&d, row);
    *solved = false;
    for (size_t visits = 0; visits < n * z.cols / 3 && !*solved; visits += d.active_count + 16) {
        FL_TRY(fl_check(ctx));
        if (worst <= FL_SVM_TOLERANCE) /* the active ones are settled: look at all again */
            for (d.active_count = 0; d.active_count < n; d.active_count++)
                d.active[d.active_count] = (uint32_t)d.active_count;
        bool complete = d.active_count == n;
        worst = sweep(&d, random, visits == 0 ? INFINITY : fmax(worst, 0.02));
        *solved = complete && worst <= FL_SVM_TOLERANCE;
    }
    return FL_OK;
}
