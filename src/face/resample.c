/* Running sums down the columns give a box's height in two look-ups, interpolated where its edges
 * fall inside pixels; a vector then spans its width. Coordinates here have pixel edges, not
 * centres, at whole numbers. */
#include <stdlib.h>
#include <string.h>

#include "base/simd.h"
#include "face/image.h"

typedef struct {
    int left, top, width, height;
    size_t stride; /* the width, and room for a vector that starts at its end */
    int32_t *sums; /* height + 1 rows, and a spare one */
} summed_area;

FL_VECTORISED static void fill_sums(const fl_image *image, const summed_area *area) {
    size_t width = area->width, stride = area->stride;
    memset(area->sums, 0, stride * sizeof *area->sums);
    for (size_t y = 0; y < (size_t)area->height; y++) {
        const uint8_t *pixels = image->pixels + (area->top + y) * image->width + area->left;
        int32_t *above = area->sums + y * stride, *here = above + stride;
#pragma omp simd
        for (size_t x = 0; x < width; x++)
            here[x] = above[x] + pixels[x];
        *(fl_ints *)(here + width) = (fl_ints){0};
    }
    memset(area->sums + (area->height + 1) * stride, 0, stride * sizeof *area->sums);
}

/* The boxes of a few pixels of the crop. A box starts `inset` into its first column and `above`
 * into its first row, and ends at `extent` from that column and `below` into its last row. */
enum { RUN = 64 };
typedef struct {
    int32_t column[RUN], first_row[RUN], last_row[RUN];
    float inset[RUN], extent[RUN], above[RUN], below[RUN], scale[RUN];
} boxes;

static FL_INLINE void place_boxes(const summed_area *area, double complex corner,
                                  double complex step, double side, boxes *b) {
    double wide = area->width, high = area->height, x = creal(corner), y = cimag(corner),
           dx = creal(step), dy = cimag(step);
#pragma omp simd
    for (int k = 0; k < RUN; k++) {
        double left = x + dx * k, top = y + dy * k;
        double right = MIN(MAX(left + side, 1), wide), bottom = MIN(MAX(top + side, 1), high);
        left = MIN(MAX(left, 0), wide - 1);
        top = MIN(MAX(top, 0), high - 1);
        b->column[k] = (int)left;
        b->first_row[k] = (int)top;
        b->last_row[k] = (int)bottom;
        b->inset[k] = (float)(left - b->column[k]);
        b->extent[k] = (float)(right - b->column[k]);
        b->above[k] = (float)(top - b->first_row[k]);
        b->below[k] = (float)(bottom - b->last_row[k]);
        b->scale[k] = 1 / (float)((right - left) * (bottom - top));
    }
}

/* Leaves box k's sum spread over the lanes. */
static FL_INLINE void sum_box(const summed_area *area, const boxes *b, int k, float *lanes) {
    static const float LANE[FL_LANES] = {0, 1, 2, 3, 4, 5, 6, 7};
    size_t stride = area->stride;
    const int32_t *first = area->sums + b->first_row[k] * stride + b->column[k],
                  *last = area->sums + b->last_row[k] * stride + b->column[k];
    float inset = b->inset[k], extent = b->extent[k], sum[FL_LANES] = {0};
    for (; extent > 0; first += FL_LANES, last += FL_LANES, inset -= FL_LANES, extent -= FL_LANES)
#pragma omp simd
        for (size_t x = 0; x < FL_LANES; x++) {
            float cover = MIN(extent, LANE[x] + 1) - MAX(inset, LANE[x]);
            float column = (float)(last[x] - first[x]) +
                           b->below[k] * (float)(last[x + stride] - last[x]) -
                           b->above[k] * (float)(first[x + stride] - first[x]);
            sum[x] += MAX(cover, 0) * column;
        }
    memcpy(lanes, sum, sizeof sum);
}

FL_VECTORISED static void fill_run(const summed_area *area, double complex corner,
                                   double complex step, double side, int count, uint8_t *crop) {
    boxes b;
    float lanes[RUN][FL_LANES];
    place_boxes(area, corner, step, side, &b);
    for (int k = 0; k < count; k++)
        sum_box(area, &b, k, lanes[k]);
    for (int k = 0; k < count; k++) {
        const float *l = lanes[k];
        float sum = ((l[0] + l[4]) + (l[2] + l[6])) + ((l[1] + l[5]) + (l[3] + l[7]));
        crop[k] = (uint8_t)(int)(sum * b.scale[k] + 0.5002F);
    }
}

/* The part of the image that the crop's boxes can touch. */
static summed_area area_under(const fl_image *image, fl_placement place, double side, int width,
                              int height) {
    double left = INFINITY, top = INFINITY, right = -INFINITY, bottom = -INFINITY;
    for (int corner = 0; corner < 4; corner++) {
        double complex at =
            place.scale * ((corner & 1 ? width : 0) + (corner & 2 ? height : 0) * I) + place.shift;
        left = fmin(left, creal(at));
        right = fmax(right, creal(at));
        top = fmin(top, cimag(at));
        bottom = fmax(bottom, cimag(at));
    }
    summed_area area = {.left = (int)CLAMP(left - side, 0, image->width - 1),
                        .top = (int)CLAMP(top - side, 0, image->height - 1)};
    area.width = (int)CLAMP(right + side + 1, area.left + 1, image->width) - area.left;
    area.height = (int)CLAMP(bottom + side + 1, area.top + 1, image->height) - area.top;
    return area;
}

fl_status fl_resample(fl_context *ctx, const fl_image *image, fl_placement place, int width,
                      int height, uint8_t *crop) {
    place.scale /= image->shrink;
    place.shift = (place.shift + 0.5 + 0.5 * I) / image->shrink;
    if (!(cabs(place.scale) + cabs(place.shift) < 1e9))
        return fl_fail(ctx, FL_INVALID, "the landmarks lie far outside the image");
    double side = fmax(cabs(place.scale), 1);
    summed_area area = area_under(image, place, side, width, height);
    area.stride = (size_t)area.width + FL_LANES;
    area.sums = fl_allocate_unset(ctx, area.stride * (area.height + 2), sizeof *area.sums);
    if (!area.sums)
        return FL_NO_MEMORY;
    fill_sums(image, &area);
    double complex corner = place.shift - (area.left + side / 2) - (area.top + side / 2) * I;
    for (int y = 0; y < height; y++)
        for (int x = 0; x < width; x += RUN)
            fill_run(&area, corner + place.scale * (x + y * I), place.scale, side,
                     MIN(RUN, width - x), crop + (size_t)y * width + x);
    free(area.sums);
    return FL_OK;
}
