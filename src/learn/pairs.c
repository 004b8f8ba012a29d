/* Sequential minimal optimisation on working sets.
 *
 * A round takes the variables that violate optimality most, and moves pairs of them, chosen by
 * LIBSVM's second-order rule (Fan, Chen and Lin 2005), on a piece of the kernel small enough for
 * the cache. Only then does it update every row's value, once for each variable that moved. */
#include <string.h>

#include "base/simd.h"
#include "base/sort.h"
#include "learn/problem.h"

enum { SET = 256, PLACE_BITS = SET - 1 };

typedef struct {
    size_t size, padded;
    uint32_t variable[SET], row[SET];
    double beta[SET], lower[SET], upper[SET];
    _Alignas(64) float slope[SET], diagonal[SET];
    _Alignas(64) int32_t can_rise[SET], can_fall[SET]; /* masks */
    bool loaded[SET];
    _Alignas(64) float kernel[SET][SET];
} working_set;

typedef struct {
    fl_block kernel;
    const fl_svm_problem *p;
    double *values;
    double *slope; /* target - value: raising a variable with a greater slope pays more */
    uint32_t *order, *scratch;
    bool *chosen;
    working_set *set;
} solver;

/* An integer that sorts as `value` does, with `place` in its lowest bits. A maximum of these is one
 * vector instruction, and says where the greatest value is. */
static FL_INLINE int32_t tagged(float value, int32_t place) {
    union {
        float value;
        int32_t bits;
    } cast = {value};
    return ((cast.bits ^ ((cast.bits >> 31) & INT32_MAX)) & ~PLACE_BITS) | place;
}

static FL_INLINE const float *kernel_row(fl_block kernel, working_set *w, size_t k) {
    if (!w->loaded[k])
        for (size_t j = 0; j < w->size; j++)
            w->kernel[k][j] = (float)fl_block_at(kernel, w->row[k], w->row[j]);
    w->loaded[k] = true;
    return w->kernel[k];
}

static FL_INLINE void set_variable(working_set *w, size_t k, double beta) {
    w->beta[k] = beta;
    w->can_rise[k] = -(beta < w->upper[k]);
    w->can_fall[k] = -(beta > w->lower[k]);
}

/* Lowers the slopes by step x (a - b), and returns the steepest variable that can rise, or -1. */
static FL_INLINE int update_slopes(working_set *w, float step, const float *a, const float *b) {
    int32_t best = INT32_MIN;
#pragma omp simd reduction(max : best)
    for (int k = 0; k < (int)w->padded; k++) {
        float slope = w->slope[k] - step * (a[k] - b[k]);
        int32_t key = (tagged(slope, k) & w->can_rise[k]) | (INT32_MIN & ~w->can_rise[k]);
        w->slope[k] = slope;
        best = MAX(best, key);
    }
    return best == INT32_MIN ? -1 : best & PLACE_BITS;
}

static FL_INLINE float curvature(const working_set *w, int i, int j, float between) {
    float value = w->diagonal[i] + w->diagonal[j] - 2 * between;
    return value > 1e-12F ? value : 1e-12F;
}

/* The variable whose fall, as i rises, gains most; -1 if none is `tolerance` below i. */
static FL_INLINE int best_partner(const working_set *w, int i, const float *row, float tolerance) {
    int32_t best = 0, violated = 0;
#pragma omp simd reduction(max : best) reduction(| : violated)
    for (int k = 0; k < (int)w->padded; k++) {
        float gap = w->slope[i] - w->slope[k];
        int32_t key = tagged(gap * fabsf(gap) / curvature(w, i, k, row[k]), k) & w->can_fall[k];
        violated |= -(gap > tolerance) & w->can_fall[k];
        best = MAX(best, key);
    }
    return violated ? best & PLACE_BITS : -1;
}

FL_VECTORISED static void optimise_set(fl_block kernel, working_set *w, float tolerance) {
    int i = update_slopes(w, 0, w->diagonal, w->diagonal);
    for (int move = 0; move < 16 * SET && i >= 0; move++) {
        const float *row = kernel_row(kernel, w, (size_t)i);
        int j = best_partner(w, i, row, tolerance);
        if (j < 0)
            return;
        double headroom = w->upper[i] - w->beta[i], legroom = w->beta[j] - w->lower[j];
        double step = (w->slope[i] - w->slope[j]) / curvature(w, i, j, row[j]);
        step = MIN(step, MIN(headroom, legroom));
        set_variable(w, (size_t)i, step == headroom ? w->upper[i] : w->beta[i] + step);
        set_variable(w, (size_t)j, step == legroom ? w->lower[j] : w->beta[j] - step);
        i = update_slopes(w, (float)step, row, kernel_row(kernel, w, (size_t)j));
    }
}

/* Marks up to `quota` more variables from the steep end that can rise (direction 1), or from the
 * other that can fall. Returns the slope of the first that can. */
static double mark_violators(const solver *s, int direction, size_t quota) {
    const fl_svm_problem *p = s->p;
    double extreme = NAN;
    for (size_t k = 0; k < p->count && quota > 0; k++) {
        size_t v = s->order[direction > 0 ? p->count - 1 - k : k];
        if (direction > 0 ? p->beta[v] >= p->upper[v] : p->beta[v] <= p->lower[v])
            continue;
        extreme = isnan(extreme) ? s->slope[v] : extreme;
        quota -= !s->chosen[v];
        s->chosen[v] = true;
    }
    return extreme;
}

/* Some of the last set's free variables stay, or successive sets would undo each other's work. */
static size_t mark_stayers(const solver *s, size_t round) {
    const working_set *w = s->set;
    size_t count = 0;
    for (size_t n = 0; n < w->size && count < SET / 4; n++) {
        size_t k = (n + round * 97) % w->size;
        s->chosen[w->variable[k]] = w->can_rise[k] && w->can_fall[k];
        count += s->chosen[w->variable[k]];
    }
    return count;
}

/* Slopes are stored relative to `centre`, so that single precision resolves the gap. */
static void load_set(const solver *s, double centre) {
    const fl_svm_problem *p = s->p;
    working_set *w = s->set;
    memset(w, 0, offsetof(working_set, kernel));
    for (size_t v = 0; v < p->count; v++)
        if (s->chosen[v]) {
            size_t k = w->size++;
            s->chosen[v] = false;
            w->variable[k] = (uint32_t)v;
            w->row[k] = p->row[v];
            w->lower[k] = p->lower[v];
            w->upper[k] = p->upper[v];
            w->slope[k] = (float)(s->slope[v] - centre);
            w->diagonal[k] = (float)fl_block_at(s->kernel, p->row[v], p->row[v]);
            set_variable(w, k, p->beta[v]);
        }
    w->padded = (w->size + 15) / 16 * 16;
}

static void store_set(const solver *s) {
    const working_set *w = s->set;
    uint32_t rows[SET];
    double changes[SET];
    size_t moved = 0;
    for (size_t k = 0; k < w->size; k++) {
        double *beta = &s->p->beta[w->variable[k]];
        rows[moved] = w->row[k];
        changes[moved] = w->beta[k] - *beta;
        moved += w->beta[k] != *beta;
        *beta = w->beta[k];
    }
    fl_block_add_rows(s->kernel, rows, changes, moved, s->values);
}

fl_status fl_solve_by_pairs(fl_context *ctx, fl_block kernel, const fl_svm_problem *p,
                            double *values, bool *solved) {
    FL_POOL(pool, ctx);
    size_t n = p->count;
    solver s = {kernel,
                p,
                values,
                FL_NEW(&pool, double, n),
                FL_NEW(&pool, uint32_t, n),
                FL_NEW(&pool, uint32_t, 2 * n),
                FL_NEW(&pool, bool, n),
                FL_NEW(&pool, working_set, 1)};
    *solved = false;
    for (size_t round = 0; round < 100 + n * n / 4000; round++) {
        FL_TRY(fl_check(ctx));
        for (size_t v = 0; v < n; v++)
            s.slope[v] = p->target[v] - values[p->row[v]];
        fl_argsort(s.slope, n, s.order, s.scratch);
        if (!isfinite(s.slope[s.order[0]] + s.slope[s.order[n - 1]]))
            break;
        size_t quota = (SET - mark_stayers(&s, round)) / 2;
        double high = mark_violators(&s, 1, quota), low = mark_violators(&s, -1, quota);
        *solved = !(high - low > FL_SVM_TOLERANCE);
        if (*solved)
            break;
        load_set(&s, (high + low) / 2);
        optimise_set(kernel, s.set, (float)fmax(0.1 * (high - low), 0.5 * FL_SVM_TOLERANCE));
        store_set(&s);
    }
    return FL_OK;
}
