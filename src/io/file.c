#include "io/file.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

fl_status fl_fail_on_file(fl_context *ctx, const char *path) {
    return fl_fail(ctx, FL_SYSTEM, "%s: %s", path, g_strerror(errno));
}

/* Puts the finished file in place. One that replaces another goes to the disk first, and keeps its
 * mode. */
static fl_status replace(fl_context *ctx, const char *temporary, const char *target,
                         const struct stat *old) {
    if (old) {
        int descriptor = open(temporary, O_RDONLY | O_CLOEXEC);
        if (descriptor < 0 || fsync(descriptor) != 0)
            fl_fail_on_file(ctx, target);
        fchmod(descriptor, old->st_mode & 07777);
        close(descriptor);
    }
    FL_TRY(fl_check(ctx));
    return rename(temporary, target) == 0 ? FL_OK : fl_fail_on_file(ctx, target);
}

/* Messages name the user's file, not the temporary one. */
static void rename_in_message(fl_context *ctx, const char *temporary, const char *path) {
    g_autoptr(GString) message = g_string_new(ctx->message);
    g_string_replace(message, temporary, path, 0);
    g_strlcpy(ctx->message, message->str, sizeof ctx->message);
}

fl_status fl_write_atomically(fl_context *ctx, const char *path, fl_writer *writer,
                              const void *data) {
    struct stat old;
    bool exists = stat(path, &old) == 0;
    if (exists && !S_ISREG(old.st_mode))
        return fl_fail(ctx, FL_INVALID, "%s exists and is not an ordinary file", path);
    if (exists && access(path, W_OK) != 0)
        return fl_fail_on_file(ctx, path);
    g_autofree char *target =
        exists ? realpath(path, NULL) : g_strdup(path); /* a link stays a link */
    g_autofree char *folder = g_path_get_dirname(target ? target : path);
    g_autofree char *temporary = g_build_filename(folder, ".facelab-XXXXXX", NULL);
    int descriptor =
        target ? g_mkstemp_full(temporary, O_RDWR | O_CLOEXEC, exists ? 0600 : 0666) : -1;
    if (descriptor < 0)
        return fl_fail_on_file(ctx, path);
    close(descriptor);
    if (writer(ctx, temporary, data) != FL_OK ||
        replace(ctx, temporary, target, exists ? &old : NULL) != FL_OK) {
        unlink(temporary);
        rename_in_message(ctx, temporary, path);
    }
    return ctx->status;
}

static fl_status write_text(fl_context *ctx, const char *path, const void *data) {
    const fl_text *text = data;
    size_t size = (size_t)(text->end - text->start);
    FILE *file = fopen(path, "wb");
    if (!file)
        return fl_fail_on_file(ctx, path);
    if (fwrite(text->start, 1, size, file) != size)
        fl_fail_on_file(ctx, path);
    return fclose(file) == 0 ? ctx->status : fl_fail_on_file(ctx, path);
}

fl_status fl_write_bytes(fl_context *ctx, const char *path, const void *bytes, size_t size) {
    fl_text text = {.start = bytes, .end = (const char *)bytes + size};
    return fl_write_atomically(ctx, path, write_text, &text);
}

static bool is_litter(const char *name) {
    static const char *const LITTER[] = {"__MACOSX", "@eaDir", "$RECYCLE.BIN",
                                         "System Volume Information", NULL};
    return name[0] == '.' || g_strv_contains(LITTER, name);
}

/* Adds one folder's files to `names`, and its folders to `waiting`. */
static fl_status list_folder(fl_context *ctx, const char *root, const char *relative,
                             GQueue *waiting, GPtrArray *names) {
    g_autoptr(GError) error = NULL;
    g_autofree char *folder = g_build_filename(root, relative, NULL);
    g_autoptr(GDir) entries = g_dir_open(folder, 0, &error);
    if (!entries)
        return fl_fail(ctx, FL_SYSTEM, "%s", error->message);
    for (const char *name = g_dir_read_name(entries); name; name = g_dir_read_name(entries)) {
        g_autofree char *path = g_build_filename(folder, name, NULL);
        if (is_litter(name))
            continue;
        if (g_file_test(path, G_FILE_TEST_IS_DIR))
            g_queue_push_tail(waiting, g_build_filename(relative, name, NULL));
        else
            g_ptr_array_add(names, g_build_filename(relative, name, NULL));
    }
    return fl_check(ctx);
}

static int by_name(const void *left, const void *right) {
    return strcmp(*(char *const *)left, *(char *const *)right);
}

fl_status fl_list_files(fl_context *ctx, const char *folder, GPtrArray *names) {
    g_autoptr(GHashTable) visited =
        g_hash_table_new_full(g_str_hash, g_str_equal, free, NULL); /* links may loop */
    GQueue waiting = G_QUEUE_INIT;
    for (char *next = g_strdup(""); next; next = g_queue_pop_head(&waiting)) {
        g_autofree char *relative = next, *path = g_build_filename(folder, next, NULL);
        char *real = realpath(path, NULL);
        if (ctx->status == FL_OK && (!real || !g_hash_table_contains(visited, real)))
            list_folder(ctx, folder, relative, &waiting, names);
        if (real)
            g_hash_table_add(visited, real);
    }
    g_ptr_array_sort(names, by_name);
    return fl_check(ctx);
}

fl_status fl_hash_files(fl_context *ctx, const char *const *paths, size_t count, fl_matrix *out) {
    FL_TRY(fl_matrix_new(ctx, count, 1, out));
#pragma omp parallel for schedule(dynamic, 16) if (count > 16)
    for (size_t i = 0; i < count; i++) {
        g_autofree char *bytes = NULL;
        g_autoptr(GError) error = NULL;
        size_t size = 0;
        if (fl_proceed(ctx, i, count) && !g_file_get_contents(paths[i], &bytes, &size, &error))
            fl_fail(ctx, FL_SYSTEM, "%s", error->message);
        out->data[i] = fl_hash_bytes(bytes, size, 0);
    }
    return fl_check(ctx);
}
