/* Mehrotra's predictor-corrector interior-point method, for K = Z Z'. With w = Z'beta, the offset
 * b, the room s and u below and above each variable, and their prices l and m, it follows
 *
 *     z.w + b - target = l - m,      s l = u m = barrier,
 *
 * as the barrier falls to 0. Eliminating all but w and b leaves d + 1 equations a step. The count
 * of steps hardly depends on C. */
#include <math.h>
#include <string.h>

#include "learn/problem.h"
#include "linalg/factor.h"

enum { BELOW, ABOVE, SIDES, MOST_STEPS = 200 };
static const double SIGN[SIDES] = {1, -1}; /* how each room changes with beta */

typedef struct {
    double room[SIDES], price[SIDES];
    double ease;     /* 1 / (l / s + m / u) */
    double residual; /* target - z.w - b */
    double pull;     /* the residual plus the barrier's terms */
    double aim[SIDES];
    double beta_change, price_change[SIDES];
} variable;

typedef struct {
    fl_context *ctx;
    fl_block z;
    const fl_svm_problem *p;
    variable *at;
    double *solution, *change; /* w, then b */
    double *by_row;
    fl_matrix system;
} method;

static double beta_of(const method *m, size_t v) {
    const double *room = m->at[v].room;
    return room[BELOW] < room[ABOVE] ? m->p->lower[v] + room[BELOW] : m->p->upper[v] - room[ABOVE];
}

static void clear_rows(const method *m) {
    memset(m->by_row, 0, m->z.rows * sizeof *m->by_row);
}

/* out = [Z 1]' by_row */
static fl_status gather(const method *m, double *out) {
    fl_matrix rows = fl_matrix_over(m->by_row, 1, m->z.rows),
              sums = fl_matrix_over(out, 1, m->z.cols);
    out[m->z.cols] = 0;
    for (size_t i = 0; i < m->z.rows; i++)
        out[m->z.cols] += m->by_row[i];
    return fl_product(m->ctx, &rows, m->z, &sums);
}

/* by_row = [Z 1] weights */
static fl_status spread(const method *m, const double *weights) {
    fl_matrix rows = fl_matrix_over(m->by_row, 1, m->z.rows),
              w = fl_matrix_over(weights, 1, m->z.cols);
    FL_TRY(fl_product(m->ctx, &w, fl_turned(m->z), &rows));
    for (size_t i = 0; i < m->z.rows; i++)
        m->by_row[i] += weights[m->z.cols];
    return FL_OK;
}

/* Factors I + [Z 1]' ease [Z 1], with no 1 on the offset's diagonal. */
static fl_status factor_system(const method *m, bool *definite) {
    size_t d = m->z.cols;
    clear_rows(m);
    for (size_t v = 0; v < m->p->count; v++) {
        variable *x = &m->at[v];
        x->ease = 1 / (x->price[BELOW] / x->room[BELOW] + x->price[ABOVE] / x->room[ABOVE]);
        m->by_row[m->p->row[v]] += x->ease;
    }
    FL_TRY(fl_cross_product(m->ctx, m->z, m->by_row, &m->system));
    FL_TRY(gather(m, fl_row(&m->system, d)));
    for (size_t j = 0; j <= d; j++)
        fl_row(&m->system, j)[j] += (j < d) + 1e-14 * fl_row(&m->system, j)[j];
    return fl_cholesky(m->ctx, fl_block_of(&m->system), definite);
}

/* Newton's direction towards room x price = aim. Gives the longest step that stays inside. */
static fl_status find_direction(const method *m, double *longest) {
    size_t d = m->z.cols;
    clear_rows(m);
    for (size_t v = 0; v < m->p->count; v++) {
        variable *x = &m->at[v];
        x->pull = x->residual + x->aim[BELOW] / x->room[BELOW] - x->aim[ABOVE] / x->room[ABOVE];
        m->by_row[m->p->row[v]] += beta_of(m, v) + x->ease * x->pull;
    }
    FL_TRY(gather(m, m->change));
    for (size_t j = 0; j < d; j++)
        m->change[j] -= m->solution[j];
    fl_matrix side = fl_matrix_over(m->change, 1, d + 1);
    fl_cholesky_solve(fl_block_of(&m->system), fl_block_of(&side));
    FL_TRY(spread(m, m->change));
    double shrinkage = 1e-3;
    for (size_t v = 0; v < m->p->count; v++) {
        variable *x = &m->at[v];
        x->beta_change = x->ease * (x->pull - m->by_row[m->p->row[v]]);
        for (int s = 0; s < SIDES; s++) {
            double room_rate = SIGN[s] * x->beta_change / x->room[s];
            x->price_change[s] = x->aim[s] / x->room[s] - x->price[s] * (1 + room_rate);
            shrinkage = MAX(shrinkage, MAX(-room_rate, -x->price_change[s] / x->price[s]));
        }
    }
    *longest = 1 / shrinkage;
    return FL_OK;
}

/* The sum of room x price after a step of this length. */
static double slackness(const method *m, double step) {
    double sum = 0;
    for (const variable *x = m->at; x < m->at + m->p->count; x++)
        for (int s = 0; s < SIDES; s++)
            sum += (x->room[s] + step * SIGN[s] * x->beta_change) *
                   (x->price[s] + step * x->price_change[s]);
    return sum;
}

static fl_status take_step(const method *m) {
    double step = 0, now = slackness(m, 0);
    FL_TRY(find_direction(m, &step));
    double barrier =
        pow(slackness(m, fmin(step, 1)) / now, 3) * now / (double)(SIDES * m->p->count);
    for (variable *x = m->at; x < m->at + m->p->count; x++)
        for (int s = 0; s < SIDES; s++)
            x->aim[s] = barrier - SIGN[s] * x->beta_change * x->price_change[s];
    FL_TRY(find_direction(m, &step));
    step = fmin(0.99 * step, 1);
    for (variable *x = m->at; x < m->at + m->p->count; x++)
        for (int s = 0; s < SIDES; s++) {
            x->room[s] += step * SIGN[s] * x->beta_change;
            x->price[s] += step * x->price_change[s];
            x->aim[s] = 0;
        }
    for (size_t j = 0; j <= m->z.cols; j++)
        m->solution[j] += step * m->change[j];
    return FL_OK;
}

/* Updates the residuals, and gives the primal and dual objectives. */
static fl_status assess(const method *m, double *primal, double *dual) {
    const fl_svm_problem *p = m->p;
    size_t d = m->z.cols;
    FL_TRY(spread(m, m->solution));
    *primal = fl_dot(m->solution, m->solution, d) / 2;
    for (size_t v = 0; v < p->count; v++) {
        double residual = m->at[v].residual = p->target[v] - m->by_row[p->row[v]];
        *primal += residual * (residual > 0 ? p->upper[v] : p->lower[v]);
    }
    clear_rows(m);
    *dual = 0;
    for (size_t v = 0; v < p->count; v++) {
        m->by_row[p->row[v]] += beta_of(m, v);
        *dual += beta_of(m, v) * (p->target[v] - m->solution[d]);
    }
    FL_TRY(gather(m, m->change));
    *dual -= fl_dot(m->change, m->change, d) / 2;
    return FL_OK;
}

static void start(const method *m) {
    const fl_svm_problem *p = m->p;
    double centre = 0, spread = 1e-3;
    for (size_t v = 0; v < p->count; v++)
        centre += p->target[v] / (double)p->count;
    for (size_t v = 0; v < p->count; v++)
        spread += fabs(p->target[v] - centre) / (double)p->count;
    m->solution[m->z.cols] = centre;
    for (size_t v = 0; v < p->count; v++) {
        double half = (p->upper[v] - p->lower[v]) / 2, residual = p->target[v] - centre;
        m->at[v] = (variable){.room = {half, half},
                              .price = {spread + fmax(-residual, 0), spread + fmax(residual, 0)}};
    }
}

fl_status fl_solve_by_interior_point(fl_context *ctx, fl_block z, const fl_svm_problem *p,
                                     double *weights) {
    FL_POOL(pool, ctx);
    size_t d = z.cols;
    method m = {ctx,
                z,
                p,
                FL_NEW(&pool, variable, p->count),
                FL_NEW(&pool, double, d + 1),
                FL_NEW(&pool, double, d + 1),
                FL_NEW(&pool, double, z.rows),
                fl_scratch(&pool, d + 1, d + 1)};
    FL_TRY(fl_check(ctx));
    start(&m);
    double best = INFINITY, primal = 0, dual = 0;
    bool definite = true;
    for (int step = 0; step < MOST_STEPS && definite; step++) {
        FL_TRY(assess(&m, &primal, &dual));
        if (primal < best) { /* rounding may spoil the last steps */
            best = primal;
            memcpy(weights, m.solution, d * sizeof *weights);
        }
        double slack = slackness(&m, 0);
        if (!(slack > 1e-14 * best) || fmax(slack, fabs(primal - dual)) <= 1e-9 * best)
            break;
        FL_TRY(factor_system(&m, &definite));
        if (definite)
            FL_TRY(take_step(&m));
    }
    return FL_OK;
}
