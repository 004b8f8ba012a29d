#include "io/text.h"

#include <string.h>
#include <sys/mman.h>
#include <unistd.h>
#include <zlib.h>

G_DEFINE_AUTO_CLEANUP_FREE_FUNC(gzFile, gzclose, NULL)

static const double MOST_UNPACKED = 16e9;

/* zlib passes plain bytes through, so this reads pipes too. */
static fl_status read_stream(fl_context *ctx, fl_text *text) {
    enum { RUN = 1 << 22 };
    g_auto(gzFile) file = gzopen(text->path, "rb");
    if (!file)
        return fl_fail_on_file(ctx, text->path);
    gzbuffer(file, RUN / 16);
    g_autofree char *bytes = NULL;
    size_t size = 0, room = 0;
    for (int got = 1; got > 0; size += (size_t)MAX(got, 0)) {
        FL_TRY(fl_check(ctx));
        if ((double)size > MOST_UNPACKED)
            return fl_fail(ctx, FL_INVALID, "%s unpacks to more than the limit of %.0f GB",
                           text->path, MOST_UNPACKED / 1e9);
        if (size + RUN > room) {
            FL_TRY(fl_reserve(ctx, (double)size, text->path,
                              "unpack it first, so that it can be read in place"));
            char *larger = g_try_realloc(bytes, room = size + size / 2 + RUN);
            if (!larger)
                return fl_fail(ctx, FL_NO_MEMORY, "%s: out of memory while unpacking it",
                               text->path);
            bytes = larger;
        }
        got = gzread(file, bytes + size, RUN);
    }
    int code = Z_OK;
    const char *problem = gzerror(file, &code);
    if (code != Z_OK)
        return fl_fail(ctx, FL_INVALID, "%s", problem);
    text->bytes = g_bytes_new_take(g_steal_pointer(&bytes), size);
    return FL_OK;
}

static fl_status map_file(fl_context *ctx, fl_text *text) {
    g_autoptr(GError) error = NULL;
    g_autoptr(GMappedFile) file = g_mapped_file_new(text->path, FALSE, &error);
    if (!file)
        return fl_fail(ctx, FL_SYSTEM, "%s", error->message);
    text->bytes = g_mapped_file_get_bytes(file);
    text->mapped = true;
    return FL_OK;
}

static fl_status convert(fl_context *ctx, const char *encoding, fl_text *text) {
    g_autoptr(GError) error = NULL;
    g_autoptr(GBytes) raw = g_steal_pointer(&text->bytes);
    size_t size = 0;
    const char *bytes = g_bytes_get_data(raw, &size);
    char *converted =
        g_convert(size ? bytes : "", (gssize)size, "UTF-8", encoding, NULL, &size, &error);
    if (!converted)
        return fl_fail(ctx, FL_INVALID, "%s cannot be read with encoding = \"%s\": %s", text->path,
                       encoding, error->message);
    text->bytes = g_bytes_new_take(converted, size);
    text->mapped = false;
    return FL_OK;
}

fl_text fl_text_over(const char *path, const char *start, size_t size) {
    start = size ? start : "";
    fl_text text = {.path = path, .start = start, .end = start + size};
    if (size >= 3 && memcmp(start, "\xEF\xBB\xBF", 3) == 0)
        text.start += 3;
    text.newline = memchr(start, '\n', size) ? '\n' : '\r';
    return text;
}

fl_status fl_read_text(fl_context *ctx, const char *path, const char *encoding, fl_text *out) {
    g_autofree char *lower = g_ascii_strdown(path, -1);
    bool in_place = !g_str_has_suffix(lower, ".gz") && g_file_test(path, G_FILE_TEST_IS_REGULAR);
    out->path = path;
    FL_TRY(in_place ? map_file(ctx, out) : read_stream(ctx, out));
    if (encoding)
        FL_TRY(convert(ctx, encoding, out));
    fl_text text =
        fl_text_over(path, g_bytes_get_data(out->bytes, NULL), g_bytes_get_size(out->bytes));
    text.bytes = out->bytes;
    text.mapped = out->mapped;
    *out = text;
    return FL_OK;
}

void fl_text_clear(fl_text *text) {
    g_clear_pointer(&text->bytes, g_bytes_unref);
}

const char *fl_line_end(const fl_text *text, const char *at) {
    const char *newline = memchr(at, text->newline, (size_t)(text->end - at));
    return newline ? newline + 1 : text->end;
}

void fl_text_release(const fl_text *text, const char *from, const char *to) {
    from -= (uintptr_t)from % (uintptr_t)getpagesize();
    if (text->mapped && to > from)
        madvise((void *)from, (size_t)(to - from), MADV_DONTNEED);
}
