/* The two decoders behind fl_open_picture. JPEG has its own because libjpeg-turbo can give grey
 * directly and at a reduced size, in half the time, and because it reports damage. */
#pragma once

#include "face/image.h"

typedef struct {
    const char *path;
    const uint8_t *bytes;
    size_t size;
    int least_side;
    double most_shrink;
} fl_encoded;

fl_status fl_decode_jpeg(fl_pool *pool, const fl_encoded *file, fl_image *out);

fl_status fl_check_image_size(fl_context *ctx, const char *path, int width, int height);

/* Rec. 601 luma, as JPEG's own. */
static inline int fl_grey(int red, int green, int blue) {
    return (77 * red + 150 * green + 29 * blue + 128) >> 8;
}
