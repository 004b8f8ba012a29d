/* Tables read from text. Which column plays which role is for the caller to say. */
#pragma once

#include "io/text.h"

typedef struct {
    char *name;            /* NULL if the file gives none */
    GPtrArray *levels;     /* for text: the distinct cells, which the values number from 1 */
    bool declared;         /* the file lists those, in an order of its own */
    size_t numbers, words; /* cells of each kind, in a text column */
    char *first_word;
    size_t first_word_line;
} fl_column;

typedef struct {
    fl_matrix values;
    GArray *columns; /* of fl_column */
} fl_table;

enum { FL_MOST_COLUMNS = 1000000 };

/* What is not given is worked out from the first lines, or refused as ambiguous. */
typedef struct {
    char delimiter, decimal; /* 0 if not given; the delimiter ' ' is any run of white space */
    enum { FL_MAYBE, FL_YES, FL_NO } header;
    size_t skip; /* lines to pass over */
} fl_table_options;

typedef fl_status fl_table_reader(fl_context *ctx, const fl_text *text,
                                  const fl_table_options *options, fl_table *out);

fl_table_reader fl_read_delimited, fl_read_arff, fl_read_libsvm;

/* Whether the first line of data has the form "label index:value ...". */
bool fl_looks_like_libsvm(const fl_text *text);

fl_column *fl_add_column(fl_table *table, const char *name);

static inline fl_column *fl_column_at(const fl_table *table, size_t j) {
    return &g_array_index(table->columns, fl_column, j);
}

void fl_table_clear(fl_table *table);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(fl_table, fl_table_clear)

/* Fails unless the text is UTF-8, naming the line and the option that settles it. */
fl_status fl_check_encoding(fl_context *ctx, const fl_text *text, const char *start, size_t size,
                            size_t line);

/* As a cell of CSV: quoted, and guarded against being run as a formula. */
void fl_append_text(GString *out, const char *text);

fl_status fl_write_csv(fl_context *ctx, const char *path, const fl_table *table);
