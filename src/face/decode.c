#include <gdk-pixbuf/gdk-pixbuf.h>
#include <string.h>

#include "base/simd.h"
#include "face/image.h"

typedef struct {
    bool jpeg;
    int least_side;
    double most_shrink;
    int width, height, shrink;
} request;

/* gdk-pixbuf fills the missing part of a cut JPEG with grey and calls that a success. The end marker
 * cannot occur inside a scan, but a thumbnail has its own, so segments before the scan are skipped. */
static bool jpeg_is_whole(const uint8_t *bytes, size_t size) {
    size_t at = 2;
    while (at + 4 <= size && !(bytes[at] == 0xFF && bytes[at + 1] == 0xDA))
        at += bytes[at] != 0xFF || bytes[at + 1] == 0xFF ? 1 : 2 + ((size_t)bytes[at + 2] << 8 | bytes[at + 3]);
    for (size_t end = size; end >= at + 2; end--)
        if (bytes[end - 2] == 0xFF && bytes[end - 1] == 0xD9)
            return true;
    return false;
}

static bool too_large(const request *r) {
    return (double)r->width * r->height > FL_MOST_PIXELS;
}

/* libjpeg shrinks by 2, 4 or 8 as it decodes. The size 0 stops the loader. */
static void choose_size(GdkPixbufLoader *loader, int width, int height, request *r) {
    r->width = width;
    r->height = height;
    while (r->jpeg && r->shrink < 8 && 2 * r->shrink <= r->most_shrink && MAX(width, height) / (2 * r->shrink) >= r->least_side)
        r->shrink *= 2;
    if (too_large(r))
        gdk_pixbuf_loader_set_size(loader, 0, 0);
    else if (r->shrink > 1)
        gdk_pixbuf_loader_set_size(loader, (width + r->shrink - 1) / r->shrink, (height + r->shrink - 1) / r->shrink);
}

/* Rec. 601 luma; what is transparent shows white. */
FL_VECTORISED static void grey_row(const uint8_t *restrict from, bool alpha, size_t width, uint8_t *restrict to) {
    if (!alpha) {
#pragma omp simd
        for (size_t x = 0; x < width; x++)
            to[x] = (uint8_t)((uint16_t)(77 * from[3 * x] + 150 * from[3 * x + 1] + 29 * from[3 * x + 2] + 128) >> 8);
        return;
    }
    for (size_t x = 0; x < width; x++, from += 4) {
        int grey = (77 * from[0] + 150 * from[1] + 29 * from[2] + 128) >> 8;
        to[x] = (uint8_t)((grey * from[3] + 255 * (255 - from[3]) + 127) / 255);
    }
}

static fl_status take_grey(fl_pool *pool, GdkPixbuf *decoded, const request *r, fl_image *out) {
    g_autoptr(GdkPixbuf) upright = gdk_pixbuf_apply_embedded_orientation(decoded);
    if (!upright)
        return fl_fail(pool->ctx, FL_NO_MEMORY, "out of memory while turning an image upright");
    int width = gdk_pixbuf_get_width(upright), height = gdk_pixbuf_get_height(upright);
    uint8_t *pixels = FL_NEW(pool, uint8_t, (size_t)width * height);
    FL_TRY(fl_check(pool->ctx));
    const uint8_t *colours = gdk_pixbuf_read_pixels(upright);
    size_t stride = gdk_pixbuf_get_rowstride(upright);
    bool alpha = gdk_pixbuf_get_has_alpha(upright), turned = width != gdk_pixbuf_get_width(decoded);
    for (size_t y = 0; y < (size_t)height; y++)
        grey_row(colours + y * stride, alpha, width, pixels + y * width);
    *out = (fl_image){pixels, width, height, r->shrink, turned ? r->height : r->width, turned ? r->width : r->height};
    return FL_OK;
}

static fl_status decode(fl_pool *pool, const char *path, const uint8_t *bytes, size_t size, request *r, fl_image *out) {
    g_autoptr(GError) error = NULL;
    r->jpeg = size > 2 && bytes[0] == 0xFF && bytes[1] == 0xD8;
    if (r->jpeg && !jpeg_is_whole(bytes, size))
        return fl_fail(pool->ctx, FL_INVALID, "%s: the image is cut short", path);
    g_autoptr(GdkPixbufLoader) loader = r->jpeg ? gdk_pixbuf_loader_new_with_type("jpeg", &error) : gdk_pixbuf_loader_new();
    if (loader)
        g_signal_connect(loader, "size-prepared", G_CALLBACK(choose_size), r);
    bool read = loader && gdk_pixbuf_loader_write(loader, bytes, size, &error) && gdk_pixbuf_loader_close(loader, &error);
    if (too_large(r))
        return fl_fail(pool->ctx, FL_INVALID, "%s: %d by %d pixels is past the limit of %d million", path, r->width, r->height, FL_MOST_PIXELS / 1000000);
    if (!read || !gdk_pixbuf_loader_get_pixbuf(loader))
        return fl_fail(pool->ctx, FL_INVALID, "%s: cannot read the image (%s)", path, error ? error->message : "it is empty");
    return take_grey(pool, gdk_pixbuf_loader_get_pixbuf(loader), r, out);
}

fl_status fl_open_picture(fl_pool *pool, const fl_picture *picture, int least_side, double most_shrink, fl_image *out) {
    if (!picture->path) {
        *out = (fl_image){picture->pixels, picture->width, picture->height, 1, picture->width, picture->height};
        return FL_OK;
    }
    g_autoptr(GError) error = NULL;
    g_autofree char *bytes = NULL;
    size_t size = 0;
    if (!g_file_get_contents(picture->path, &bytes, &size, &error))
        return fl_fail(pool->ctx, FL_SYSTEM, "%s", error->message);
    request r = {.least_side = least_side, .most_shrink = most_shrink, .shrink = 1};
    return decode(pool, picture->path, (const uint8_t *)bytes, size, &r, out);
}
