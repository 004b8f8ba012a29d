#include "io/plot_data.h"

#include <math.h>
#include <string.h>

/* Pixels are whole numbers, and printf would take longer over them than gnuplot. */
static void append_value(GString *out, double value) {
    char text[G_ASCII_DTOSTR_BUF_SIZE], *digit = text + sizeof text - 1;
    if (!(value >= 0 && value < 1e9 && value == (int)value)) {
        g_string_append(out, isfinite(value) ? g_ascii_formatd(text, sizeof text, "%.12g", value)
                                             : "NaN");
        return;
    }
    *digit = '\0';
    for (int rest = (int)value; rest > 0 || !*digit; rest /= 10)
        *--digit = (char)('0' + rest % 10);
    g_string_append(out, digit);
}

void fl_format_matrix(const fl_matrix *matrix, GString *out) {
    for (size_t i = 0; i < matrix->rows; i++)
        for (size_t j = 0; j < matrix->cols; j++) {
            append_value(out, fl_row(matrix, i)[j]);
            g_string_append_c(out, j + 1 < matrix->cols ? ' ' : '\n');
        }
}

static double x_of(const fl_matrix *line, size_t i) {
    return fl_row(line, i)[0];
}

static double y_of(const fl_matrix *line, size_t i) {
    return fl_row(line, i)[1];
}

static void keep(const fl_matrix *line, size_t i, fl_matrix *out) {
    memcpy(fl_row(out, out->rows++), fl_row(line, i), 2 * sizeof(double));
}

/* A missing point, which breaks the line, is a run of its own. */
static bool continues_run(const fl_matrix *line, size_t start, size_t i, double pixel) {
    return fabs(x_of(line, i) - x_of(line, start)) < pixel &&
           isfinite(y_of(line, start) + y_of(line, i));
}

fl_status fl_thin_line(fl_context *ctx, const fl_matrix *line, size_t columns, fl_matrix *out) {
    size_t n = line->rows;
    FL_TRY(fl_matrix_new(ctx, n + 2, 2, out));
    out->rows = 0;
    double pixel = fabs(x_of(line, n - 1) - x_of(line, 0)) / (double)columns;
    keep(line, 0, out);
    for (size_t start = 0, end = 0; start < n; start = end) {
        size_t lowest = start, highest = start;
        for (end = start + 1; end < n && continues_run(line, start, end, pixel); end++) {
            lowest = y_of(line, end) < y_of(line, lowest) ? end : lowest;
            highest = y_of(line, end) > y_of(line, highest) ? end : highest;
        }
        keep(line, MIN(lowest, highest), out);
        if (lowest != highest)
            keep(line, MAX(lowest, highest), out);
    }
    keep(line, n - 1, out);
    return FL_OK;
}
