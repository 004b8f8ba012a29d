/* Arithmetic on matrices, value by value, and statistics of their columns. */
#pragma once

#include "base/matrix.h"

/* Comparisons give 1 or 0. FL_FILL gives the left value, or the right where that is missing. */
typedef enum {
    FL_ADD,
    FL_SUBTRACT,
    FL_MULTIPLY,
    FL_DIVIDE,
    FL_POWER,
    FL_MAXIMUM,
    FL_MINIMUM,
    FL_EQUAL,
    FL_LESS,
    FL_AT_MOST,
    FL_FILL,
} fl_operator;

typedef enum {
    FL_ABS,
    FL_SQRT,
    FL_SIGNED_SQRT,
    FL_EXP,
    FL_LOG,
    FL_COS,
    FL_ROUND,
    FL_PRESENT
} fl_function;

/* A single row, column or value is repeated to match the other side. */
fl_status fl_combine(fl_context *ctx, fl_operator operation, const fl_matrix *left,
                     const fl_matrix *right, fl_matrix *out);
fl_status fl_map(fl_context *ctx, fl_function function, const fl_matrix *matrix, fl_matrix *out);

/* The rows of a summary. Missing values are skipped, and the deviation is the population's. */
enum { FL_COUNT, FL_SUM, FL_MEAN, FL_DEVIATION, FL_LEAST, FL_GREATEST, FL_STATISTICS };
fl_status fl_summarise(fl_context *ctx, const fl_matrix *matrix, fl_matrix *summary);

/* (x - mean) / deviation, column by column; 0 where the deviation is 0. */
fl_status fl_standardise(fl_context *ctx, const fl_matrix *matrix, const double *mean,
                         const double *deviation, fl_matrix *out);

/* Squares of values past this, summed, would overflow. */
#define FL_LARGEST_FEATURE 1e100

/* Finds the first value that is infinite, too large or, unless that is allowed, missing. Counts
 * from 0. */
bool fl_find_unusable(const fl_matrix *matrix, bool allow_missing, size_t *row, size_t *column);
