/* NumPy's .npy format, versions 1 to 3: a magic string, a Python dictionary that gives the type,
 * order and shape, then the values. Pickled objects are refused, since loading them runs code. */
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "io/array.h"

enum { MOST_HEADER = 65536, RUN_BYTES = 1 << 26 };

typedef struct {
    fl_number_type type;
    bool by_columns;
    size_t rank, rows, cols, header_size;
} layout;

static fl_status damaged(fl_context *ctx, const fl_npy_input *input) {
    return fl_fail(ctx, FL_INVALID, "%s is damaged, or is not a NumPy array", input->path);
}

static const char *value_of(const char *header, const char *key) {
    const char *at = strstr(header, key);
    return at ? at + strlen(key) + strspn(at + strlen(key), ": ") : "";
}

static bool parse_shape(const char *at, layout *l) {
    l->rows = l->cols = 1;
    if (*at++ != '(')
        return false;
    for (char *end = NULL; g_ascii_isdigit(*at); at = end + strspn(end, "L, ")) {
        uint64_t length = g_ascii_strtoull(at, &end, 10);
        size_t *side = l->rank++ == 0 ? &l->rows : &l->cols;
        if (__builtin_mul_overflow(*side, length, side))
            return false;
    }
    return *at == ')';
}

static fl_status parse_header(fl_context *ctx, const fl_npy_input *input, const char *header,
                              layout *l) {
    const char *type = value_of(header, "'descr'");
    if (strlen(type) < 4 || !parse_shape(value_of(header, "'shape'"), l))
        return damaged(ctx, input);
    l->by_columns = l->rank > 1 && g_str_has_prefix(value_of(header, "'fortran_order'"), "True");
    l->type = (fl_number_type){type[2], g_ascii_strtoull(type + 3, NULL, 10), type[1] == '>'};
    bool text = (type[2] == 'U' || type[2] == 'S') && type[1] != '>' && l->type.size > 0 &&
                l->type.size < MOST_HEADER && l->cols == 1;
    if (*type != '\'' || !(text || fl_number_type_known(l->type)) || (l->by_columns && l->rank > 2))
        return fl_fail(ctx, FL_INVALID,
                       "%s holds objects, records or another type that is not read; save it with "
                       "astype(float, order=\"C\") or astype(str)",
                       input->path);
    l->type.size *= type[2] == 'U' ? 4 : 1;
    if ((double)l->rows * (double)l->cols * (double)l->type.size !=
        (double)input->size - (double)l->header_size)
        return damaged(ctx, input);
    return FL_OK;
}

static fl_status read_layout(fl_context *ctx, const fl_npy_input *input, layout *l) {
    char magic[8];
    uint32_t length = 0;
    if (input->size < 12)
        return damaged(ctx, input);
    FL_TRY(input->read(ctx, input->source, magic, sizeof magic));
    size_t length_size = magic[6] == 1 ? 2 : 4;
    FL_TRY(input->read(ctx, input->source, &length, length_size));
    l->header_size = sizeof magic + length_size + length;
    if (memcmp(magic, "\x93NUMPY", 6) != 0 || length > MOST_HEADER || l->header_size > input->size)
        return damaged(ctx, input);
    g_autofree char *header = g_malloc0(length + 1);
    FL_TRY(input->read(ctx, input->source, header, length));
    return parse_header(ctx, input, header, l);
}

static fl_status read_texts(fl_context *ctx, const fl_npy_input *input, const layout *l,
                            fl_array *out) {
    FL_TRY(fl_reserve(ctx, (double)l->rows * (double)(l->type.size + 40), input->path,
                      "keep fewer rows"));
    FL_POOL(pool, ctx);
    gunichar *stored = FL_NEW(&pool, gunichar, l->type.size / sizeof(gunichar) + 2);
    FL_TRY(fl_check(ctx));
    out->texts = g_ptr_array_new_with_free_func(g_free);
    for (size_t i = 0; i < l->rows; i++) {
        FL_TRY(input->read(ctx, input->source, stored, l->type.size));
        char *text = l->type.kind == 'U' ? g_ucs4_to_utf8(stored, -1, NULL, NULL, NULL)
                                         : g_strdup((char *)stored);
        if (!text)
            return damaged(ctx, input);
        g_ptr_array_add(out->texts, text);
    }
    return FL_OK;
}

static fl_status read_numbers(fl_context *ctx, const fl_npy_input *input, const layout *l,
                              fl_matrix *out) {
    FL_POOL(pool, ctx);
    bool direct = l->type.kind == 'f' && l->type.size == sizeof(double) && !l->type.swapped;
    size_t count = l->rows * l->cols, run = RUN_BYTES / (direct ? 8 : 1024);
    char *stored = FL_NEW(&pool, char, direct ? 0 : run * l->type.size);
    FL_TRY(fl_reserve(ctx, 8.0 * (double)count, input->path, "keep fewer rows or columns"));
    FL_TRY(fl_matrix_to_fill(ctx, l->by_columns ? l->cols : l->rows,
                             l->by_columns ? l->rows : l->cols, out));
    for (size_t first = 0; first < count && fl_proceed(ctx, first, count); first += run) {
        size_t size = MIN(run, count - first);
        FL_TRY(input->read(ctx, input->source, direct ? (void *)(out->data + first) : stored,
                           size * l->type.size));
        if (!direct)
            fl_widen(l->type, stored, size, out->data + first);
    }
    return fl_check(ctx);
}

fl_status fl_parse_npy(fl_context *ctx, const fl_npy_input *input, fl_array *out) {
    layout l = {0};
    FL_TRY(read_layout(ctx, input, &l));
    out->vector = l.rank < 2;
    if (l.type.kind == 'U' || l.type.kind == 'S')
        return read_texts(ctx, input, &l, out);
    if (input->keep_bytes && l.type.kind == 'u' && l.type.size == 1) {
        char *bytes = fl_allocate(ctx, l.rows, l.cols);
        if (!bytes)
            return FL_NO_MEMORY;
        out->bytes = g_bytes_new_with_free_func(bytes, l.rows * l.cols, free, bytes);
        return input->read(ctx, input->source, bytes, l.rows * l.cols);
    }
    if (!l.by_columns)
        return read_numbers(ctx, input, &l, &out->numbers);
    g_auto(fl_matrix) turned = {0};
    FL_TRY(read_numbers(ctx, input, &l, &turned));
    return fl_transpose(ctx, &turned, &out->numbers);
}

typedef struct {
    const char *path;
    int descriptor;
    off_t offset;
} open_file;

/* A large read is mostly page faults and copying, which threads can share. */
static fl_status read_from_file(fl_context *ctx, void *source, void *buffer, size_t size) {
    enum { PART = 1 << 20 };
    open_file *file = source;
#pragma omp parallel for if (size > PART)
    for (size_t at = 0; at < size; at += PART)
        if (pread(file->descriptor, (char *)buffer + at, MIN(PART, size - at),
                  file->offset + (off_t)at) != (ssize_t)MIN(PART, size - at))
            fl_fail(ctx, FL_SYSTEM, "%s cannot be read to its end", file->path);
    file->offset += (off_t)size;
    return fl_check(ctx);
}

fl_status fl_read_npy(fl_context *ctx, const char *path, GArray *arrays) {
    struct stat facts;
    open_file file = {path, stat(path, &facts) == 0 ? open(path, O_RDONLY | O_CLOEXEC) : -1, 0};
    if (file.descriptor < 0)
        return fl_fail_on_file(ctx, path);
    fl_npy_input input = {path, read_from_file, &file, (uint64_t)facts.st_size, false};
    fl_status status = fl_parse_npy(ctx, &input, fl_add_array(arrays, "X"));
    close(file.descriptor);
    return status;
}

static void append_texts(GString *out, const GPtrArray *texts, size_t longest) {
    for (size_t i = 0; i < texts->len; i++) {
        g_autofree char *valid = g_utf8_make_valid(texts->pdata[i], -1);
        glong length = 0;
        g_autofree gunichar *wide = g_utf8_to_ucs4_fast(valid, -1, &length);
        g_string_append_len(out, (const char *)wide, (gssize)(length * sizeof *wide));
        for (size_t k = length; k < longest; k++)
            g_string_append_len(out, "\0\0\0", sizeof *wide);
    }
}

GBytes *fl_npy_preamble(const fl_array *array) {
    size_t longest = 1, rows = array->texts   ? array->texts->len
                               : array->bytes ? g_bytes_get_size(array->bytes)
                                              : array->numbers.rows;
    for (size_t i = 0; array->texts && i < rows; i++)
        longest = MAX(longest, strlen(array->texts->pdata[i]));
    GString *out = g_string_new_len("\x93NUMPY\x01\x00\x00\x00", 10);
    if (array->texts)
        g_string_append_printf(out, "{'descr': '<U%zu'", longest);
    else
        g_string_append_printf(out, "{'descr': '%s'", array->bytes ? "|u1" : "<f8");
    g_string_append_printf(out, ", 'fortran_order': False, 'shape': (%zu,", rows);
    if (!array->vector)
        g_string_append_printf(out, " %zu", array->numbers.cols);
    g_string_append(out, "), }");
    while ((out->len + 1) % 64 != 0)
        g_string_append_c(out, ' ');
    g_string_append_c(out, '\n');
    out->str[8] = (char)(out->len - 10);
    if (array->texts)
        append_texts(out, array->texts, longest);
    return g_string_free_to_bytes(out);
}
