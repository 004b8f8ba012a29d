/* The one array type: doubles, row by row, with NaN for a missing value.
 *
 * A function that fills an fl_matrix expects it zeroed, and its caller clears it afterwards,
 * whether or not the call succeeded. Row and column numbers held in a matrix count from 1. */
#pragma once

#include <omp.h>

#include "base/memory.h"

typedef struct {
    size_t rows, cols;
    size_t stride; /* from one stored row to the next */
    double *data;
    const size_t *index; /* if set, a view whose row i is stored row index[i] */
} fl_matrix;

enum { FL_MOST_ROWS = 100000000 }; /* and columns; keeps every count within 32 bits */

static inline double *fl_row(const fl_matrix *matrix, size_t i) {
    return matrix->data + (matrix->index ? matrix->index[i] : i) * matrix->stride;
}

/* A matrix over memory that someone else owns. */
static inline fl_matrix fl_matrix_over(const double *data, size_t rows, size_t cols) {
    return (fl_matrix){.rows = rows, .cols = cols, .stride = cols, .data = (double *)data};
}

/* Whether a loop over this many values repays waking the other threads. Inside another loop's
 * region it never does: even under a team of one, OpenMP would start new threads for it. */
static inline bool fl_worth_threads(size_t values) {
    return values > 20000 && omp_get_level() == 0;
}

/* A matrix of zeros; and one whose every value the caller sets, which spares a pass over it. */
fl_status fl_matrix_new(fl_context *ctx, size_t rows, size_t cols, fl_matrix *out);
fl_status fl_matrix_to_fill(fl_context *ctx, size_t rows, size_t cols, fl_matrix *out);
void fl_matrix_clear(fl_matrix *matrix);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(fl_matrix, fl_matrix_clear)

/* A zeroed matrix owned by the pool. Call fl_check before using it. */
fl_matrix fl_scratch(fl_pool *pool, size_t rows, size_t cols);

/* Views. fl_view_rows takes rows counted from 0, and needs fl_check before use. */
fl_matrix fl_row_range(const fl_matrix *matrix, size_t first, size_t count);
fl_matrix fl_column_range(const fl_matrix *matrix, size_t first, size_t count);
fl_matrix fl_view_rows(fl_pool *pool, const fl_matrix *matrix, const uint32_t *rows, size_t count);

void fl_matrix_assign(const fl_matrix *to, const fl_matrix *from);
fl_status fl_matrix_copy(fl_context *ctx, const fl_matrix *from, fl_matrix *out);
fl_status fl_transpose(fl_context *ctx, const fl_matrix *matrix, fl_matrix *out);

/* Copies the rows, or columns, with these numbers. The row number NaN gives a row of NaN. */
fl_status fl_gather_rows(fl_context *ctx, const fl_matrix *matrix, const double *numbers,
                         size_t count, fl_matrix *out);
fl_status fl_gather_columns(fl_context *ctx, const fl_matrix *matrix, const double *numbers,
                            size_t count, fl_matrix *out);

/* Fails unless each number is whole and between 1 and `most`. */
fl_status fl_check_numbers(fl_context *ctx, const double *numbers, size_t count, size_t most,
                           const char *noun);

/* Sets matrices side by side, or one below the other; each times its factor, if those are given. */
fl_status fl_join(fl_context *ctx, const fl_matrix *parts, const double *factors, size_t count,
                  bool stacked, fl_matrix *out);
