/* A symmetric matrix in bands of rows. Unless it is held whole, each band ends with its square on
 * the diagonal, and the matrix takes half the memory. */
#pragma once

#include "linalg/block.h"

typedef struct {
    fl_block whole; /* its shape and precision; no data, unless it is held whole */
    size_t count;
    fl_block *bands; /* band b starts at row order x b / count */
} fl_symmetric;

/* Row i, up to and with its diagonal. */
fl_block fl_symmetric_row(const fl_symmetric *matrix, size_t i);

/* out = left x matrix */
fl_status fl_symmetric_product(fl_context *ctx, const fl_matrix *left, const fl_symmetric *matrix,
                               const fl_matrix *out);
