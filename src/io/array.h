/* Named arrays, and the binary files that hold them: .npy, .npz and .mat. */
#pragma once

#include "io/file.h"

/* One of numbers, texts or bytes. An array of more than two dimensions keeps its first as the rows.
 */
typedef struct {
    char *name;
    fl_matrix numbers;
    GPtrArray *texts;
    GBytes *bytes;
    bool vector; /* it has one dimension */
    bool plain;  /* in a ZIP file: the bytes are an entry of their own, not a .npy array */
} fl_array;

/* A list that owns what its arrays hold, or one that only borrows their numbers. */
GArray *fl_arrays_new(bool owning);
fl_array *fl_add_array(GArray *arrays, const char *name);

/* How numbers are stored: NumPy's kind (b, i, u or f) and the bytes in each. */
typedef struct {
    char kind;
    size_t size;
    bool swapped;
} fl_number_type;

bool fl_number_type_known(fl_number_type type);
void fl_widen(fl_number_type type, const void *stored, size_t count, double *out);

/* Fills `buffer`, or fails. */
typedef fl_status fl_byte_source(fl_context *ctx, void *source, void *buffer, size_t size);

typedef struct {
    const char *path;
    fl_byte_source *read;
    void *source;
    uint64_t size;
    bool keep_bytes; /* gives unsigned bytes as they are, not as numbers */
} fl_npy_input;

fl_status fl_parse_npy(fl_context *ctx, const fl_npy_input *input, fl_array *out);

/* What goes before an array's numbers or bytes in a .npy file; for texts, the whole file. */
GBytes *fl_npy_preamble(const fl_array *array);

typedef fl_status fl_array_reader(fl_context *ctx, const char *path, GArray *arrays);
fl_array_reader fl_read_npy, fl_read_npz, fl_read_flab, fl_read_mat;

typedef fl_status fl_array_writer(fl_context *ctx, const char *path, const GArray *arrays);
fl_array_writer fl_write_zip, fl_write_mat;
