#include "io/process.h"

#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "io/file.h"

static void close_files(fl_process *p) {
    for (int k = 0; k < FL_STREAMS; k++)
        close(p->stream[k]);
    close(p->orders[0]);
    close(p->orders[1]);
    p->child = 0;
}

/* Both ends of the pipe stay open here, so that writing to a dead program raises no signal. */
static bool open_files(fl_process *p) {
    *p = (fl_process){.orders = {-1, -1}};
    for (int k = 0; k < FL_STREAMS; k++)
        p->stream[k] = memfd_create("stream", MFD_CLOEXEC);
    return pipe2(p->orders, O_CLOEXEC) == 0;
}

static bool hand_over(const fl_process *p, const fl_errand *errand) {
    for (int k = 0; k < FL_STREAMS; k++)
        if (ftruncate(p->stream[k], 0) != 0 || lseek(p->stream[k], 0, SEEK_SET) != 0)
            return false;
    return pwrite(p->stream[0], errand->input, errand->size, 0) == (ssize_t)errand->size &&
           (!errand->order || write(p->orders[1], errand->order, strlen(errand->order)) > 0);
}

static void leave_process_group(void *unused G_GNUC_UNUSED) {
    setpgid(0, 0);
}

static fl_status start(fl_context *ctx, fl_process *p, const fl_errand *errand) {
    g_autoptr(GError) error = NULL;
    if (!g_spawn_async_with_pipes_and_fds(
            NULL, errand->arguments, NULL, G_SPAWN_SEARCH_PATH | G_SPAWN_DO_NOT_REAP_CHILD,
            leave_process_group, NULL, p->stream[0], p->stream[1], p->stream[2], p->orders,
            (const int[]){3}, errand->order != NULL, &p->child, NULL, NULL, NULL, &error))
        return fl_fail(ctx, FL_SYSTEM, "%s", error->message);
    return FL_OK;
}

static bool has_signed_off(const fl_process *p) {
    char end[2];
    return pread(p->stream[2], end, 2, lseek(p->stream[2], 0, SEEK_CUR) - 2) == 2 &&
           memcmp(end, "\4\n", 2) == 0;
}

/* Returns whether it did the errand. */
static bool wait_for(fl_context *ctx, fl_process *p, bool may_stay) {
    int status = 0;
    for (; waitpid(p->child, &status, WNOHANG) == 0; g_usleep(300))
        if (fl_check(ctx) != FL_OK)
            kill(p->child, SIGKILL);
        else if (may_stay && has_signed_off(p))
            return true;
    p->child = 0;
    return WIFEXITED(status) && WEXITSTATUS(status) == 0;
}

static GBytes *contents_of(int file) {
    g_autoptr(GMappedFile) mapped = g_mapped_file_new_from_fd(file, FALSE, NULL);
    return mapped ? g_mapped_file_get_bytes(mapped) : g_bytes_new("", 0);
}

static fl_status run_errand(fl_context *ctx, fl_process *p, const fl_errand *errand,
                            fl_outcome *out) {
    if (!(p->child || open_files(p)) || !hand_over(p, errand))
        return fl_fail_on_file(ctx, errand->arguments[0]);
    if (!p->child)
        FL_TRY(start(ctx, p, errand));
    out->succeeded = wait_for(ctx, p, errand->order != NULL);
    out->output = contents_of(p->stream[1]);
    out->errors = contents_of(p->stream[2]);
    return fl_check(ctx);
}

fl_status fl_run(fl_context *ctx, fl_process *process, const fl_errand *errand, fl_outcome *out) {
    if (process->child && waitpid(process->child, NULL, WNOHANG) != 0)
        close_files(process);
    fl_status status = run_errand(ctx, process, errand, out);
    if (!process->child)
        close_files(process);
    return status;
}

void fl_dismiss(fl_process *process) {
    if (!process->child)
        return;
    kill(process->child, SIGKILL);
    waitpid(process->child, NULL, 0);
    close_files(process);
}

void fl_outcome_clear(fl_outcome *outcome) {
    g_clear_pointer(&outcome->output, g_bytes_unref);
    g_clear_pointer(&outcome->errors, g_bytes_unref);
}
