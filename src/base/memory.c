#include "base/memory.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>

enum { CACHE_LINE = 64, HUGE_PAGE = 2 << 20, WORTH_CHECKING = 64 << 20 };

/* The number that follows `label` in a kernel file; `otherwise` if there is none. */
static double number_in(const char *folder, const char *file, const char *label, double otherwise) {
    g_autofree char *path = g_build_filename(folder, file, NULL);
    g_autofree char *text = NULL;
    const char *found = g_file_get_contents(path, &text, NULL, NULL) ? strstr(text, label) : NULL;
    if (!found)
        return otherwise;
    char *end = NULL;
    double number = g_ascii_strtod(found + strlen(label), &end);
    return end == found + strlen(label) ? otherwise : number;
}

/* The room left in a control group and each group above it. Cached files count as free. */
static double room_in_groups(const char *root, const char *group, const char *limit_file,
                             const char *use_label) {
    g_autofree char *folder = g_build_filename(root, group, NULL);
    double room = INFINITY;
    while (strlen(folder) >= strlen(root)) {
        room = fmin(room, number_in(folder, limit_file, "", INFINITY) -
                              number_in(folder, "memory.stat", use_label, 0));
        *strrchr(folder, '/') = '\0';
    }
    return room;
}

static double room_in_control_group(void) {
    g_autofree char *text = NULL;
    if (!g_file_get_contents("/proc/self/cgroup", &text, NULL, NULL))
        return INFINITY;
    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
    double room = INFINITY;
    for (char **line = lines; *line; line++) {
        const char *version_1 = strstr(*line, ":memory:");
        if (version_1)
            room = fmin(room, room_in_groups("/sys/fs/cgroup/memory", version_1 + 8,
                                             "memory.limit_in_bytes", "total_rss "));
        else if (g_str_has_prefix(*line, "0::"))
            room = fmin(room, room_in_groups("/sys/fs/cgroup", *line + 3, "memory.max", "anon "));
    }
    return room;
}

double fl_memory_available(void) {
    double room = 1024 * number_in("/proc", "meminfo", "MemAvailable:", INFINITY);
    room = fmin(room, room_in_control_group());
    struct rlimit limit;
    if (getrlimit(RLIMIT_AS, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY)
        room = fmin(room, (double)limit.rlim_cur -
                              1024 * number_in("/proc/self", "status", "VmSize:", 0));
    const char *cap = g_getenv("FACELAB_MEMORY");
    if (cap && g_ascii_strtod(cap, NULL) > 0)
        room = fmin(room, 1e9 * g_ascii_strtod(cap, NULL) -
                              1024 * number_in("/proc/self", "status", "RssAnon:", 0));
    return fmax(room, 0);
}

double fl_memory_peak(void) {
    return 1024 * number_in("/proc/self", "status", "VmHWM:", 0);
}

fl_status fl_reserve(fl_context *ctx, double bytes, const char *job, const char *advice) {
    double available = bytes < WORTH_CHECKING ? INFINITY : fl_memory_available();
    if (bytes <= available)
        return FL_OK;
    return fl_fail(ctx, FL_NO_MEMORY, "%s needs %.2f GB of memory and %.2f GB is free; %s", job,
                   bytes / 1e9, available / 1e9, advice);
}

/* Huge pages make the first touch of a large array several times cheaper. */
static void ask_for_huge_pages(char *memory, size_t bytes) {
    size_t lead = -(uintptr_t)memory % HUGE_PAGE;
    if (bytes >= lead + HUGE_PAGE)
        madvise(memory + lead, (bytes - lead) / HUGE_PAGE * HUGE_PAGE, MADV_HUGEPAGE);
}

/* A fresh page that is read before it is written, as a sum is, faults twice and stalls every
 * thread. So zeros are written here, except in a large array, whose pages the threads share out. */
static void *allocate(fl_context *ctx, size_t count, size_t size, bool zeroed) {
    double bytes = (double)count * (double)size;
    if (fl_reserve(ctx, bytes, "an array", "use fewer rows or features") != FL_OK)
        return NULL;
    bool told_to_fail = ctx->failing_allocation > 0 && --ctx->failing_allocation == 0;
    bool lazily = zeroed && bytes > 4 * HUGE_PAGE;
    char *memory = told_to_fail ? NULL
                   : lazily     ? calloc(MAX(count, 1), MAX(size, 1))
                                : reallocarray(NULL, MAX(count, 1), MAX(size, 1));
    if (!memory) {
        fl_fail(ctx, FL_NO_MEMORY, "out of memory: could not get %.0f bytes", bytes);
        return NULL;
    }
    ask_for_huge_pages(memory, count * size);
    if (zeroed && !lazily)
        explicit_bzero(memory, count * size); /* a compiler may fold memset back into calloc */
    return memory;
}

void *fl_allocate(fl_context *ctx, size_t count, size_t size) {
    return allocate(ctx, count, size, true);
}

void *fl_allocate_unset(fl_context *ctx, size_t count, size_t size) {
    return allocate(ctx, count, size, false);
}

/* Each block starts with a pointer to the one before it. */
void *fl_pool_take(fl_pool *pool, size_t count, size_t size) {
    size_t bytes = 0;
    if (__builtin_mul_overflow(count, size, &bytes) ||
        __builtin_add_overflow(bytes, CACHE_LINE, &bytes))
        bytes = SIZE_MAX;
    char *block = fl_allocate(pool->ctx, bytes, 1);
    if (!block)
        return NULL;
    *(void **)block = pool->last;
    pool->last = block;
    return block + (CACHE_LINE - (uintptr_t)block % CACHE_LINE);
}

void fl_pool_clear(fl_pool *pool) {
    while (pool->last) {
        void *block = pool->last;
        pool->last = *(void **)block;
        free(block);
    }
}
