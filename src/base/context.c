#include "base/context.h"

#include <omp.h>

fl_status fl_fail(fl_context *ctx, fl_status status, const char *format, ...) {
    fl_status none = FL_OK;
    if (atomic_compare_exchange_strong(&ctx->status, &none, status)) {
        va_list arguments;
        va_start(arguments, format);
        g_vsnprintf(ctx->message, sizeof ctx->message, format, arguments);
        va_end(arguments);
    }
    return status;
}

fl_status fl_check(fl_context *ctx) {
    if (ctx->cancelled && ctx->cancelled(ctx->host))
        fl_fail(ctx, FL_CANCELLED, "interrupted");
    return ctx->status;
}

static bool on_calling_thread(void) {
    for (int level = omp_get_level(); level > 0; level--)
        if (omp_get_ancestor_thread_num(level) != 0)
            return false;
    return true;
}

bool fl_proceed(fl_context *ctx, size_t done, size_t total) {
    if (ctx->progress && total > 0 && on_calling_thread())
        ctx->progress(ctx->host, (double)done / (double)total);
    return fl_check(ctx) == FL_OK;
}
