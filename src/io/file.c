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

/* The file is made in a private folder: ext4 flushes one that was made first and then overwritten.
 */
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
    g_autofree char *workshop = g_build_filename(folder, ".facelab-XXXXXX", NULL);
    struct stat made;
    if (!target || !g_mkdtemp(workshop) || stat(workshop, &made) != 0)
        return fl_fail_on_file(ctx, path);
    if ((made.st_mode & S_IRWXU) != S_IRWXU) /* the umask is meant for files */
        chmod(workshop, made.st_mode | S_IRWXU);
    g_autofree char *temporary = g_build_filename(workshop, "part", NULL);
    if (writer(ctx, temporary, data) != FL_OK ||
        replace(ctx, temporary, target, exists ? &old : NULL) != FL_OK) {
        unlink(temporary);
        rename_in_message(ctx, temporary, path);
    }
    rmdir(workshop);
    return ctx->status;
}

static fl_status write_bytes(fl_context *ctx, const char *path, const void *data) {
    const GString *bytes = data;
    FILE *file = fopen(path, "wb");
    if (!file)
        return fl_fail_on_file(ctx, path);
    if (fwrite(bytes->str, 1, bytes->len, file) != bytes->len)
        fl_fail_on_file(ctx, path);
    return fclose(file) == 0 ? ctx->status : fl_fail_on_file(ctx, path);
}

fl_status fl_write_bytes(fl_context *ctx, const char *path, const void *bytes, size_t size) {
    return fl_write_atomically(ctx, path, write_bytes,
                               &(GString){.str = (char *)bytes, .len = size});
}
