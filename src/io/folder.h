/* The files in a folder. */
#pragma once

#include "base/matrix.h"

/* Adds the files in and below `folder`, relative to it and sorted. Hidden names and the litter that
 * file servers leave are skipped. */
fl_status fl_list_files(fl_context *ctx, const char *folder, GPtrArray *names);

/* A column of hashes of the files' contents. */
fl_status fl_hash_files(fl_context *ctx, const char *const *paths, size_t count, fl_matrix *out);
