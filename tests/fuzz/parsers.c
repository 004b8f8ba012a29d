/* A libFuzzer harness for the parsers that facelab has of its own. FUZZ_PARSER names which. */
#include <string.h>

#include "face/decode.h"
#include "io/array.h"
#include "io/pts.h"
#include "io/table.h"

static fl_status read_from_text(fl_context *ctx, void *source, void *buffer, size_t size) {
    fl_text *rest = source;
    if (size > (size_t)(rest->end - rest->start))
        return fl_fail(ctx, FL_INVALID, "cut short");
    memcpy(buffer, rest->start, size);
    rest->start += size;
    return FL_OK;
}

static void parse_npy(fl_context *ctx, fl_text text) {
    g_autoptr(GArray) arrays = fl_arrays_new(true);
    size_t size = (size_t)(text.end - text.start);
    fl_parse_npy(ctx, &(fl_npy_input){"input", read_from_text, &text, size, size % 2},
                 fl_add_array(arrays, "X"));
}

/* A table that is read must have a description for each of its columns. */
static void parse_table(fl_context *ctx, const fl_text *text, fl_table_reader *reader) {
    g_auto(fl_table) table = {0};
    if (reader(ctx, text, &(fl_table_options){0}, &table) == FL_OK)
        g_assert(table.columns->len == table.values.cols);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    const char *parser = g_getenv("FUZZ_PARSER");
    fl_context ctx = {0};
    FL_POOL(pool, &ctx);
    fl_text text = fl_text_over("input", (const char *)bytes, size);
    double shape[FL_SHAPE_SIZE];
    fl_image image;
    if (g_strcmp0(parser, "npy") == 0)
        parse_npy(&ctx, text);
    else if (g_strcmp0(parser, "pts") == 0)
        fl_parse_pts(&ctx, &text, shape);
    else if (g_strcmp0(parser, "jpeg") == 0)
        fl_decode_jpeg(&pool, &(fl_encoded){"input", bytes, size, 16, 8}, &image);
    else if (g_strcmp0(parser, "arff") == 0)
        parse_table(&ctx, &text, fl_read_arff);
    else if (g_strcmp0(parser, "libsvm") == 0 || fl_looks_like_libsvm(&text))
        parse_table(&ctx, &text, fl_read_libsvm);
    else
        parse_table(&ctx, &text, fl_read_delimited);
    return 0;
}
