#include "base/sort.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* An integer that sorts as the value does once it is rounded to single precision. */
static uint32_t coarse_key(double value) {
    float rounded = (float)value + 0.0F; /* -0 and 0 are equal */
    uint32_t bits = 0;
    memcpy(&bits, &rounded, sizeof bits);
    return isnan(value) ? UINT32_MAX : bits ^ (-(bits >> 31) | 0x80000000U);
}

static int by_value_then_row(const void *left, const void *right, void *values) {
    uint32_t i = *(const uint32_t *)left, j = *(const uint32_t *)right;
    double a = ((const double *)values)[i], b = ((const double *)values)[j];
    return a < b ? -1 : a > b ? 1 : (i > j) - (i < j);
}

/* Four passes of a radix sort; `order` and `spare` swap roles, so the result ends in `order`. */
static void radix_sort(const uint32_t *key, size_t n, uint32_t *order, uint32_t *spare) {
    uint32_t place[4][256] = {0}, total[4] = {0};
    for (size_t i = 0; i < n; i++)
        for (int pass = 0; pass < 4; pass++)
            place[pass][(key[i] >> 8 * pass) & 255]++;
    for (int digit = 0; digit < 256; digit++)
        for (int pass = 0; pass < 4; pass++) {
            uint32_t count = place[pass][digit];
            place[pass][digit] = total[pass];
            total[pass] += count;
        }
    for (int pass = 0; pass < 4; pass++) {
        const uint32_t *from = pass % 2 ? spare : order;
        uint32_t *to = pass % 2 ? order : spare;
        for (size_t i = 0; i < n; i++)
            to[place[pass][(key[from[i]] >> 8 * pass) & 255]++] = from[i];
    }
}

void fl_argsort(const double *values, size_t n, uint32_t *order, uint32_t *scratch) {
    uint32_t *key = scratch;
    bool ascending = true;
    for (size_t i = 0; i < n; i++) {
        key[i] = coarse_key(values[i]);
        order[i] = (uint32_t)i;
        ascending &= i == 0 || key[i - 1] <= key[i];
    }
    if (!ascending)
        radix_sort(key, n, order, scratch + n);
    for (size_t start = 0, end = 0; start < n; start = end) { /* values that rounding merged */
        bool sorted = true;
        for (end = start + 1; end < n && key[order[end]] == key[order[start]]; end++)
            sorted &= !(values[order[end]] < values[order[end - 1]]);
        if (!sorted)
            qsort_r(order + start, end - start, sizeof *order, by_value_then_row, (void *)values);
    }
}

uint32_t *fl_order(fl_pool *pool, const double *values, size_t n) {
    FL_POOL(brief, pool->ctx);
    uint32_t *order = FL_NEW(pool, uint32_t, n), *scratch = FL_NEW(&brief, uint32_t, 2 * n);
    if (!order || !scratch)
        return NULL;
    fl_argsort(values, n, order, scratch);
    return order;
}

fl_status fl_sorted_positions(fl_context *ctx, const double *values, size_t n, fl_matrix *out) {
    FL_POOL(pool, ctx);
    const uint32_t *order = fl_order(&pool, values, n);
    FL_TRY(fl_check(ctx));
    FL_TRY(fl_matrix_new(ctx, n, 1, out));
    for (size_t i = 0; i < n; i++)
        out->data[i] = order[i] + 1.0;
    return FL_OK;
}

double *fl_ranks(fl_pool *pool, const double *values, size_t n) {
    const uint32_t *order = fl_order(pool, values, n);
    double *ranks = FL_NEW(pool, double, n);
    if (!order || !ranks)
        return NULL;
    for (size_t start = 0, end = 0; start < n; start = end) {
        end = fl_tie_end(values, order, start, n);
        for (size_t i = start; i < end; i++)
            ranks[order[i]] = (double)(start + 1 + end) / 2;
    }
    return ranks;
}

size_t fl_count_present(const double *values, const uint32_t *order, size_t n) {
    while (n > 0 && isnan(values[order[n - 1]]))
        n--;
    return n;
}

double fl_quantile(const double *values, const uint32_t *order, size_t n, double share) {
    n = fl_count_present(values, order, n);
    if (n == 0)
        return NAN;
    double place = share * (double)(n - 1);
    double below = values[order[(size_t)place]], above = values[order[(size_t)ceil(place)]];
    return below == above ? below : below + (above - below) * (place - floor(place));
}

size_t fl_count_distinct(const double *values, const uint32_t *order, size_t n) {
    size_t count = 0;
    for (size_t start = 0; start < n; start = fl_tie_end(values, order, start, n))
        count++;
    return count;
}

fl_status fl_distinct(fl_context *ctx, const double *values, size_t n, fl_matrix *out) {
    FL_POOL(pool, ctx);
    const uint32_t *order = fl_order(&pool, values, n);
    FL_TRY(fl_check(ctx));
    n = fl_count_present(values, order, n);
    FL_TRY(fl_matrix_new(ctx, fl_count_distinct(values, order, n), 1, out));
    for (size_t start = 0, k = 0; start < n; start = fl_tie_end(values, order, start, n))
        out->data[k++] = values[order[start]];
    return FL_OK;
}

/* How many of the ascending values are below x or, if `inclusive`, at it. */
static size_t count_below(const double *sorted, size_t n, double x, bool inclusive) {
    size_t low = 0;
    while (low < n) {
        size_t middle = (low + n) / 2;
        if (inclusive ? sorted[middle] <= x : sorted[middle] < x)
            low = middle + 1;
        else
            n = middle;
    }
    return low;
}

fl_status fl_locate(fl_context *ctx, const double *values, size_t n, const double *edges,
                    size_t edge_count, fl_matrix *out) {
    FL_TRY(fl_matrix_new(ctx, n, 1, out));
    for (size_t i = 0; i < n; i++)
        out->data[i] =
            isnan(values[i]) ? NAN : (double)count_below(edges, edge_count, values[i], true);
    return FL_OK;
}

fl_status fl_match(fl_context *ctx, const double *values, size_t n, const double *among,
                   size_t among_count, fl_matrix *out) {
    FL_POOL(pool, ctx);
    const uint32_t *order = fl_order(&pool, among, among_count);
    double *sorted = FL_NEW(&pool, double, among_count);
    FL_TRY(fl_check(ctx));
    FL_TRY(fl_matrix_new(ctx, n, 1, out));
    for (size_t k = 0; k < among_count; k++)
        sorted[k] = among[order[k]];
    for (size_t i = 0; i < n; i++) {
        size_t k = count_below(sorted, among_count, values[i], false);
        out->data[i] = k < among_count && sorted[k] == values[i] ? order[k] + 1.0 : NAN;
    }
    return FL_OK;
}

fl_status fl_each_sorted_column(fl_context *ctx, const fl_matrix *matrix,
                                void (*visit)(void *job, const fl_sorted_column *column),
                                void *job) {
    size_t n = matrix->rows, band = MIN(MAX(matrix->cols / 4, 1), 16); /* whole cache lines */
#pragma omp parallel if (fl_worth_threads(n * matrix->cols))
    {
        FL_POOL(pool, ctx);
        double *values = FL_NEW(&pool, double, band *n);
        uint32_t *order = FL_NEW(&pool, uint32_t, n), *scratch = FL_NEW(&pool, uint32_t, 3 * n);
#pragma omp for schedule(dynamic)
        for (size_t first = 0; first < matrix->cols; first += band) {
            size_t count =
                fl_proceed(ctx, first, matrix->cols) ? MIN(band, matrix->cols - first) : 0;
            for (size_t i = 0; i < n && count > 0; i++)
                for (size_t j = 0; j < count; j++)
                    values[j * n + i] = fl_row(matrix, i)[first + j];
            for (size_t j = 0; j < count; j++) {
                fl_argsort(values + j * n, n, order, scratch);
                visit(job, &(fl_sorted_column){first + j, n, values + j * n, order, scratch});
            }
        }
    }
    return fl_check(ctx);
}

/* Each place in the output holds the wanted share until it is overwritten. */
static void note_quantile(void *output, const fl_sorted_column *column) {
    double *place = (double *)output + column->number;
    *place = fl_quantile(column->values, column->order, column->rows, *place);
}

fl_status fl_column_quantiles(fl_context *ctx, const fl_matrix *matrix, double share,
                              fl_matrix *out) {
    if (!(share >= 0 && share <= 1))
        return fl_fail(ctx, FL_INVALID, "a quantile's share lies between 0 and 1, not at %g",
                       share);
    FL_TRY(fl_matrix_new(ctx, 1, matrix->cols, out));
    for (size_t j = 0; j < matrix->cols; j++)
        out->data[j] = share;
    return fl_each_sorted_column(ctx, matrix, note_quantile, out->data);
}
