#include "io/folder.h"

#include <dirent.h>
#include <stdlib.h>
#include <string.h>

#include "base/hash.h"
#include "io/file.h"

G_DEFINE_AUTOPTR_CLEANUP_FUNC(DIR, closedir)

static bool is_litter(const char *name) {
    static const char *const LITTER[] = {"__MACOSX", "@eaDir", "$RECYCLE.BIN",
                                         "System Volume Information", NULL};
    return name[0] == '.' || g_strv_contains(LITTER, name);
}

/* Adds one folder's files to `names`, and its folders to `waiting`. */
static fl_status list_folder(fl_context *ctx, const char *root, const char *relative,
                             GQueue *waiting, GPtrArray *names) {
    g_autofree char *folder = g_build_filename(root, relative, NULL);
    g_autoptr(DIR) entries = opendir(folder);
    if (!entries)
        return fl_fail_on_file(ctx, folder);
    for (const struct dirent *entry = readdir(entries); entry; entry = readdir(entries)) {
        if (is_litter(entry->d_name))
            continue;
        char *name = g_build_filename(relative, entry->d_name, NULL);
        g_autofree char *path = entry->d_type == DT_REG ? NULL : g_build_filename(root, name, NULL);
        if (path && g_file_test(path, G_FILE_TEST_IS_DIR))
            g_queue_push_tail(waiting, name);
        else
            g_ptr_array_add(names, name);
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
