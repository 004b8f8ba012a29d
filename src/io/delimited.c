/* Works out a delimited table's layout from its first lines: the delimiter, a title above the
 * header, the decimal mark, and whether there is a header at all. */
#include <string.h>

#include "io/cell.h"
#include "io/records.h"

enum { SAMPLE_LINES = 200, SAMPLE_BYTES = 1 << 16 };

typedef struct {
    GPtrArray *cells;
    size_t filled; /* cells that are not empty */
    size_t last_line;
} record;

typedef struct {
    GArray *records; /* those that are not empty */
    record open;
    fl_record_visitor visitor;
    size_t width, agreeing; /* the commonest count of cells, and how many records have it */
} sample;

static void clear_record(void *data) {
    g_clear_pointer(&((record *)data)->cells, g_ptr_array_unref);
}

static void sample_clear(sample *s) {
    g_clear_pointer(&s->records, g_array_unref);
    clear_record(&s->open);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(sample, sample_clear)

static record *record_at(const sample *s, size_t k) {
    return &g_array_index(s->records, record, k);
}

static const char *cell_at(const record *r, size_t j) {
    return j < r->cells->len ? r->cells->pdata[j] : "";
}

static fl_cell_kind kind_of(const char *cell, char decimal, double *value) {
    double unused = 0;
    return fl_read_cell(cell, strlen(cell), decimal, value ? value : &unused);
}

static void keep_cell(void *state, const char *text, size_t size) {
    record *r = &((sample *)state)->open;
    fl_trim(&text, &size);
    r->cells = r->cells ? r->cells : g_ptr_array_new_with_free_func(g_free);
    if (r->cells->len <= FL_MOST_COLUMNS)
        g_ptr_array_add(r->cells, g_strndup(text, size));
    r->filled += size > 0;
}

static void keep_record(void *state) {
    sample *s = state;
    s->open.last_line = s->visitor.line;
    if (s->open.filled > 0)
        g_array_append_val(s->records, s->open);
    else
        clear_record(&s->open);
    s->open = (record){0};
}

static fl_status take_sample(fl_context *ctx, const fl_text *text, fl_lines head, char delimiter,
                             sample *s) {
    sample_clear(s);
    *s = (sample){.records = g_array_new(FALSE, FALSE, sizeof(record)),
                  .visitor = {keep_cell, keep_record, s, 0}};
    g_array_set_clear_func(s->records, clear_record);
    FL_TRY(fl_visit_records(ctx, text, head,
                            &(fl_dialect){.delimiter = delimiter, .quote = '"', .lenient = true},
                            &s->visitor));
    for (size_t k = 0; k < s->records->len; k++) {
        size_t width = record_at(s, k)->cells->len, agreeing = 0;
        for (size_t other = 0; other < s->records->len; other++)
            agreeing += record_at(s, other)->cells->len == width;
        if (agreeing > s->agreeing || (agreeing == s->agreeing && s->width == 1)) {
            s->width = width;
            s->agreeing = agreeing;
        }
    }
    return FL_OK;
}

/* The one that most records agree on; the earlier in the list wins a tie, since decimal commas and
 * spaces inside cells can look regular too. */
static fl_status choose_delimiter(fl_context *ctx, const fl_text *text, fl_lines head,
                                  char *delimiter) {
    size_t best = 0;
    *delimiter = ',';
    for (const char *candidate = "\t;,| "; *candidate; candidate++) {
        g_auto(sample) s = {0};
        size_t size = (size_t)(head.end - head.start);
        if (!memchr(head.start, *candidate, size) &&
            !(*candidate == ' ' && memchr(head.start, '\t', size)))
            continue;
        FL_TRY(take_sample(ctx, text, head, *candidate, &s));
        bool rival = *candidate == ' ' ? best == 0 || s.agreeing > 2 * best : s.agreeing > best;
        if (s.width > 1 && rival) {
            best = s.agreeing;
            *delimiter = *candidate;
        }
    }
    return FL_OK;
}

/* A delimiter at the end of each line makes a last column that is always empty. */
static void drop_empty_columns(sample *s) {
    for (; s->width > 1; s->width--)
        for (size_t k = 0; k < s->records->len; k++)
            if (*cell_at(record_at(s, k), s->width - 1))
                return;
}

static size_t count_numbers(const record *r) {
    size_t count = 0;
    for (size_t j = 0; j < r->cells->len; j++)
        count += kind_of(cell_at(r, j), '.', NULL) == FL_NUMBER ||
                 kind_of(cell_at(r, j), ',', NULL) == FL_NUMBER;
    return count;
}

/* A title starts with a word and fills few of the columns, or splits into some other count. R's
 * header, which is one cell short, is known by the row that follows it. */
static bool is_title(const sample *s, size_t k) {
    const record *r = record_at(s, k);
    if (k + 2 > s->records->len || kind_of(cell_at(r, 0), '.', NULL) != FL_WORD ||
        2 * count_numbers(r) > r->filled)
        return false;
    const record *next = record_at(s, k + 1);
    bool header_follows = count_numbers(next) == 0 || is_title(s, k + 1);
    if (r->filled == 1 && s->width > 2 && count_numbers(next) == next->filled)
        return true;
    if (r->cells->len == s->width || r->cells->len + 1 == s->width || r->filled == s->width)
        return r->filled < s->width && header_follows &&
               (2 * r->filled <= s->width || count_numbers(record_at(s, s->records->len - 1)) > 0);
    return header_follows || r->filled == 1 || *cell_at(r, 0) == '#';
}

/* "1,234" may be a thousand or about one; only a semicolon file says which by itself. */
static fl_status choose_decimal(fl_context *ctx, const fl_text *text, const sample *s, size_t first,
                                fl_dialect *dialect) {
    size_t points = 0, commas = 0, grouped = 0, line = 0;
    const char *example = NULL;
    for (const record *r = record_at(s, first); r < record_at(s, s->records->len); r++)
        for (size_t j = 0; j < r->cells->len; j++) {
            const char *cell = cell_at(r, j), *comma = strchr(cell, ',');
            points += strchr(cell, '.') && kind_of(cell, '.', NULL) == FL_NUMBER;
            if (!comma || kind_of(cell, ',', NULL) != FL_NUMBER)
                continue;
            commas++;
            grouped += strlen(comma) == 4 && comma - cell <= 3 + (*cell == '-') &&
                       cell[*cell == '-'] != '0';
            example = example ? example : cell;
            line = line ? line : r->last_line;
        }
    dialect->decimal = commas > points || (points == 0 && dialect->delimiter == ';') ? ',' : '.';
    if (dialect->decimal == ',' && commas == grouped && dialect->delimiter != ';')
        return fl_fail(
            ctx, FL_INVALID,
            "%s, line %zu: the comma in %s may mark decimals or thousands; say decimal = \",\", "
            "or save the numbers without grouping",
            text->path, line, example);
    return FL_OK;
}

static bool is_role_name(const char *cell) {
    static const char *const NAMES[] = {"age", "target",  "label", "class", "gender",
                                        "sex", "subject", "id",    "file",  NULL};
    g_autofree char *lower = g_ascii_strdown(cell, -1);
    return g_strv_contains(NAMES, lower);
}

static size_t count_kind(const sample *s, size_t first, size_t j, char decimal, fl_cell_kind kind) {
    size_t count = 0;
    for (size_t k = first; k < s->records->len; k++)
        count += kind_of(cell_at(record_at(s, k), j), decimal, NULL) == kind;
    return count;
}

/* Words above columns of numbers make a header. Numbers can be names too, if they count up as
 * pandas's and a spectrometer's do; but they could as well be data. */
static fl_status find_header(fl_context *ctx, const fl_text *text, const sample *s, size_t first,
                             char decimal, bool *header) {
    const record *r = record_at(s, first);
    size_t numbers = 0, titled = 0, rising = 0, counting = 0;
    double value = 0, previous = -1;
    *header = false;
    for (size_t j = 0; j < r->cells->len; j++) {
        fl_cell_kind kind = kind_of(cell_at(r, j), decimal, &value);
        *header |= is_role_name(cell_at(r, j));
        titled += kind == FL_WORD && count_kind(s, first + 1, j, decimal, FL_NUMBER) >
                                         count_kind(s, first + 1, j, decimal, FL_WORD);
        if (kind == FL_NUMBER) {
            counting += value == (double)numbers++;
            rising += value > previous;
            previous = value;
        }
    }
    bool indexed = !*cell_at(r, 0) && counting == numbers && numbers > 1;
    *header |= numbers == 0 || indexed || titled > numbers ||
               (titled > 0 && rising == numbers && numbers > 3);
    if (!*header && (titled > 0 || (counting == s->width && counting > 2)))
        return fl_fail(ctx, FL_INVALID,
                       "%s, line %zu: this may be the header or a row of data; say header = true "
                       "or header = false",
                       text->path, r->last_line);
    return FL_OK;
}

static fl_status add_columns(fl_context *ctx, const fl_text *text, const sample *s, size_t first,
                             bool header, char decimal, fl_table *out) {
    const record *names = record_at(s, first);
    size_t shift =
        header && names->cells->len + 1 == s->width; /* R names no column for its row names */
    if (header && (names->cells->len + 1 < s->width || names->filled > s->width))
        return fl_fail(ctx, FL_INVALID,
                       "%s, line %zu: the header has %zu names and the rows have %zu cells; if it "
                       "is a title, say skip = %zu",
                       text->path, names->last_line, names->filled, s->width, names->last_line);
    for (size_t j = 0; j < s->width; j++) {
        const char *name = header && j >= shift ? cell_at(names, j - shift) : "";
        FL_TRY(fl_check_encoding(ctx, text, name, strlen(name), names->last_line));
        name += j == 0 && g_str_has_prefix(name, "# ")
                    ? 2
                    : *name == '\'' && fl_needs_guard(name, strlen(name));
        fl_column *column = fl_add_column(out, name);
        if (count_kind(s, first + header, j, decimal, FL_WORD) > 0)
            column->levels = g_ptr_array_new_with_free_func(g_free);
    }
    return FL_OK;
}

static fl_lines lines_after(const fl_text *text, size_t line) {
    fl_lines rest = {text->start, text->end, 1};
    for (; rest.line <= line && rest.start < rest.end; rest.line++)
        rest.start = fl_line_end(text, rest.start);
    return rest;
}

static fl_lines first_lines(const fl_text *text, size_t skip) {
    fl_lines head = lines_after(text, skip);
    head.end = head.start;
    for (size_t count = 0; count < SAMPLE_LINES && head.end < text->end &&
                           (count < 8 || head.end - head.start < SAMPLE_BYTES);
         count++)
        head.end = fl_line_end(text, head.end);
    return head;
}

fl_status fl_read_delimited(fl_context *ctx, const fl_text *text, const fl_table_options *options,
                            fl_table *out) {
    fl_lines head = first_lines(text, options->skip);
    fl_dialect dialect = {
        .delimiter = options->delimiter, .quote = '"', .decimal = options->decimal};
    g_auto(sample) s = {0};
    FL_TRY(fl_check_encoding(ctx, text, head.start,
                             (size_t)(fl_line_end(text, head.start) - head.start), head.line));
    if (!dialect.delimiter)
        FL_TRY(choose_delimiter(ctx, text, head, &dialect.delimiter));
    FL_TRY(take_sample(ctx, text, head, dialect.delimiter, &s));
    if (s.records->len == 0)
        return fl_fail(ctx, FL_INVALID, "%s has no rows", text->path);
    if (s.width > FL_MOST_COLUMNS)
        return fl_fail(ctx, FL_INVALID, "%s is past the limit of %d columns", text->path,
                       FL_MOST_COLUMNS);
    drop_empty_columns(&s);

    size_t first = 0;
    while (is_title(&s, first))
        first++;
    bool header = options->header == FL_YES;
    if (!dialect.decimal)
        FL_TRY(choose_decimal(ctx, text, &s, first, &dialect));
    if (options->header == FL_MAYBE)
        FL_TRY(find_header(ctx, text, &s, first, dialect.decimal, &header));
    FL_TRY(add_columns(ctx, text, &s, first, header, dialect.decimal, out));
    size_t passed =
        first + header > 0 ? record_at(&s, first + header - 1)->last_line : options->skip;
    return fl_read_body(ctx, text, lines_after(text, passed), &dialect, out);
}
