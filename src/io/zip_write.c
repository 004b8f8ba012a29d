/* Writes ZIP files of .npy arrays. Entries are stored, not compressed. */
#include <errno.h>
#include <stdio.h>
#include <zip.h>

#include "io/array.h"

G_DEFINE_AUTOPTR_CLEANUP_FUNC(zip_t, zip_discard)

/* Where the archive goes. libzip's own file source makes a system call for every 4 kB. */
typedef struct {
    FILE *file;
    zip_error_t error;
} sink;

static zip_int64_t fail(sink *s, int code, int cause) {
    zip_error_set(&s->error, code, cause);
    return -1;
}

static zip_int64_t serve(void *state, void *data, zip_uint64_t size, zip_source_cmd_t command) {
    sink *s = state;
    const zip_source_args_seek_t *seek = data;
    switch (command) {
    case ZIP_SOURCE_SUPPORTS:
        return ZIP_SOURCE_SUPPORTS_WRITABLE;
    case ZIP_SOURCE_STAT: /* there is no archive yet */
        return fail(s, ZIP_ER_READ, ENOENT);
    case ZIP_SOURCE_ERROR:
        return zip_error_to_data(&s->error, data, size);
    case ZIP_SOURCE_WRITE:
        return fwrite(data, 1, size, s->file) == size ? (zip_int64_t)size
                                                      : fail(s, ZIP_ER_WRITE, errno);
    case ZIP_SOURCE_SEEK_WRITE:
        return fseeko(s->file, seek->offset, seek->whence) == 0 ? 0 : fail(s, ZIP_ER_WRITE, errno);
    case ZIP_SOURCE_TELL_WRITE:
        return ftello(s->file);
    default:
        return 0;
    }
}

static void add_fragment(GArray *fragments, const void *data, size_t size) {
    zip_buffer_fragment_t fragment = {(zip_uint8_t *)data, size};
    zip_buffer_fragment_t *last =
        fragments->len ? &g_array_index(fragments, zip_buffer_fragment_t, fragments->len - 1)
                       : NULL;
    if (last && last->data + last->length == data)
        last->length += size;
    else if (size > 0)
        g_array_append_val(fragments, fragment);
}

/* The entry points into the array and into `preambles`, so nothing is copied before it is written.
 */
static bool add_entry(zip_t *archive, const fl_array *array, GPtrArray *preambles) {
    g_autoptr(GArray) fragments = g_array_new(FALSE, FALSE, sizeof(zip_buffer_fragment_t));
    if (!array->plain) {
        GBytes *preamble = fl_npy_preamble(array);
        g_ptr_array_add(preambles, preamble);
        add_fragment(fragments, g_bytes_get_data(preamble, NULL), g_bytes_get_size(preamble));
    }
    if (array->bytes)
        add_fragment(fragments, g_bytes_get_data(array->bytes, NULL),
                     g_bytes_get_size(array->bytes));
    for (size_t i = 0; i < array->numbers.rows; i++)
        add_fragment(fragments, fl_row(&array->numbers, i), array->numbers.cols * sizeof(double));
    g_autofree char *name = g_strconcat(array->name, array->plain ? "" : ".npy", NULL);
    zip_source_t *source = zip_source_buffer_fragment(
        archive, (zip_buffer_fragment_t *)fragments->data, fragments->len, 0);
    zip_int64_t index = source ? zip_file_add(archive, name, source, ZIP_FL_ENC_GUESS) : -1;
    if (index < 0)
        zip_source_free(source);
    return index >= 0 &&
           zip_set_file_compression(archive, (zip_uint64_t)index, ZIP_CM_STORE, 0) == 0;
}

static int is_cancelled(zip_t *archive G_GNUC_UNUSED, void *ctx) {
    return fl_check(ctx) != FL_OK;
}

static fl_status fill_archive(fl_context *ctx, const char *path, const GArray *arrays, sink *out) {
    g_autoptr(GPtrArray) preambles = g_ptr_array_new_with_free_func((GDestroyNotify)g_bytes_unref);
    zip_source_t *source = zip_source_function_create(serve, out, NULL);
    g_autoptr(zip_t) archive = source ? zip_open_from_source(source, ZIP_CREATE, NULL) : NULL;
    if (!archive) {
        zip_source_free(source);
        return fl_fail(ctx, FL_NO_MEMORY, "%s: out of memory", path);
    }
    zip_register_cancel_callback_with_state(archive, is_cancelled, NULL, ctx);
    bool added = true;
    for (size_t k = 0; k < arrays->len && added; k++)
        added = add_entry(archive, &g_array_index(arrays, fl_array, k), preambles);
    if (!added || zip_close(archive) != 0)
        return fl_fail(ctx, FL_SYSTEM, "%s: %s", path, zip_strerror(archive));
    archive = NULL;
    return FL_OK;
}

static fl_status write_archive(fl_context *ctx, const char *path, const void *arrays) {
    enum { BUFFER = 1 << 18 };
    FL_POOL(pool, ctx);
    char *buffer = FL_NEW(&pool, char, BUFFER);
    FL_TRY(fl_check(ctx));
    sink out = {.file = fopen(path, "wb")};
    if (!out.file)
        return fl_fail_on_file(ctx, path);
    (void)setvbuf(out.file, buffer, _IOFBF, BUFFER);
    fill_archive(ctx, path, arrays, &out);
    return fclose(out.file) == 0 ? ctx->status : fl_fail_on_file(ctx, path);
}

fl_status fl_write_zip(fl_context *ctx, const char *path, const GArray *arrays) {
    return fl_write_atomically(ctx, path, write_archive, arrays);
}
