/* Numbers on their way to gnuplot. */
#pragma once

#include "base/matrix.h"

/* A line for each row, with spaces between its numbers, which keep 12 digits. */
void fl_format_matrix(const fl_matrix *matrix, GString *out);

/* Of a line through the rows (x, y), what shows in a picture `columns` pixels wide: its ends, and
 * the lowest and highest point of each run that stays within a column of pixels. */
fl_status fl_thin_line(fl_context *ctx, const fl_matrix *line, size_t columns, fl_matrix *out);
