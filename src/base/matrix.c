#include "base/matrix.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static fl_status make(fl_context *ctx, size_t rows, size_t cols, bool zeroed, fl_matrix *out) {
    if (rows > FL_MOST_ROWS || cols > FL_MOST_ROWS)
        return fl_fail(ctx, FL_INVALID, "%zu by %zu is past the limit of %d rows or columns", rows,
                       cols, FL_MOST_ROWS);
    double *data = (zeroed ? fl_allocate : fl_allocate_unset)(ctx, rows * cols, sizeof *data);
    if (!data)
        return FL_NO_MEMORY;
    ctx->matrix_bytes += rows * cols * sizeof *data;
    *out = fl_matrix_over(data, rows, cols);
    return FL_OK;
}

fl_status fl_matrix_new(fl_context *ctx, size_t rows, size_t cols, fl_matrix *out) {
    return make(ctx, rows, cols, true, out);
}

fl_status fl_matrix_to_fill(fl_context *ctx, size_t rows, size_t cols, fl_matrix *out) {
    return make(ctx, rows, cols, false, out);
}

void fl_matrix_clear(fl_matrix *matrix) {
    free(matrix->data);
    *matrix = (fl_matrix){0};
}

fl_matrix fl_scratch(fl_pool *pool, size_t rows, size_t cols) {
    return fl_matrix_over(FL_NEW(pool, double, rows *cols), rows, cols);
}

fl_matrix fl_row_range(const fl_matrix *matrix, size_t first, size_t count) {
    fl_matrix view = *matrix;
    view.rows = count;
    if (view.index)
        view.index += first;
    else
        view.data += first * view.stride;
    return view;
}

fl_matrix fl_column_range(const fl_matrix *matrix, size_t first, size_t count) {
    fl_matrix view = *matrix;
    view.data += first;
    view.cols = count;
    return view;
}

fl_matrix fl_view_rows(fl_pool *pool, const fl_matrix *matrix, const uint32_t *rows, size_t count) {
    size_t *index = FL_NEW(pool, size_t, count);
    for (size_t i = 0; index && i < count; i++)
        index[i] = matrix->index ? matrix->index[rows[i]] : rows[i];
    return (fl_matrix){count, matrix->cols, matrix->stride, matrix->data, index};
}

void fl_matrix_assign(const fl_matrix *to, const fl_matrix *from) {
#pragma omp parallel for if (fl_worth_threads(from->rows * from->cols))
    for (size_t i = 0; i < from->rows; i++)
        memcpy(fl_row(to, i), fl_row(from, i), from->cols * sizeof(double));
}

fl_status fl_matrix_copy(fl_context *ctx, const fl_matrix *from, fl_matrix *out) {
    FL_TRY(fl_matrix_to_fill(ctx, from->rows, from->cols, out));
    fl_matrix_assign(out, from);
    return FL_OK;
}

enum { TILE = 16 };

/* Fills up to TILE rows of `out` from `top` on, a square at a time. */
static void transpose_band(const fl_matrix *matrix, size_t top, const fl_matrix *out) {
    for (size_t left = 0; left < out->cols; left += TILE) {
        const double *from[TILE];
        size_t count = MIN(TILE, out->cols - left);
        for (size_t k = 0; k < count; k++) {
            from[k] = fl_row(matrix, left + k);
            __builtin_prefetch(from[k] + top + 2 * (size_t)TILE);
            __builtin_prefetch(from[k] + top + 2 * (size_t)TILE + TILE / 2);
        }
        for (size_t i = top; i < MIN(top + TILE, out->rows); i++) {
            double *to = fl_row(out, i) + left;
            for (size_t k = 0; k < count; k++)
                to[k] = from[k][i];
        }
    }
}

fl_status fl_transpose(fl_context *ctx, const fl_matrix *matrix, fl_matrix *out) {
    FL_TRY(fl_matrix_to_fill(ctx, matrix->cols, matrix->rows, out));
#pragma omp parallel for if (fl_worth_threads(matrix->rows * matrix->cols))
    for (size_t top = 0; top < out->rows; top += TILE)
        transpose_band(matrix, top, out);
    return FL_OK;
}

fl_status fl_check_numbers(fl_context *ctx, const double *numbers, size_t count, size_t most,
                           const char *noun) {
    for (size_t i = 0; i < count; i++)
        if (!(numbers[i] >= 1 && numbers[i] <= (double)most && numbers[i] == floor(numbers[i])))
            return fl_fail(ctx, FL_INVALID, "there is no %s %.15g: %ss count from 1 to %zu", noun,
                           numbers[i], noun, most);
    return FL_OK;
}

fl_status fl_gather_rows(fl_context *ctx, const fl_matrix *matrix, const double *numbers,
                         size_t count, fl_matrix *out) {
    FL_TRY(fl_matrix_to_fill(ctx, count, matrix->cols, out));
    for (size_t i = 0; i < count; i++) {
        if (isnan(numbers[i])) {
            for (size_t j = 0; j < matrix->cols; j++)
                fl_row(out, i)[j] = NAN;
            continue;
        }
        FL_TRY(fl_check_numbers(ctx, &numbers[i], 1, matrix->rows, "row"));
        memcpy(fl_row(out, i), fl_row(matrix, (size_t)numbers[i] - 1),
               matrix->cols * sizeof(double));
    }
    return FL_OK;
}

fl_status fl_gather_columns(fl_context *ctx, const fl_matrix *matrix, const double *numbers,
                            size_t count, fl_matrix *out) {
    FL_TRY(fl_check_numbers(ctx, numbers, count, matrix->cols, "column"));
    FL_TRY(fl_matrix_to_fill(ctx, matrix->rows, count, out));
#pragma omp parallel for if (fl_worth_threads(matrix->rows * count))
    for (size_t i = 0; i < matrix->rows; i++) {
        const double *from = fl_row(matrix, i);
        double *to = fl_row(out, i);
        for (size_t j = 0; j < count; j++)
            to[j] = from[(ptrdiff_t)numbers[j] - 1];
    }
    return FL_OK;
}

static void assign_scaled(const fl_matrix *to, const fl_matrix *from, double factor) {
#pragma omp parallel for if (fl_worth_threads(from->rows * from->cols))
    for (size_t i = 0; i < from->rows; i++) {
        const double *source = fl_row(from, i);
        double *place = fl_row(to, i);
#pragma omp simd
        for (size_t j = 0; j < from->cols; j++)
            place[j] = factor * source[j];
    }
}

fl_status fl_join(fl_context *ctx, const fl_matrix *parts, const double *factors, size_t count,
                  bool stacked, fl_matrix *out) {
    size_t shared = count == 0 ? 0 : stacked ? parts[0].cols : parts[0].rows, length = 0;
    for (size_t p = 0; p < count; p++) {
        if ((stacked ? parts[p].cols : parts[p].rows) != shared)
            return fl_fail(ctx, FL_INVALID, "cannot join a %zu by %zu matrix to a %zu by %zu one",
                           parts[p].rows, parts[p].cols, parts[0].rows, parts[0].cols);
        length += stacked ? parts[p].rows : parts[p].cols;
    }
    FL_TRY(fl_matrix_to_fill(ctx, stacked ? length : shared, stacked ? shared : length, out));
    for (size_t p = 0, at = 0; p < count; p++) {
        fl_matrix place = stacked ? fl_row_range(out, at, parts[p].rows)
                                  : fl_column_range(out, at, parts[p].cols);
        assign_scaled(&place, &parts[p], factors ? factors[p] : 1);
        at += stacked ? parts[p].rows : parts[p].cols;
    }
    return FL_OK;
}
