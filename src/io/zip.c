/* ZIP files of .npy arrays: NumPy's .npz and our .flab. Entries are stored, not compressed, and
 * each one's checksum is verified on reading. */
#include <stdlib.h>
#include <string.h>
#include <zip.h>

#include "io/array.h"

G_DEFINE_AUTOPTR_CLEANUP_FUNC(zip_t, zip_discard)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(zip_file_t, zip_fclose)

typedef struct {
    const char *label;
    zip_file_t *file;
} entry;

static fl_status read_from_entry(fl_context *ctx, void *source, void *buffer, size_t size) {
    const entry *e = source;
    if (zip_fread(e->file, buffer, size) != (zip_int64_t)size)
        return fl_fail(ctx, FL_INVALID, "%s is damaged (%s)", e->label, zip_file_strerror(e->file));
    return FL_OK;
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
    entry e = {label, file};
    fl_npy_input input = {label, read_from_entry, &e, facts.size, own};
    fl_array *array = fl_add_array(arrays, name);
    FL_TRY(is_array ? fl_parse_npy(ctx, &input, array) : read_plain(ctx, &e, facts.size, array));
    char beyond = 0; /* libzip compares the checksum only on reading past the end */
    if (zip_fread(file, &beyond, 1) != 0)
        return fl_fail(ctx, FL_INVALID, "%s is damaged (%s)", label, zip_file_strerror(file));
    return FL_OK;
}

static fl_status open_archive(fl_context *ctx, const char *path, int flags, zip_t **archive) {
    int code = 0;
    *archive = zip_open(path, flags, &code);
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
    FL_TRY(open_archive(ctx, path, ZIP_RDONLY, &archive));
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

static fl_status write_archive(fl_context *ctx, const char *path, const void *data) {
    const GArray *arrays = data;
    g_autoptr(GPtrArray) preambles = g_ptr_array_new_with_free_func((GDestroyNotify)g_bytes_unref);
    g_autoptr(zip_t) archive = NULL;
    FL_TRY(open_archive(ctx, path, ZIP_CREATE | ZIP_TRUNCATE, &archive));
    zip_register_cancel_callback_with_state(archive, is_cancelled, NULL, ctx);
    bool added = true;
    for (size_t k = 0; k < arrays->len && added; k++)
        added = add_entry(archive, &g_array_index(arrays, fl_array, k), preambles);
    if (!added || zip_close(archive) != 0)
        return fl_fail(ctx, FL_SYSTEM, "%s: %s", path, zip_strerror(archive));
    archive = NULL;
    return FL_OK;
}

fl_status fl_write_zip(fl_context *ctx, const char *path, const GArray *arrays) {
    return fl_write_atomically(ctx, path, write_archive, arrays);
}
