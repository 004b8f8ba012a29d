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

/* The value is left unread if there is no place for it. */
static bool read_entry(token entry, double *index, double *value) {
    const char *colon = memchr(entry.start, ':', entry.size);
    size_t before = colon ? (size_t)(colon - entry.start) : 0;
    return colon && fl_read_cell(entry.start, before, '.', index) == FL_NUMBER && *index >= 0 &&
           *index == floor(*index) && before + 1 < entry.size &&
           (!value || fl_read_cell(colon + 1, entry.size - before - 1, '.', value) != FL_WORD);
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
    const char *start, *end;
    size_t number;
    bool skimming; /* whether to leave its values unread */
} line;

static bool is_query(token word) {
    return word.size > 4 && memcmp(word.start, "qid:", 4) == 0;
}

/* Checks a line, and gives its first and last index. With a `row`, fills that from the index
 * `lowest`. */
static fl_status read_line(fl_context *ctx, const char *path, line l, double range[2],
                           double lowest, double *row) {
    token word = next_token(&l.start, l.end);
    double label = 0, index = 0, value = 0;
    if (fl_read_cell(word.start, word.size, '.', row ? row : &label) == FL_WORD)
        return fl_fail(ctx, FL_INVALID, "%s, line %zu: the label is not a number", path, l.number);
    for (word = next_token(&l.start, l.end); word.size > 0; word = next_token(&l.start, l.end)) {
        if (is_query(word))
            continue;
        if (!read_entry(word, &index, l.skimming ? NULL : &value) || index <= range[1])
            return fl_fail(ctx, FL_INVALID,
                           "%s, line %zu: '%.*s' is not index:value with a rising index", path,
                           l.number, (int)MIN(word.size, 40), word.start);
        if (index > FL_MOST_COLUMNS)
            return fl_fail(ctx, FL_INVALID,
                           "%s, line %zu: index %.0f is past the limit of %d columns", path,
                           l.number, index, FL_MOST_COLUMNS);
        range[0] = MIN(range[0], index);
        range[1] = index;
        if (row)
            row[1 + (size_t)(index - lowest)] = value;
    }
    return FL_OK;
}

/* Goes over the lines in order, so that the message is about the first fault. */
static fl_status report_fault(fl_context *ctx, const char *path, const GArray *lines) {
    for (size_t i = 0; i < lines->len && fl_check(ctx) == FL_OK; i++)
        read_line(ctx, path, g_array_index(lines, line, i), (double[]){1, -1}, 0, NULL);
    return fl_check(ctx);
}

/* Finds the range of the indices or, given that and `values`, fills them. */
static fl_status read_lines(fl_context *ctx, const char *path, const GArray *lines, double range[2],
                            const fl_matrix *values) {
    double lowest = 1, highest = 0;
    fl_context quiet = {.host = ctx->host, .cancelled = ctx->cancelled};
#pragma omp parallel for schedule(dynamic, 16) reduction(min                                       \
                                                         : lowest)                                 \
    reduction(max                                                                                  \
              : highest) if (lines->len > 64)
    for (size_t i = 0; i < lines->len; i++) {
        double own[2] = {1, -1};
        line l = g_array_index(lines, line, i);
        l.skimming = !values;
        if (fl_check(&quiet) == FL_OK)
            read_line(&quiet, path, l, own, range[0], values ? fl_row(values, i) : NULL);
        lowest = MIN(lowest, own[0]);
        highest = MAX(highest, own[1]);
    }
    range[0] = lowest;
    range[1] = highest;
    return quiet.status == FL_OK ? FL_OK : report_fault(ctx, path, lines);
}

fl_status fl_read_libsvm(fl_context *ctx, const fl_text *text,
                         const fl_table_options *options G_GNUC_UNUSED, fl_table *out) {
    g_autoptr(GArray) lines = g_array_new(FALSE, FALSE, sizeof(line));
    for (line l = {.start = text->start, .number = 1}; l.start < text->end;
         l.start = l.end, l.number++) {
        l.end = fl_line_end(text, l.start);
        if (next_token(&(const char *){l.start}, l.end).size > 0)
            g_array_append_val(lines, l);
    }
    double range[2] = {0};
    FL_TRY(read_lines(ctx, text->path, lines, range, NULL));
    size_t width = (size_t)(range[1] - range[0] + 2);
    FL_TRY(fl_reserve(ctx, 8.0 * lines->len * (double)width, text->path,
                      "facelab holds features densely, so keep fewer"));
    FL_TRY(fl_matrix_new(ctx, lines->len, width, &out->values));
    for (size_t j = 0; j < width; j++)
        fl_add_column(out, j == 0 ? "target" : NULL);
    return read_lines(ctx, text->path, lines, range, &out->values);
}
