/* Writing a file whole or not at all. */
#pragma once

#include "base/matrix.h"

/* Has `writer` make a new file, which takes the place of `path` only once it is whole. */
typedef fl_status fl_writer(fl_context *ctx, const char *path, const void *data);
fl_status fl_write_atomically(fl_context *ctx, const char *path, fl_writer *writer,
                              const void *data);

fl_status fl_write_bytes(fl_context *ctx, const char *path, const void *bytes, size_t size);

/* Records errno's description. */
fl_status fl_fail_on_file(fl_context *ctx, const char *path);
