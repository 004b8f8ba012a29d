/* Grey images of 8 bits: decoding and resampling.
 *
 * A point is the complex number x + iy, with pixel centres at whole numbers and y downwards. */
#pragma once

#include <complex.h>

#include "base/matrix.h"

enum { FL_MOST_PIXELS = 250000000, FL_LONGEST_SIDE = 1000000 };

/* A file, or pixels in memory, or neither for a row that has no image. */
typedef struct {
    const char *path;
    const uint8_t *pixels;
    int width, height;
    bool mirrored; /* whether it stands for its mirror image */
} fl_picture;

typedef struct {
    const uint8_t *pixels;
    int width, height;
    int shrink;                  /* each pixel stands for this many of the picture's, each way */
    int full_width, full_height; /* the picture's own */
} fl_image;

/* Decodes a picture, upright by its EXIF tag, into pool memory. A JPEG is decoded smaller where
 * that leaves at least `least_side` pixels on its longer side and shrinks it at most `most_shrink`
 * times. */
fl_status fl_open_picture(fl_pool *pool, const fl_picture *picture, int least_side,
                          double most_shrink, fl_image *out);

/* Where a crop lies in a picture: its point p is the picture's point scale x p + shift. */
typedef struct {
    double complex scale, shift;
} fl_placement;

/* Fills a crop. Each pixel is the mean of the area that it covers, or an interpolation when it
 * covers less than a pixel. The image's edge continues outwards. */
fl_status fl_resample(fl_context *ctx, const fl_image *image, fl_placement place, int width,
                      int height, uint8_t *crop);

/* The placement that maps the crop's centre to `centre`. */
static inline fl_placement fl_centred_on(double complex centre, double complex scale, int width,
                                         int height) {
    return (fl_placement){scale, centre - scale * ((width - 1) + (height - 1) * I) / 2};
}
