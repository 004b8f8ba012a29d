/* Allocation that reports failure through the context, and the memory budget. */
#pragma once

#include "base/context.h"

/* Zeroed memory to pass to free(), or NULL with the failure recorded. */
void *fl_allocate(fl_context *ctx, size_t count, size_t size);

/* The same, not zeroed. */
void *fl_allocate_unset(fl_context *ctx, size_t count, size_t size);

/* Bytes that this process may still take: the least that the machine, its control group, its
 * address-space limit and FACELAB_MEMORY (in gigabytes) allow. */
double fl_memory_available(void);

/* The most bytes that this process has held. */
double fl_memory_peak(void);

/* Refuses a job that would not fit, before it starts. `advice` names the alternatives. */
fl_status fl_reserve(fl_context *ctx, double bytes, const char *job, const char *advice);

/* Scratch memory that is freed when the pool leaves its scope. Each thread needs its own. */
typedef struct {
    fl_context *ctx;
    void *last;
} fl_pool;

void *fl_pool_take(fl_pool *pool, size_t count, size_t size);
void fl_pool_clear(fl_pool *pool);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(fl_pool, fl_pool_clear)

// NOLINTNEXTLINE(bugprone-macro-parentheses): `name` is being declared
#define FL_POOL(name, context) g_auto(fl_pool) name = {.ctx = (context)}

/* Zeroed and aligned to a cache line; NULL on failure, so call fl_check before using it. */
#define FL_NEW(pool, type, count) ((type *)fl_pool_take((pool), (count), sizeof(type)))
