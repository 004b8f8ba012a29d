/* LIBSVM's format: "label index:value ...", with zeros left out. Indices count from 1, or from 0 if
 * the file uses 0, as scikit-learn's do. The label becomes the first column, named target. */
#include <math.h>
#include <string.h>

#include "io/cell.h"
#include "io/table.h"

typedef struct {
    const char *start;
    size_t size;
} token;

/* An empty token ends the line, and so does a comment. */
static token next_token(const char **at, const char *end) {
    while (*at < end && g_ascii_isspace(**at))
        ++*at;
    const char *start = *at;
    while (*at < end && !g_ascii_isspace(**at) && **at != '#')
        ++*at;
    return (token){start, (size_t)(*at - start)};
}

static bool read_entry(token entry, double *index, double *value) {
    const char *colon = memchr(entry.start, ':', entry.size);
    size_t before = colon ? (size_t)(colon - entry.start) : 0;
    return colon && fl_read_cell(entry.start, before, '.', index) == FL_NUMBER && *index >= 0 &&
           *index == floor(*index) && before + 1 < entry.size &&
           fl_read_cell(colon + 1, entry.size - before - 1, '.', value) != FL_WORD;
}

bool fl_looks_like_libsvm(const fl_text *text) {
    double index = 0, value = 0;
    for (const char *at = text->start, *end = NULL; at < text->end; at = end) {
        end = fl_line_end(text, at);
        token label = next_token(&at, end), entry = next_token(&at, end);
        if (label.size == 0)
            continue;
        bool sparse =
            fl_read_cell(label.start, label.size, '.', &value) == FL_NUMBER && entry.size > 0;
        for (; sparse && entry.size > 0; entry = next_token(&at, end))
            sparse = memchr(entry.start, ':', entry.size) &&
                     (read_entry(entry, &index, &value) || *entry.start == 'q');
        return sparse;
    }
    return false;
}

typedef struct {
    size_t rows;
    double lowest, highest;
    const fl_matrix *values; /* NULL while measuring */
} extent;

static fl_status read_line(fl_context *ctx, const fl_text *text, const char *at, const char *end,
                           size_t line, extent *e) {
    token word = next_token(&at, end);
    double label = 0, index = 0, value = 0, previous = -1;
    if (word.size == 0)
        return FL_OK;
    if (fl_read_cell(word.start, word.size, '.', &label) == FL_WORD)
        return fl_fail(ctx, FL_INVALID, "%s, line %zu: the label is not a number", text->path,
                       line);
    for (word = next_token(&at, end); word.size > 0; word = next_token(&at, end)) {
        if (word.size > 4 && memcmp(word.start, "qid:", 4) == 0)
            continue;
        if (!read_entry(word, &index, &value) || index <= previous)
            return fl_fail(ctx, FL_INVALID,
                           "%s, line %zu: '%.*s' is not index:value with a rising index",
                           text->path, line, (int)MIN(word.size, 40), word.start);
        if (index > FL_MOST_COLUMNS)
            return fl_fail(ctx, FL_INVALID,
                           "%s, line %zu: index %.0f is past the limit of %d columns", text->path,
                           line, index, FL_MOST_COLUMNS);
        e->lowest = MIN(e->lowest, index);
        e->highest = MAX(e->highest, index);
        if (e->values)
            fl_row(e->values, e->rows)[1 + (size_t)(index - e->lowest)] = value;
        previous = index;
    }
    if (e->values)
        fl_row(e->values, e->rows)[0] = label;
    e->rows++;
    return fl_check(ctx);
}

static fl_status read_lines(fl_context *ctx, const fl_text *text, extent *e) {
    size_t line = 1;
    e->rows = 0;
    for (const char *at = text->start, *end = NULL; at < text->end; at = end) {
        end = fl_line_end(text, at);
        FL_TRY(read_line(ctx, text, at, end, line++, e));
    }
    return FL_OK;
}

fl_status fl_read_libsvm(fl_context *ctx, const fl_text *text,
                         const fl_table_options *options G_GNUC_UNUSED, fl_table *out) {
    extent e = {.lowest = 1};
    FL_TRY(read_lines(ctx, text, &e));
    size_t width = (size_t)(e.highest - e.lowest + 2);
    FL_TRY(fl_reserve(ctx, 8.0 * (double)e.rows * (double)width, text->path,
                      "facelab holds features densely, so keep fewer"));
    FL_TRY(fl_matrix_new(ctx, e.rows, width, &out->values));
    for (size_t j = 0; j < width; j++)
        fl_add_column(out, j == 0 ? "target" : NULL);
    e.values = &out->values;
    return read_lines(ctx, text, &e);
}
