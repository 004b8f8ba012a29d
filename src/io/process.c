#include "io/process.h"

#include <signal.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "io/file.h"

enum { STREAMS = 3 };

/* The three streams are files in memory, so neither side can block the other. */
typedef struct {
    int file[STREAMS];
} streams;

static void streams_clear(streams *s) {
    for (int k = 0; k < STREAMS; k++)
        if (s->file[k] >= 0)
            close(s->file[k]);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(streams, streams_clear)

static void leave_process_group(void *unused G_GNUC_UNUSED) {
    setpgid(0, 0);
}

static GBytes *contents_of(int file) {
    g_autoptr(GMappedFile) mapped = g_mapped_file_new_from_fd(file, FALSE, NULL);
    return mapped ? g_mapped_file_get_bytes(mapped) : g_bytes_new("", 0);
}

static bool wait_for(fl_context *ctx, GPid child) {
    int status = 0;
    while (waitpid(child, &status, WNOHANG) == 0) {
        if (fl_check(ctx) != FL_OK)
            kill(child, SIGKILL);
        g_usleep(1000);
    }
    return WIFEXITED(status) && WEXITSTATUS(status) == 0;
}

fl_status fl_run(fl_context *ctx, const char *const *arguments, const char *input, size_t size,
                 fl_outcome *out) {
    g_auto(streams) s = {{memfd_create("in", MFD_CLOEXEC), memfd_create("out", MFD_CLOEXEC),
                          memfd_create("err", MFD_CLOEXEC)}};
    if (s.file[1] < 0 || s.file[2] < 0 || pwrite(s.file[0], input, size, 0) != (ssize_t)size)
        return fl_fail_on_file(ctx, arguments[0]);
    g_autoptr(GError) error = NULL;
    GPid child = 0;
    if (!g_spawn_async_with_fds(
            NULL, (char **)arguments, NULL, G_SPAWN_SEARCH_PATH | G_SPAWN_DO_NOT_REAP_CHILD,
            leave_process_group, NULL, &child, s.file[0], s.file[1], s.file[2], &error))
        return fl_fail(ctx, FL_SYSTEM, "%s", error->message);
    out->succeeded = wait_for(ctx, child);
    out->output = contents_of(s.file[1]);
    out->errors = contents_of(s.file[2]);
    return fl_check(ctx);
}

void fl_outcome_clear(fl_outcome *outcome) {
    g_clear_pointer(&outcome->output, g_bytes_unref);
    g_clear_pointer(&outcome->errors, g_bytes_unref);
}
