#include "base/arithmetic.h"

#include "base/simd.h"

static FL_INLINE double operate(fl_operator operation, double a, double b) {
    switch (operation) {
    case FL_ADD:
        return a + b;
    case FL_SUBTRACT:
        return a - b;
    case FL_MULTIPLY:
        return a * b;
    case FL_DIVIDE:
        return a / b;
    case FL_POWER:
        return b == 2 ? a * a : pow(a, b);
    case FL_MAXIMUM:
        return b > a ? b : a;
    case FL_MINIMUM:
        return b < a ? b : a;
    case FL_EQUAL:
        return a == b;
    case FL_LESS:
        return a < b;
    case FL_AT_MOST:
        return a <= b;
    default:
        return isnan(a) ? b : a;
    }
}

static bool stretches(size_t a, size_t b) {
    return a == b || a == 1 || b == 1;
}

static FL_INLINE void combine_as(fl_operator operation, const double *a, const double *b,
                                 size_t count, double *out) {
#pragma omp simd
    for (size_t j = 0; j < count; j++)
        out[j] = operate(operation, a[j], b[j]);
}

/* Filling has a loop of its own, as fl.impute runs it on whole tables. */
FL_VECTORISED static void combine_row(fl_operator operation, const double *a, size_t a_step,
                                      const double *b, size_t b_step, size_t count, double *out) {
    if (operation == FL_FILL && a_step && b_step)
        combine_as(FL_FILL, a, b, count, out);
    else
        for (size_t j = 0; j < count; j++)
            out[j] = operate(operation, a[j * a_step], b[j * b_step]);
}

fl_status fl_combine(fl_context *ctx, fl_operator operation, const fl_matrix *left,
                     const fl_matrix *right, fl_matrix *out) {
    if (!stretches(left->rows, right->rows) || !stretches(left->cols, right->cols))
        return fl_fail(ctx, FL_INVALID, "a %zu by %zu matrix does not match a %zu by %zu one",
                       left->rows, left->cols, right->rows, right->cols);
    size_t rows = left->rows == 1 ? right->rows : left->rows;
    size_t cols = left->cols == 1 ? right->cols : left->cols;
    size_t left_step = left->cols > 1, right_step = right->cols > 1;
    FL_TRY(fl_matrix_to_fill(ctx, rows, cols, out));
#pragma omp parallel for if (fl_worth_threads(rows * cols))
    for (size_t i = 0; i < rows; i++) {
        const double *a = fl_row(left, left->rows > 1 ? i : 0);
        const double *b = fl_row(right, right->rows > 1 ? i : 0);
        combine_row(operation, a, left_step, b, right_step, cols, fl_row(out, i));
    }
    return FL_OK;
}

static FL_INLINE double evaluate(fl_function function, double x) {
    switch (function) {
    case FL_ABS:
        return fabs(x);
    case FL_SQRT:
        return sqrt(x);
    case FL_SIGNED_SQRT:
        return copysign(sqrt(fabs(x)), x);
    case FL_EXP:
        return exp(x);
    case FL_LOG:
        return log(x);
    case FL_COS:
        return cos(x);
    case FL_ROUND:
        return round(x);
    default:
        return !isnan(x);
    }
}

/* Square roots have a loop of their own, as fl.sqrt runs it on whole tables. */
FL_VECTORISED static void map_row(fl_function function, const double *from, size_t count,
                                  double *to) {
    if (function == FL_SIGNED_SQRT) {
#pragma omp simd
        for (size_t j = 0; j < count; j++)
            to[j] = evaluate(FL_SIGNED_SQRT, from[j]);
    } else {
        for (size_t j = 0; j < count; j++)
            to[j] = evaluate(function, from[j]);
    }
}

fl_status fl_map(fl_context *ctx, fl_function function, const fl_matrix *matrix, fl_matrix *out) {
    FL_TRY(fl_matrix_to_fill(ctx, matrix->rows, matrix->cols, out));
#pragma omp parallel for if (fl_worth_threads(out->rows * out->cols))
    for (size_t i = 0; i < out->rows; i++)
        map_row(function, fl_row(matrix, i), out->cols, fl_row(out, i));
    return FL_OK;
}

enum { BAND = 512, RUN = 32 }; /* the columns, and the rows, that are summarised together */

enum { AT_ONCE = 4 };

typedef struct {
    double count[BAND], sum[BAND], squares[BAND], least[BAND], greatest[BAND];
} moments;

/* Rows are taken a few at a time, so that the totals are read and written less often. */
static FL_INLINE void add_values(const double *const *x, int rows, size_t cols, double *count,
                                 double *sum, moments *m) {
#pragma omp simd
    for (size_t j = 0; j < cols; j++) {
        double seen = count[j], total = sum[j], least = m->least[j], greatest = m->greatest[j];
#pragma GCC unroll 4
        for (int i = 0; i < rows; i++) {
            double value = x[i][j];
            seen += isnan(value) ? 0.0 : 1.0;
            total += isnan(value) ? 0.0 : value;
            least = value < least ? value : least;
            greatest = value > greatest ? value : greatest;
        }
        count[j] = seen;
        sum[j] = total;
        m->least[j] = least;
        m->greatest[j] = greatest;
    }
}

/* Adds a run of rows: their own mean and squares first, while they are in the cache, and then
 * Chan's update. That is as accurate as two passes over the matrix, and reads it once. */
FL_VECTORISED static void add_rows(const double *const *run, size_t rows, size_t cols, moments *m) {
    double count[BAND], sum[BAND], mean[BAND], squares[BAND];
    for (size_t j = 0; j < cols; j++) /* clearing a whole band would swamp one column */
        count[j] = sum[j] = squares[j] = 0;
    size_t first = 0;
    for (; first + AT_ONCE <= rows; first += AT_ONCE)
        add_values(run + first, AT_ONCE, cols, count, sum, m);
    for (; first < rows; first++)
        add_values(run + first, 1, cols, count, sum, m);
#pragma omp simd
    for (size_t j = 0; j < cols; j++)
        mean[j] = sum[j] / MAX(count[j], 1);
    for (size_t i = 0; i < rows; i++) {
        const double *x = run[i];
#pragma omp simd
        for (size_t j = 0; j < cols; j++) {
            double away = x[j] - mean[j];
            squares[j] += isnan(away) ? 0.0 : away * away;
        }
    }
#pragma omp simd
    for (size_t j = 0; j < cols; j++) {
        double shift = mean[j] - m->sum[j] / MAX(m->count[j], 1), total = m->count[j] + count[j];
        m->squares[j] += squares[j] + shift * shift * (m->count[j] * count[j] / MAX(total, 1));
        m->sum[j] += sum[j];
        m->count[j] = total;
    }
}

static void summarise_band(const fl_matrix *band, const fl_matrix *summary) {
    moments m = {0};
    for (size_t j = 0; j < band->cols; j++) {
        m.least[j] = INFINITY;
        m.greatest[j] = -INFINITY;
    }
    for (size_t first = 0; first < band->rows; first += RUN) {
        const double *run[RUN]; /* found here: AVX-512 makes fl_row a slow masked load */
        size_t rows = MIN(RUN, band->rows - first);
        for (size_t i = 0; i < rows; i++)
            run[i] = fl_row(band, first + i);
        add_rows(run, rows, band->cols, &m);
    }
    for (size_t j = 0; j < band->cols; j++) {
        bool constant = m.least[j] == m.greatest[j]; /* exactly, whatever the rounding */
        fl_row(summary, FL_COUNT)[j] = m.count[j];
        fl_row(summary, FL_SUM)[j] = m.sum[j];
        fl_row(summary, FL_MEAN)[j] = constant ? m.least[j] : m.sum[j] / m.count[j];
        fl_row(summary, FL_DEVIATION)[j] = constant ? 0 : sqrt(m.squares[j] / m.count[j]);
        fl_row(summary, FL_LEAST)[j] = m.count[j] > 0 ? m.least[j] : NAN;
        fl_row(summary, FL_GREATEST)[j] = m.count[j] > 0 ? m.greatest[j] : NAN;
    }
}

fl_status fl_summarise(fl_context *ctx, const fl_matrix *matrix, fl_matrix *summary) {
    FL_TRY(fl_matrix_to_fill(ctx, FL_STATISTICS, matrix->cols, summary));
    size_t pairs = matrix->cols / (2 * (size_t)BAND) + 1; /* an even count of equal bands */
    size_t width = MAX(matrix->cols / (2 * pairs) + 1, FL_LANES);
#pragma omp parallel for if (fl_worth_threads(matrix->rows * matrix->cols))
    for (size_t first = 0; first < matrix->cols; first += width) {
        size_t count = MIN(width, matrix->cols - first);
        fl_matrix band = fl_column_range(matrix, first, count);
        fl_matrix place = fl_column_range(summary, first, count);
        summarise_band(&band, &place);
    }
    return FL_OK;
}

FL_VECTORISED static void standardise_row(const double *x, const double *mean, const double *factor,
                                          size_t count, double *out) {
#pragma omp simd
    for (size_t j = 0; j < count; j++)
        out[j] = (x[j] - mean[j]) * factor[j] + 0.0; /* adding 0 turns -0 into 0 */
}

fl_status fl_standardise(fl_context *ctx, const fl_matrix *matrix, const double *mean,
                         const double *deviation, fl_matrix *out) {
    FL_POOL(pool, ctx);
    double *factor = FL_NEW(&pool, double, matrix->cols);
    FL_TRY(fl_check(ctx));
    FL_TRY(fl_matrix_to_fill(ctx, matrix->rows, matrix->cols, out));
    for (size_t j = 0; j < matrix->cols; j++)
        factor[j] = deviation[j] > 0 ? 1 / deviation[j] : 0;
#pragma omp parallel for if (fl_worth_threads(out->rows * out->cols))
    for (size_t i = 0; i < out->rows; i++)
        standardise_row(fl_row(matrix, i), mean, factor, out->cols, fl_row(out, i));
    return FL_OK;
}

FL_VECTORISED static size_t count_usable(const double *x, size_t count, bool allow_missing) {
    size_t small = 0, large = 0;
#pragma omp simd reduction(+ : small, large)
    for (size_t j = 0; j < count; j++) {
        small += fabs(x[j]) <= FL_LARGEST_FEATURE;
        large += fabs(x[j]) > FL_LARGEST_FEATURE;
    }
    return allow_missing ? count - large : small;
}

bool fl_find_unusable(const fl_matrix *matrix, bool allow_missing, size_t *row, size_t *column) {
    size_t first = matrix->rows;
#pragma omp parallel for reduction(min : first) if (fl_worth_threads(matrix->rows * matrix->cols))
    for (size_t i = 0; i < matrix->rows; i++)
        if (i < first &&
            count_usable(fl_row(matrix, i), matrix->cols, allow_missing) < matrix->cols)
            first = i;
    if (first >= matrix->rows)
        return false;
    *row = first;
    for (*column = 0; count_usable(fl_row(matrix, first) + *column, 1, allow_missing); ++*column)
        ;
    return true;
}
