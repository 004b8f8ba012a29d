/* Weka's ARFF: a list of attributes, then rows of comma-separated values. */
#include <string.h>

#include "io/cell.h"
#include "io/records.h"

/* Cuts the next word, quoted or not, out of the line; NULL at its end. */
static char *next_word(char **rest, const char *stops) {
    char *start = *rest + strspn(*rest, " \t"), *end = NULL;
    if (!*start)
        return NULL;
    if (*start == '\'' || *start == '"') {
        char quote = *start++;
        end = strchrnul(start, quote);
        *rest = *end ? end + 1 : end;
        *rest += strspn(*rest, " \t");
        *rest += **rest == ',';
    } else {
        end = start + strcspn(start, stops);
        *rest = *end ? end + 1 : end;
    }
    *end = '\0';
    return g_strchomp(start);
}

/* A list of numbers stays numbers. */
static void declare_levels(fl_column *column, char *list) {
    g_autoptr(GPtrArray) levels = g_ptr_array_new_with_free_func(g_free);
    double value = 0;
    for (const char *level = next_word(&list, ","); level; level = next_word(&list, ",")) {
        column->declared |= fl_read_cell(level, strlen(level), '.', &value) == FL_WORD;
        g_ptr_array_add(levels, g_strdup(level));
    }
    if (column->declared)
        column->levels = g_steal_pointer(&levels);
}

static fl_status read_attribute(fl_context *ctx, const fl_text *text, size_t line, char *rest,
                                fl_table *out) {
    char *open = strchr(rest, '{'), *close = strrchr(rest, '}');
    bool nominal = open && close && close > open && !close[1];
    if (nominal)
        *open = *close = '\0';
    const char *name = next_word(&rest, " \t"),
               *type = nominal ? "nominal" : next_word(&rest, " \t");
    if (!name || !*name || !type || g_ascii_strcasecmp(type, "relational") == 0)
        return fl_fail(
            ctx, FL_INVALID,
            "%s, line %zu: an attribute needs a name and a type: numeric, string, date or {a, b}",
            text->path, line);
    fl_column *column = fl_add_column(out, name);
    if (nominal)
        declare_levels(column, open + 1);
    return FL_OK;
}

static fl_status read_rows(fl_context *ctx, const fl_text *text, fl_lines rows, fl_table *out) {
    const char *first = rows.start;
    while (first < rows.end && (g_ascii_isspace(*first) || *first == '%'))
        first = *first == '%' ? fl_line_end(text, first) : first + 1;
    if (!out->columns)
        return fl_fail(ctx, FL_INVALID, "%s declares no @attribute before @data", text->path);
    if (first < rows.end && *first == '{')
        return fl_fail(ctx, FL_INVALID, "%s is sparse ARFF; save it as dense ARFF or as LIBSVM",
                       text->path);
    size_t size = (size_t)(fl_line_end(text, first) - first);
    bool tabbed = out->columns->len > 1 && !memchr(first, ',', size);
    fl_dialect dialect = {tabbed ? ' ' : ',', memchr(first, '"', size) ? '"' : '\'', '.', '%',
                          false};
    return fl_read_body(ctx, text, rows, &dialect, out);
}

fl_status fl_read_arff(fl_context *ctx, const fl_text *text,
                       const fl_table_options *options G_GNUC_UNUSED, fl_table *out) {
    for (fl_lines rest = {text->start, text->end, 1}; rest.start < rest.end; rest.line++) {
        const char *start = rest.start;
        rest.start = fl_line_end(text, start);
        g_autofree char *line = g_strndup(start, (size_t)(rest.start - start));
        if (*g_strstrip(line) != '@')
            continue;
        FL_TRY(fl_check_encoding(ctx, text, line, strlen(line), rest.line));
        if (g_ascii_strncasecmp(line, "@attribute", 10) == 0)
            FL_TRY(read_attribute(ctx, text, rest.line, line + 10, out));
        if (g_ascii_strncasecmp(line, "@data", 5) == 0)
            return read_rows(ctx, text, (fl_lines){rest.start, rest.end, rest.line + 1}, out);
    }
    return fl_fail(ctx, FL_INVALID, "%s has no @data line; if it is not UTF-8, give its encoding",
                   text->path);
}
