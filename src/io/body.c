/* The body of a delimited table, read in chunks straight into its matrix. A chunk has one row of
 * room for each of its lines, and the gaps are closed afterwards. */
#include <math.h>
#include <string.h>

#include "io/cell.h"
#include "io/records.h"

enum { LEAST_CHUNK = 1 << 15, GREATEST_CHUNK = 1 << 20 }; /* bytes */

typedef struct {
    fl_context *ctx;
    const fl_text *text;
    const fl_dialect *dialect;
    fl_table *table;
    atomic_bool *is_text; /* for each column */
    atomic_bool again;    /* a column has turned out to be text */
} reading;

/* Until they are numbered, text cells hold their offset in `words`, where each is kept as its line
 * number and then its text. */
typedef struct {
    reading *all;
    fl_lines lines;
    size_t first_row, rows;
    GString *words;
    size_t cells, filled; /* in the record so far: all; and up to the last that is not empty */
    fl_record_visitor visitor;
} chunk;

static void read_cell(void *state, const char *text, size_t size) {
    chunk *c = state;
    const fl_matrix *values = &c->all->table->values;
    size_t j = c->cells++;
    fl_trim(&text, &size);
    c->filled = size > 0 ? c->cells : c->filled;
    if (j >= values->cols)
        return;
    double *value = fl_row(values, c->first_row + c->rows) + j;
    fl_cell_kind kind = fl_read_cell(text, size, c->all->dialect->decimal, value);
    if (kind == FL_WORD && !c->all->is_text[j])
        c->all->is_text[j] = c->all->again = true;
    if (kind != FL_MISSING && c->all->is_text[j] &&
        fl_check_encoding(c->all->ctx, c->all->text, text, size, c->visitor.line) == FL_OK) {
        *value = (double)c->words->len;
        g_string_append_len(c->words, (const char *)&c->visitor.line, sizeof c->visitor.line);
        g_string_append_c(g_string_append_len(c->words, text, (gssize)size), '\0');
    }
}

static void end_record(void *state) {
    chunk *c = state;
    const reading *r = c->all;
    size_t width = r->table->values.cols;
    if (c->filled > 0 && (c->cells < width || c->filled > width))
        fl_fail(r->ctx, FL_INVALID,
                "%s, line %zu: %zu cells where the table has %zu columns; correct the line or, if "
                "the lines above are not the table's, say skip = n",
                r->text->path, c->visitor.line, c->cells, width);
    else if (c->filled > 0 && c->rows > c->visitor.line - c->lines.line)
        fl_fail(r->ctx, FL_INVALID, "%s, line %zu: the line endings are mixed", r->text->path,
                c->visitor.line);
    else
        c->rows += c->filled > 0;
    c->cells = c->filled = 0;
}

static size_t count_of(char wanted, const char *start, const char *end) {
    size_t count = 0;
    for (const char *at = start; (at = memchr(at, wanted, (size_t)(end - at))); at++)
        count++;
    return count;
}

/* Chunks end only outside quotes. Returns the rows of room that they need, with a spare one each.
 */
static size_t split(reading *r, fl_lines rest, GArray *chunks) {
    size_t room = 0;
    ptrdiff_t bytes = CLAMP((rest.end - rest.start) / 16, LEAST_CHUNK, GREATEST_CHUNK);
    while (rest.start < rest.end) {
        chunk c = {.all = r,
                   .lines = {rest.start, rest.start, rest.line},
                   .first_row = room++,
                   .words = g_string_new("")};
        for (size_t quotes = 0;
             c.lines.end < rest.end && (c.lines.end - rest.start < bytes || quotes % 2);
             rest.line++, room++) {
            const char *next = fl_line_end(r->text, c.lines.end);
            quotes += count_of(r->dialect->quote, c.lines.end, next);
            c.lines.end = next;
        }
        fl_text_release(r->text, rest.start, c.lines.end);
        rest.start = c.lines.end;
        g_array_append_val(chunks, c);
    }
    return room;
}

static void read_chunks(reading *r, GArray *chunks) {
#pragma omp parallel for schedule(dynamic) if (chunks->len > 1)
    for (size_t k = 0; k < chunks->len; k++) {
        chunk c = g_array_index(chunks, chunk, k); /* a copy, so that threads share no cache line */
        c.rows = 0;
        c.visitor = (fl_record_visitor){read_cell, end_record, &c, 0};
        g_string_truncate(c.words, 0);
        if (fl_proceed(r->ctx, k, chunks->len))
            fl_visit_records(r->ctx, r->text, c.lines, r->dialect, &c.visitor);
        fl_text_release(r->text, c.lines.start, c.lines.end);
        g_array_index(chunks, chunk, k).rows = c.rows;
    }
}

/* Gives a text cell its number among the column's levels. */
static fl_status number_cell(const reading *r, fl_column *column, GHashTable *numbers,
                             const char *kept, double *value) {
    size_t line = 0;
    memcpy(&line, kept, sizeof line);
    const char *word = kept + sizeof line;
    bool is_word = fl_read_cell(word, strlen(word), r->dialect->decimal, value) == FL_WORD;
    if (is_word && column->words++ == 0) {
        column->first_word = g_strdup(word);
        column->first_word_line = line;
    }
    column->numbers += !is_word;
    word += *word == '\'' && fl_needs_guard(word, strlen(word));
    if (!g_hash_table_contains(numbers, word)) {
        if (column->declared)
            return fl_fail(r->ctx, FL_INVALID, "%s, line %zu: '%s' is not a declared value of %s",
                           r->text->path, line, word, column->name);
        g_ptr_array_add(column->levels, g_strdup(word));
        g_hash_table_insert(numbers, column->levels->pdata[column->levels->len - 1],
                            GUINT_TO_POINTER(column->levels->len));
    }
    *value = GPOINTER_TO_UINT(g_hash_table_lookup(numbers, word));
    return FL_OK;
}

static fl_status number_column(const reading *r, const GArray *chunks, size_t j) {
    fl_column *column = fl_column_at(r->table, j);
    g_autoptr(GHashTable) numbers = g_hash_table_new(g_str_hash, g_str_equal);
    column->levels = column->levels ? column->levels : g_ptr_array_new_with_free_func(g_free);
    for (guint k = 0; k < column->levels->len; k++)
        g_hash_table_insert(numbers, column->levels->pdata[k], GUINT_TO_POINTER(k + 1));
    for (size_t k = 0; k < chunks->len; k++) {
        const chunk *c = &g_array_index(chunks, chunk, k);
        for (size_t i = c->first_row; i < c->first_row + c->rows; i++) {
            double *value = fl_row(&r->table->values, i) + j;
            if (!isnan(*value))
                FL_TRY(number_cell(r, column, numbers, c->words->str + (size_t)*value, value));
        }
    }
    return fl_check(r->ctx);
}

static void close_gaps(const GArray *chunks, fl_matrix *values) {
    values->rows = 0;
    for (size_t k = 0; k < chunks->len; k++) {
        const chunk *c = &g_array_index(chunks, chunk, k);
        memmove(fl_row(values, values->rows), fl_row(values, c->first_row),
                c->rows * values->cols * sizeof(double));
        values->rows += c->rows;
    }
}

static void clear_chunk(void *data) {
    g_string_free(((chunk *)data)->words, TRUE);
}

fl_status fl_read_body(fl_context *ctx, const fl_text *text, fl_lines lines,
                       const fl_dialect *dialect, fl_table *table) {
    FL_POOL(pool, ctx);
    size_t width = table->columns->len;
    reading r = {ctx, text, dialect, table, FL_NEW(&pool, atomic_bool, width), true};
    FL_TRY(fl_check(ctx));
    g_autoptr(GArray) chunks = g_array_new(FALSE, FALSE, sizeof(chunk));
    g_array_set_clear_func(chunks, clear_chunk);
    size_t room = split(&r, lines, chunks);
    FL_TRY(fl_reserve(ctx, 8.0 * (double)room * (double)width, text->path,
                      "split the file, or keep fewer columns"));
    FL_TRY(fl_matrix_new(ctx, room, width, &table->values));
    for (size_t j = 0; j < width; j++)
        r.is_text[j] = fl_column_at(table, j)->levels != NULL;
    while (atomic_exchange(&r.again, false)) {
        read_chunks(&r, chunks);
        FL_TRY(fl_check(ctx));
    }
    for (size_t j = 0; j < width; j++)
        if (r.is_text[j])
            FL_TRY(number_column(&r, chunks, j));
    close_gaps(chunks, &table->values);
    return FL_OK;
}
