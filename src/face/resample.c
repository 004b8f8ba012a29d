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
 * into its first row. It ends `beyond` into the column that is `columns` further on, and `below`
 * into its last row. */
enum { RUN = 64 };
typedef struct {
    int32_t column[RUN], first_row[RUN], last_row[RUN], columns[RUN];
    float inset[RUN], beyond[RUN], above[RUN], below[RUN], scale[RUN];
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
        b->columns[k] = (int)right - b->column[k];
        b->beyond[k] = (float)(right - (int)right);
        b->above[k] = (float)(top - b->first_row[k]);
        b->below[k] = (float)(bottom - b->last_row[k]);
        b->scale[k] = 1 / (float)((right - left) * (bottom - top));
    }
}

static FL_INLINE void add_columns(const int32_t *first, const int32_t *last, size_t stride,
                                  float above, float below, const fl_floats *cover,
                                  fl_floats *sum) {
    fl_ints top = *(const fl_ints *)first, bottom = *(const fl_ints *)last;
    *sum +=
        *cover *
        (__builtin_convertvector(bottom - top, fl_floats) +
         below * __builtin_convertvector(*(const fl_ints *)(last + stride) - bottom, fl_floats) -
         above * __builtin_convertvector(*(const fl_ints *)(first + stride) - top, fl_floats));
}

/* Leaves box k's sum spread over the lanes. Read at an offset, the tables cover so many whole
 * columns, and one column. */
static FL_INLINE void sum_box(const summed_area *area, const boxes *b, int k, fl_floats *sum) {
    static const float WHOLE[2 * FL_LANES] = {1, 1, 1, 1, 1, 1, 1, 1},
                                 ONE[2 * FL_LANES] = {[FL_LANES] = 1};
    const int32_t *first = area->sums + b->first_row[k] * area->stride + b->column[k],
                  *last = area->sums + b->last_row[k] * area->stride + b->column[k];
    fl_floats missed = b->inset[k] * *(const fl_floats *)(ONE + FL_LANES), total = {0};
    for (int left = b->columns[k]; left >= 0;
         left -= FL_LANES, first += FL_LANES, last += FL_LANES) {
        int offset = MAX(FL_LANES - left, 0);
        fl_floats cover = *(const fl_floats *)(WHOLE + offset) +
                          b->beyond[k] * *(const fl_floats *)(ONE + offset) - missed;
        add_columns(first, last, area->stride, b->above[k], b->below[k], &cover, &total);
        missed = (fl_floats){0};
    }
    *sum = total;
}

FL_VECTORISED static void fill_run(const summed_area *area, double complex corner,
                                   double complex step, double side, int count, uint8_t *crop) {
    boxes b;
    _Alignas(32) float lanes[RUN * FL_LANES];
    uint8_t pixels[RUN];
    place_boxes(area, corner, step, side, &b);
    for (int k = 0; k < count; k++)
        sum_box(area, &b, k, (fl_floats *)lanes + k);
    memset((fl_floats *)lanes + count, 0, (RUN - count) * sizeof(fl_floats));
#pragma omp simd
    for (size_t k = 0; k < RUN; k++) {
        const float *l = lanes + k * FL_LANES;
        float sum = ((l[0] + l[1]) + (l[2] + l[3])) + ((l[4] + l[5]) + (l[6] + l[7]));
        pixels[k] = (uint8_t)(int)(sum * b.scale[k] + 0.5001F);
    }
    memcpy(crop, pixels, count);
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
