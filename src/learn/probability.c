#include "learn/probability.h"

#include <math.h>

#include "linalg/factor.h"

typedef struct {
    const double *scores;
    size_t count, negatives;
    double target[2]; /* softened 0 and 1 */
} sample;

static double logistic(double x) {
    return 1 / (1 + exp(-x));
}

static double cross_entropy(const sample *s, double slope, double intercept) {
    double sum = 0;
    for (size_t i = 0; i < s->count; i++) {
        double x = slope * s->scores[i] + intercept;
        sum += fmax(x, 0) + log1p(exp(-fabs(x))) - s->target[i >= s->negatives] * x;
    }
    return sum;
}

/* Returns false once there is nothing more to gain. */
static bool newton_step(const sample *s, double sigmoid[2]) {
    double slope = 0, level = 0, aa = 1e-300, ab = 0, bb = 0;
    for (size_t i = 0; i < s->count; i++) {
        double x = s->scores[i], p = logistic(sigmoid[0] * x + sigmoid[1]),
               error = p - s->target[i >= s->negatives];
        slope += error * x;
        level += error;
        aa += p * (1 - p) * x * x;
        ab += p * (1 - p) * x;
        bb += p * (1 - p);
    }
    double determinant = aa * bb * (1 + 1e-12) - ab * ab,
           before = cross_entropy(s, sigmoid[0], sigmoid[1]);
    double change[2] = {(ab * level - bb * slope) / determinant,
                        (ab * slope - aa * level) / determinant};
    for (int halving = 0; halving < 30; halving++) {
        double step = ldexp(1, -halving);
        if (cross_entropy(s, sigmoid[0] + step * change[0], sigmoid[1] + step * change[1]) <
            before * (1 - 1e-12)) {
            sigmoid[0] += step * change[0];
            sigmoid[1] += step * change[1];
            return true;
        }
    }
    return false;
}

void fl_fit_sigmoid(const double *scores, size_t count, size_t negatives, double sigmoid[2]) {
    double low = (double)negatives, high = (double)(count - negatives);
    sample s = {scores, count, negatives, {1 / (low + 2), (high + 1) / (high + 2)}};
    double base_rate = (low * s.target[0] + high * s.target[1]) / (double)count,
           flat = log(base_rate / (1 - base_rate));
    sigmoid[0] = 0;
    sigmoid[1] = flat;
    for (int step = 0; step < 100 && newton_step(&s, sigmoid); step++)
        ;
    if (sigmoid[0] < 0) {
        sigmoid[0] = 0;
        sigmoid[1] = flat;
    }
}

static fl_status check_pairs(fl_context *ctx, size_t pairs, size_t classes) {
    if (classes == 0 || pairs != classes * (classes - 1) / 2)
        return fl_fail(ctx, FL_INVALID, "the model's arrays do not fit together");
    return FL_OK;
}

fl_status fl_count_votes(fl_context *ctx, const fl_matrix *decisions, size_t classes,
                         fl_matrix *votes) {
    FL_TRY(check_pairs(ctx, decisions->cols, classes));
    FL_TRY(fl_matrix_new(ctx, decisions->rows, classes, votes));
    for (size_t i = 0; i < decisions->rows; i++) {
        const double *decision = fl_row(decisions, i);
        for (size_t b = 1; b < classes; b++)
            for (size_t a = 0; a < b; a++)
                fl_row(votes, i)[*decision++ > 0 ? b : a]++;
    }
    return FL_OK;
}

/* Q, whose p'Q p = sum_{a<b} (r_ba p_a - r_ab p_b)^2, r_ab being the chance of a given a or b. */
static void fill_disagreement(const double *decision, const fl_matrix *sigmoids,
                              const fl_matrix *q) {
    for (size_t b = 0, k = 0; b < q->rows; b++) {
        fl_row(q, b)[b] = 0;
        for (size_t a = 0; a < b; a++, k++) {
            double later = logistic(fl_row(sigmoids, k)[0] * decision[k] + fl_row(sigmoids, k)[1]);
            later = CLAMP(later, 1e-7, 1 - 1e-7);
            fl_row(q, a)[a] += later * later;
            fl_row(q, b)[b] += (1 - later) * (1 - later);
            fl_row(q, a)[b] = fl_row(q, b)[a] = -later * (1 - later);
        }
    }
}

/* Minimises p'Q p with sum p = 1, by solving the definite system (Q + 11') p = 1 and rescaling. */
static void solve_coupling(const fl_matrix *q, double *p) {
    size_t k = q->rows;
    double total = 0;
    for (size_t a = 0; a < k; a++) {
        p[a] = 1;
        for (size_t b = 0; b < k; b++)
            fl_row(q, a)[b] += 1;
    }
    fl_matrix side = fl_matrix_over(p, 1, k);
    fl_context quiet = {0};
    bool definite = false;
    fl_cholesky(&quiet, fl_block_of(q), &definite);
    fl_cholesky_solve(fl_block_of(q), fl_block_of(&side));
    for (size_t a = 0; a < k; a++)
        total += p[a] = fmax(p[a], 0);
    for (size_t a = 0; a < k; a++)
        p[a] /= total;
}

fl_status fl_couple(fl_context *ctx, const fl_matrix *decisions, const fl_matrix *sigmoids,
                    size_t classes, fl_matrix *out) {
    FL_TRY(check_pairs(ctx, decisions->cols, classes));
    FL_TRY(check_pairs(ctx, sigmoids->cols == 2 ? sigmoids->rows : SIZE_MAX, classes));
    FL_TRY(fl_matrix_new(ctx, decisions->rows, classes, out));
    FL_POOL(pool, ctx);
    fl_matrix q = fl_scratch(&pool, classes, classes);
    for (size_t i = 0; i < decisions->rows && fl_proceed(ctx, i, decisions->rows); i++) {
        fill_disagreement(fl_row(decisions, i), sigmoids, &q);
        solve_coupling(&q, fl_row(out, i));
    }
    return fl_check(ctx);
}

fl_status fl_winners(fl_context *ctx, const fl_matrix *votes, fl_matrix *out) {
    FL_TRY(fl_matrix_new(ctx, votes->rows, 1, out));
    for (size_t i = 0; i < votes->rows; i++) {
        size_t best = 0;
        for (size_t c = 1; c < votes->cols; c++)
            if (fl_row(votes, i)[c] > fl_row(votes, i)[best])
                best = c;
        out->data[i] = (double)best + 1;
    }
    return FL_OK;
}
