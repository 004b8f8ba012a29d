/* Reads ZIP files of .npy arrays: NumPy's .npz and our .flab. Each entry's checksum is verified. */
#include <libdeflate.h>
#include <stdlib.h>
#include <string.h>
#include <zip.h>
#include <zlib.h>

#include "io/array.h"

G_DEFINE_AUTOPTR_CLEANUP_FUNC(zip_t, zip_discard)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(zip_file_t, zip_fclose)

typedef struct {
    const char *path, *label;
    zip_stat_t facts;
    zip_file_t *file;
    size_t offset;
    uLong checksum; /* of the bytes so far */
} entry;

enum { PIECE = 1 << 18, WORTH_SHARING = 1 << 22 };

static fl_status damaged(fl_context *ctx, const entry *e, const char *problem) {
    return fl_fail(ctx, FL_INVALID, "%s is damaged (%s)", e->label, problem);
}

/* Each piece is summed while it is in the cache. */
static fl_status read_pieces(fl_context *ctx, entry *e, char *buffer, size_t size) {
    for (size_t at = 0; at < size; at += PIECE) {
        size_t length = MIN(PIECE, size - at);
        if (zip_fread(e->file, buffer + at, length) != (zip_int64_t)length)
            return damaged(ctx, e, zip_file_strerror(e->file));
        e->checksum = libdeflate_crc32(e->checksum, buffer + at, length);
    }
    e->offset += size;
    return FL_OK;
}

/* A stretch of a stored entry, through a handle of its own. Gives that stretch's checksum. */
static uLong read_apart(fl_context *ctx, entry e, char *buffer, size_t from, size_t to) {
    g_autoptr(zip_t) archive = zip_open(e.path, ZIP_RDONLY, NULL);
    g_autoptr(zip_file_t) file = archive ? zip_fopen_index(archive, e.facts.index, 0) : NULL;
    e.file = file;
    e.checksum = 0;
    if (!file || zip_fseek(file, (zip_int64_t)(e.offset + from), SEEK_SET) != 0)
        damaged(ctx, &e, "it is cut short");
    else
        read_pieces(ctx, &e, buffer + from, to - from);
    return e.checksum;
}

/* libzip's own checksum would take longer than the reading, and stops at the first seek. */
static fl_status read_from_entry(fl_context *ctx, void *source, void *buffer, size_t size) {
    entry *e = source;
    if (e->facts.comp_method != ZIP_CM_STORE || size < WORTH_SHARING)
        return read_pieces(ctx, e, buffer, size);
    const entry start = *e;
    size_t parts = (size_t)MIN(omp_get_max_threads(), 8);
#pragma omp parallel for ordered schedule(static, 1)
    for (size_t part = 0; part < parts; part++) {
        size_t from = size * part / parts, to = size * (part + 1) / parts;
        uLong checksum = read_apart(ctx, start, buffer, from, to);
#pragma omp ordered
        e->checksum = crc32_combine(e->checksum, checksum, (z_off_t)(to - from));
    }
    e->offset += size;
    if (zip_fseek(e->file, (zip_int64_t)e->offset, SEEK_SET) != 0)
        return damaged(ctx, e, zip_file_strerror(e->file));
    return fl_check(ctx);
}

static fl_status read_plain(fl_context *ctx, entry *e, size_t size, fl_array *out) {
    char *bytes = fl_allocate(ctx, size, 1);
    if (!bytes)
        return FL_NO_MEMORY;
    out->plain = true;
    out->bytes = g_bytes_new_with_free_func(bytes, size, free, bytes);
    return read_from_entry(ctx, e, bytes, size);
}

static fl_status read_entry(fl_context *ctx, const char *path, zip_t *archive, size_t index,
                            bool own, GArray *arrays) {
    zip_stat_t facts;
    g_autoptr(zip_file_t) file =
        zip_stat_index(archive, index, 0, &facts) == 0 ? zip_fopen_index(archive, index, 0) : NULL;
    if (!file)
        return fl_fail(ctx, FL_INVALID, "%s is damaged (%s)", path, zip_strerror(archive));
    bool is_array = g_str_has_suffix(facts.name, ".npy");
    if (!is_array && !own)
        return FL_OK;
    g_autofree char *label = g_strdup_printf("%s: %s", path, facts.name);
    g_autofree char *name = g_strndup(facts.name, strlen(facts.name) - (is_array ? 4 : 0));
    entry e = {path, label, facts, file, 0, 0};
    fl_npy_input input = {label, read_from_entry, &e, facts.size, own};
    fl_array *array = fl_add_array(arrays, name);
    FL_TRY(is_array ? fl_parse_npy(ctx, &input, array) : read_plain(ctx, &e, facts.size, array));
    return e.checksum == facts.crc ? FL_OK : damaged(ctx, &e, "CRC error");
}

static fl_status open_archive(fl_context *ctx, const char *path, zip_t **archive) {
    int code = 0;
    *archive = zip_open(path, ZIP_RDONLY, &code);
    if (*archive)
        return FL_OK;
    zip_error_t error;
    zip_error_init_with_code(&error, code);
    fl_fail(ctx, FL_INVALID, "%s is damaged, or cannot be opened (%s)", path,
            zip_error_strerror(&error));
    zip_error_fini(&error);
    return FL_INVALID;
}

static fl_status read_archive(fl_context *ctx, const char *path, bool own, GArray *arrays) {
    g_autoptr(zip_t) archive = NULL;
    FL_TRY(open_archive(ctx, path, &archive));
    for (zip_int64_t index = 0; index < zip_get_num_entries(archive, 0); index++)
        FL_TRY(read_entry(ctx, path, archive, (size_t)index, own, arrays));
    return FL_OK;
}

fl_status fl_read_npz(fl_context *ctx, const char *path, GArray *arrays) {
    return read_archive(ctx, path, false, arrays);
}

fl_status fl_read_flab(fl_context *ctx, const char *path, GArray *arrays) {
    return read_archive(ctx, path, true, arrays);
}
