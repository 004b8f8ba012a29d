/* Records of delimited text, split by libcsv. */
#pragma once

#include "io/table.h"

typedef struct {
    char delimiter; /* ' ' is any run of white space */
    char quote, decimal;
    char comment; /* starts a line to pass over; 0 for none */
    bool lenient; /* about misplaced quotes */
} fl_dialect;

/* A stretch of whole lines, and the number of its first. */
typedef struct {
    const char *start, *end;
    size_t line;
} fl_lines;

typedef struct {
    void (*cell)(void *state, const char *text, size_t size);
    void (*record)(void *state);
    void *state;
    size_t line; /* the one being read */
} fl_record_visitor;

fl_status fl_visit_records(fl_context *ctx, const fl_text *text, fl_lines lines,
                           const fl_dialect *dialect, fl_record_visitor *visitor);

/* Fills the values of a table whose columns are set up, on every thread. A column that has levels,
 * or turns out to hold a word, is read as text. Empty rows are skipped. */
fl_status fl_read_body(fl_context *ctx, const fl_text *text, fl_lines lines,
                       const fl_dialect *dialect, fl_table *table);
