/* What every core function is given: a place for its error, a seed, and the host's hooks.
 *
 * The first failure sticks to the context, whichever thread meets it. So a run of allocations
 * needs one fl_check, and a parallel loop winds down once fl_proceed turns false. */
#pragma once

#include <glib.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef enum { FL_OK, FL_INVALID, FL_NO_MEMORY, FL_CANCELLED, FL_SYSTEM } fl_status;

typedef struct {
    _Atomic fl_status status;
    char message[1024];
    uint32_t seed;
    void *host;
    bool (*cancelled)(void *host);              /* optional; called from any thread */
    void (*progress)(void *host, double share); /* optional; called from the calling thread */
    atomic_size_t matrix_bytes;     /* allocated so far, for a host that collects garbage */
    atomic_long failing_allocation; /* for tests: this one, counted from 1, fails */
} fl_context;

/* Records a failure, unless there is one already, and returns `status`. */
fl_status fl_fail(fl_context *ctx, fl_status status, const char *format, ...) G_GNUC_PRINTF(3, 4);

/* The failure so far, or FL_CANCELLED if the host wants the work stopped. */
fl_status fl_check(fl_context *ctx);

/* Reports progress, and says whether to go on. */
bool fl_proceed(fl_context *ctx, size_t done, size_t total);

#define FL_TRY(call)                                                                               \
    do {                                                                                           \
        fl_status tried = (call);                                                                  \
        if (tried != FL_OK)                                                                        \
            return tried;                                                                          \
    } while (0)
