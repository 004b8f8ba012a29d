#include "io/table.h"

static void clear_column(void *data) {
    fl_column *column = data;
    g_free(column->name);
    g_free(column->first_word);
    g_clear_pointer(&column->levels, g_ptr_array_unref);
}

fl_column *fl_add_column(fl_table *table, const char *name) {
    if (!table->columns) {
        table->columns = g_array_new(FALSE, TRUE, sizeof(fl_column));
        g_array_set_clear_func(table->columns, clear_column);
    }
    fl_column column = {.name = name && *name ? g_strdup(name) : NULL};
    g_array_append_val(table->columns, column);
    return fl_column_at(table, table->columns->len - 1);
}

void fl_table_clear(fl_table *table) {
    fl_matrix_clear(&table->values);
    g_clear_pointer(&table->columns, g_array_unref);
}

fl_status fl_check_encoding(fl_context *ctx, const fl_text *text, const char *start, size_t size,
                            size_t line) {
    if (g_utf8_validate_len(start, size, NULL))
        return FL_OK;
    return fl_fail(ctx, FL_INVALID,
                   "%s, line %zu: this is not UTF-8 text; say what it is, as in "
                   "encoding = \"windows-1252\" or \"UTF-16\"",
                   text->path, line);
}
