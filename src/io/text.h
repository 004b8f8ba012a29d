/* Text files, read whole. */
#pragma once

#include "io/file.h"

/* A file's text, as UTF-8 without a byte-order mark. It need not end in a NUL. */
typedef struct {
    const char *path, *start, *end;
    char newline; /* '\r' only for a file that has no '\n' */
    GBytes *bytes;
    bool mapped;
} fl_text;

/* A name that ends in .gz is unpacked. `encoding` is an iconv name, or NULL for UTF-8. */
fl_status fl_read_text(fl_context *ctx, const char *path, const char *encoding, fl_text *out);
void fl_text_clear(fl_text *text);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(fl_text, fl_text_clear)

/* Text that is already in memory. */
fl_text fl_text_over(const char *path, const char *start, size_t size);

/* Where the line that begins at `at` ends, past its newline. */
const char *fl_line_end(const fl_text *text, const char *at);

/* Lets go of the memory behind a stretch that has been read. It can still be read again. */
void fl_text_release(const fl_text *text, const char *from, const char *to);
