#include <math.h>
#include <stdio.h>
#include <string.h>

#include "io/cell.h"
#include "io/table.h"

void fl_append_text(GString *out, const char *text) {
    g_string_append(out, fl_needs_guard(text, strlen(text)) ? "\"'" : "\"");
    for (; *text; text++)
        g_string_append_len(out, *text == '"' ? "\"\"" : text, *text == '"' ? 2 : 1);
    g_string_append_c(out, '"');
}

/* A row with nothing in it would be skipped on reading, so its first cell says NA. */
static void append_row(GString *out, const fl_table *table, const double *row) {
    size_t start = out->len, width = table->values.cols;
    for (size_t j = 0; j < width; j++) {
        const GPtrArray *levels = fl_column_at(table, j)->levels;
        if (!levels)
            fl_append_number(out, row[j]);
        else if (row[j] >= 1 && row[j] <= levels->len)
            fl_append_text(out, levels->pdata[(size_t)row[j] - 1]);
        g_string_append_c(out, j + 1 < width ? ',' : '\n');
    }
    if (out->len - start == width)
        g_string_insert(out, (gssize)start, "NA");
}

static void write_rows(fl_context *ctx, const char *path, FILE *file, const fl_table *table) {
    size_t n = table->values.rows, run = 50000 / (table->values.cols + 1) + 1;
#pragma omp parallel for ordered schedule(static, 1)
    for (size_t first = 0; first < MAX(n, 1); first += run) {
        g_autoptr(GString) text = g_string_new("");
        for (size_t j = 0; first == 0 && j < table->values.cols; j++) {
            fl_append_text(text, fl_column_at(table, j)->name ? fl_column_at(table, j)->name : "");
            g_string_append_c(text, j + 1 < table->values.cols ? ',' : '\n');
        }
        for (size_t i = first, end = fl_proceed(ctx, first, n) ? MIN(first + run, n) : 0; i < end;
             i++)
            append_row(text, table, fl_row(&table->values, i));
#pragma omp ordered
        if (fwrite(text->str, 1, text->len, file) != text->len)
            fl_fail_on_file(ctx, path);
    }
}

static fl_status write_table(fl_context *ctx, const char *path, const void *table) {
    FILE *file = fopen(path, "wb");
    if (!file)
        return fl_fail_on_file(ctx, path);
    write_rows(ctx, path, file, table);
    return fclose(file) == 0 ? fl_check(ctx) : fl_fail_on_file(ctx, path);
}

fl_status fl_write_csv(fl_context *ctx, const char *path, const fl_table *table) {
    return fl_write_atomically(ctx, path, write_table, table);
}
