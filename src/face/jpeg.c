#include <libexif/exif-data.h>
#include <string.h>
#include <turbojpeg.h>

#include "face/decode.h"

G_DEFINE_AUTO_CLEANUP_FREE_FUNC(tjhandle, tjDestroy, NULL)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ExifData, exif_data_unref)

enum { APP1 = 0xE1, START_OF_SCAN = 0xDA, END_OF_IMAGE = 0xD9 };

static int orientation_in(const uint8_t *segment, size_t size) {
    g_autoptr(ExifData) exif = exif_data_new_from_data(segment, (unsigned)size);
    const ExifEntry *entry =
        exif ? exif_content_get_entry(exif->ifd[EXIF_IFD_0], EXIF_TAG_ORIENTATION) : NULL;
    return entry && entry->size >= 2 ? exif_get_short(entry->data, exif_data_get_byte_order(exif))
                                     : 1;
}

/* Walks the segments up to the scan, noting the EXIF orientation, and says whether the file then
 * has its end marker, which cannot occur inside a scan. libjpeg only warns of a cut file, and only
 * if it has not warned of something harmless before. */
static bool survey(const fl_encoded *file, int *orientation) {
    const uint8_t *bytes = file->bytes;
    size_t at = 2;
    while (at + 4 <= file->size && !(bytes[at] == 0xFF && bytes[at + 1] == START_OF_SCAN)) {
        size_t length = bytes[at] != 0xFF || bytes[at + 1] == 0xFF
                            ? 1
                            : 2 + ((size_t)bytes[at + 2] << 8 | bytes[at + 3]);
        if (length > 10 && at + length <= file->size && bytes[at + 1] == APP1 &&
            memcmp(bytes + at + 4, "Exif", 5) == 0)
            *orientation = orientation_in(bytes + at + 4, length - 4);
        at += length;
    }
    for (size_t end = file->size; end >= at + 2; end--)
        if (bytes[end - 2] == 0xFF && bytes[end - 1] == END_OF_IMAGE)
            return true;
    return false;
}

/* Orientations 5 to 8 exchange the axes; 2, 3, 7 and 8 reverse the stored columns, and 3, 4, 6 and
 * 7 the rows. */
static fl_status turn_upright(fl_pool *pool, int orientation, fl_image *image) {
    bool exchanged = orientation >= 5, from_right = 0x18C >> orientation & 1,
         from_bottom = 0xD8 >> orientation & 1;
    fl_image stored = *image;
    uint8_t *pixels = FL_NEW(pool, uint8_t, (size_t)stored.width * stored.height);
    FL_TRY(fl_check(pool->ctx));
    if (exchanged)
        *image = (fl_image){pixels,        stored.height,      stored.width,
                            stored.shrink, stored.full_height, stored.full_width};
    image->pixels = pixels;
    for (size_t y = 0; y < (size_t)stored.height; y++)
        for (size_t x = 0; x < (size_t)stored.width; x++) {
            size_t across = from_right ? stored.width - 1 - x : x,
                   down = from_bottom ? stored.height - 1 - y : y;
            pixels[exchanged ? across * image->width + down : down * image->width + across] =
                stored.pixels[y * stored.width + x];
        }
    return FL_OK;
}

/* CMYK JPEGs follow Adobe in storing each ink inverted. */
static void grey_from_inks(uint8_t *pixels, size_t count) {
    for (size_t k = 0; k < count; k++) {
        const uint8_t *ink = pixels + 4 * k;
        pixels[k] = (uint8_t)((fl_grey(ink[0], ink[1], ink[2]) * ink[3] + 127) / 255);
    }
}

/* Many sound files draw a warning, over stray bytes between segments or a version number. */
static bool is_harmless(tjhandle decoder) {
    const char *message = tjGetErrorStr2(decoder);
    return tjGetErrorCode(decoder) == TJERR_WARNING && !strstr(message, "Premature") &&
           (!strstr(message, "Corrupt") || strstr(message, "extraneous"));
}

fl_status fl_decode_jpeg(fl_pool *pool, const fl_encoded *file, fl_image *out) {
    int orientation = 1, width = 0, height = 0, sampling = 0, colours = 0, shrink = 1;
    if (!survey(file, &orientation))
        return fl_fail(pool->ctx, FL_INVALID, "%s: the image is cut short", file->path);
    g_auto(tjhandle) decoder = tjInitDecompress();
    tjDecompressHeader3(decoder, file->bytes, file->size, &width, &height, &sampling, &colours);
    FL_TRY(fl_check_image_size(pool->ctx, file->path, width, height));
    while (shrink < 8 && 2 * shrink <= file->most_shrink &&
           MAX(width, height) / (2 * shrink) >= file->least_side)
        shrink *= 2;

    bool inks = colours == TJCS_CMYK || colours == TJCS_YCCK;
    *out = (fl_image){
        NULL, (width + shrink - 1) / shrink, (height + shrink - 1) / shrink, shrink, width, height};
    uint8_t *pixels = fl_pool_take(pool, (size_t)out->width * out->height, inks ? 4 : 1);
    FL_TRY(fl_check(pool->ctx));
    if (width <= 0 ||
        (tjDecompress2(decoder, file->bytes, file->size, pixels, out->width, 0, out->height,
                       inks ? TJPF_CMYK : TJPF_GRAY, TJFLAG_ACCURATEDCT) != 0 &&
         !is_harmless(decoder)))
        return fl_fail(pool->ctx, FL_INVALID, "%s: cannot read the image (%s)", file->path,
                       tjGetErrorStr2(decoder));
    if (inks)
        grey_from_inks(pixels, (size_t)out->width * out->height);
    out->pixels = pixels;
    return orientation >= 2 && orientation <= 8 ? turn_upright(pool, orientation, out) : FL_OK;
}
