/* What one cell of a text table means, whatever the locale. */
#pragma once

#include "base/context.h"

typedef enum { FL_MISSING, FL_NUMBER, FL_WORD } fl_cell_kind;

/* Narrows a stretch of text to leave out the white space at its ends. */
void fl_trim(const char **text, size_t *size);

/* A number must fill the trimmed cell. Empty, NA, N/A, #N/A, NaN, null and ? are missing, and give
 * NaN. */
fl_cell_kind fl_read_cell(const char *text, size_t size, char decimal, double *value);

/* Whether text needs a leading apostrophe to stay text: in a spreadsheet, which would run it as a
 * formula, or on being read back here. */
bool fl_needs_guard(const char *text, size_t size);

/* Appends a short form that reads back as the same double. NaN appends nothing. */
void fl_append_number(GString *out, double value);
