#include "io/records.h"

#include <csv.h>

typedef struct {
    fl_record_visitor *visitor;
    bool spaced;
} relay;

/* libcsv gives NULL for an empty cell without quotes, which between spaces is no cell at all. */
static void on_cell(void *text, size_t size, void *data) {
    const relay *r = data;
    if (text || !r->spaced)
        r->visitor->cell(r->visitor->state, text ? text : "", size);
}

static void on_record(int terminator G_GNUC_UNUSED, void *data) {
    const relay *r = data;
    r->visitor->record(r->visitor->state);
}

static bool feed(struct csv_parser *parser, const char *start, size_t size, relay *r) {
    g_autofree char *spaced = r->spaced ? g_memdup2(start, size) : NULL;
    for (size_t k = 0; spaced && k < size; k++)
        if (spaced[k] == '\t')
            spaced[k] = ' ';
    return csv_parse(parser, spaced ? spaced : start, size, on_cell, on_record, r) == size;
}

fl_status fl_visit_records(fl_context *ctx, const fl_text *text, fl_lines lines,
                           const fl_dialect *dialect, fl_record_visitor *visitor) {
    struct csv_parser parser;
    csv_init(&parser, CSV_EMPTY_IS_NULL | (dialect->lenient ? 0 : CSV_STRICT | CSV_STRICT_FINI));
    csv_set_delim(&parser, (unsigned char)dialect->delimiter);
    csv_set_quote(&parser, (unsigned char)dialect->quote);
    csv_set_blk_size(&parser, 1 << 16);
    relay r = {visitor, dialect->delimiter == ' '};
    bool well_formed = true;
    visitor->line = lines.line - 1;
    for (const char *at = lines.start, *next = NULL;
         at < lines.end && well_formed && ctx->status == FL_OK; at = next) {
        next = fl_line_end(text, at);
        visitor->line++;
        if (!dialect->comment || *at != dialect->comment)
            well_formed = feed(&parser, at, (size_t)(next - at), &r);
    }
    well_formed = well_formed && csv_fini(&parser, on_cell, on_record, &r) == 0;
    csv_free(&parser);
    if (!well_formed)
        fl_fail(ctx, FL_INVALID, "%s, line %zu: a quote is out of place or never closed",
                text->path, visitor->line);
    return fl_check(ctx);
}
