#include "face/decode.h"

#include <gdk-pixbuf/gdk-pixbuf.h>

fl_status fl_check_image_size(fl_context *ctx, const char *path, int width, int height) {
    if ((double)width * height <= FL_MOST_PIXELS && MAX(width, height) <= FL_LONGEST_SIDE)
        return FL_OK;
    return fl_fail(ctx, FL_INVALID,
                   "%s: %d by %d pixels is past the limit of %d million, or of %d on a side", path,
                   width, height, FL_MOST_PIXELS / 1000000, FL_LONGEST_SIDE);
}

/* What is transparent shows white. */
static fl_status take_grey(fl_pool *pool, GdkPixbuf *decoded, fl_image *out) {
    g_autoptr(GdkPixbuf) upright = gdk_pixbuf_apply_embedded_orientation(decoded);
    if (!upright)
        return fl_fail(pool->ctx, FL_NO_MEMORY, "out of memory while turning an image upright");
    int width = gdk_pixbuf_get_width(upright), height = gdk_pixbuf_get_height(upright),
        channels = gdk_pixbuf_get_n_channels(upright);
    uint8_t *pixels = FL_NEW(pool, uint8_t, (size_t)width * height);
    FL_TRY(fl_check(pool->ctx));
    *out = (fl_image){pixels, width, height, 1, width, height};
    for (size_t y = 0; y < (size_t)height; y++) {
        const uint8_t *from =
            gdk_pixbuf_read_pixels(upright) + y * gdk_pixbuf_get_rowstride(upright);
        for (int x = 0; x < width; x++, from += channels) {
            int grey = fl_grey(from[0], from[1], from[2]);
            *pixels++ =
                (uint8_t)(channels == 3 ? grey
                                        : (grey * from[3] + 255 * (255 - from[3]) + 127) / 255);
        }
    }
    return FL_OK;
}

/* From the path, not the bytes: gdk-pixbuf's incremental loader takes a cut PNG for a whole one. */
static fl_status decode_other(fl_pool *pool, const fl_encoded *file, fl_image *out) {
    int width = 0, height = 0;
    gdk_pixbuf_get_file_info(file->path, &width, &height);
    FL_TRY(fl_check_image_size(pool->ctx, file->path, width, height));
    g_autoptr(GError) error = NULL;
    g_autoptr(GdkPixbuf) decoded = gdk_pixbuf_new_from_file(file->path, &error);
    if (!decoded)
        return fl_fail(pool->ctx, FL_INVALID, "%s: cannot read the image (%s)", file->path,
                       error ? error->message : "it is empty");
    return take_grey(pool, decoded, out);
}

fl_status fl_open_picture(fl_pool *pool, const fl_picture *picture, int least_side,
                          double most_shrink, fl_image *out) {
    if (!picture->path) {
        *out = (fl_image){picture->pixels, picture->width, picture->height, 1,
                          picture->width,  picture->height};
        return FL_OK;
    }
    g_autoptr(GError) error = NULL;
    g_autofree char *bytes = NULL;
    size_t size = 0;
    if (!g_file_get_contents(picture->path, &bytes, &size, &error))
        return fl_fail(pool->ctx, FL_SYSTEM, "%s", error->message);
    fl_encoded file = {picture->path, (const uint8_t *)bytes, size, least_side, most_shrink};
    return (size > 2 && file.bytes[0] == 0xFF && file.bytes[1] == 0xD8
                ? fl_decode_jpeg
                : decode_other)(pool, &file, out);
}
