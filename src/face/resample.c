/* A box's sum is four look-ups in a table of running sums, interpolated where its corners fall
 * inside pixels. Coordinates here have pixel edges, not centres, at whole numbers. */
#include "base/simd.h"
#include "face/image.h"

typedef struct {
    int left, top, width, height;
    double *sums; /* (height + 1) rows of (width + 1), and a spare row and column */
} summed_area;

static FL_INLINE double sum_to(const summed_area *area, double x, double y) {
    int column = (int)x, row = (int)y, stride = area->width + 2;
    const double *above = area->sums + (size_t)row * stride + column, *below = above + stride;
    double across = x - column, upper = above[0] + across * (above[1] - above[0]);
    return upper + (y - row) * (below[0] + across * (below[1] - below[0]) - upper);
}

FL_VECTORISED static void fill_sums(const fl_image *image, const summed_area *area) {
    for (int y = 0; y < area->height; y++) {
        const uint8_t *pixels = image->pixels + (size_t)(area->top + y) * image->width + area->left;
        double *above = area->sums + (size_t)y * (area->width + 2) + 1,
               *here = above + area->width + 2;
        int64_t run = 0;
        for (int x = 0; x < area->width; x++) {
            run += pixels[x];
            here[x] = above[x] + (double)run;
        }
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

FL_VECTORISED static void fill_crop(const summed_area *area, fl_placement place, double side,
                                    int width, int height, uint8_t *crop) {
    double c = creal(place.scale), s = cimag(place.scale), wide = area->width, high = area->height;
    for (int y = 0; y < height; y++)
        for (int x = 0; x < width; x++) {
            double left = creal(place.shift) + c * x - s * y - side / 2,
                   top = cimag(place.shift) + s * x + c * y - side / 2;
            double right = CLAMP(left + side, 1, wide), bottom = CLAMP(top + side, 1, high);
            left = CLAMP(left, 0, wide - 1);
            top = CLAMP(top, 0, high - 1);
            double sum = sum_to(area, right, bottom) - sum_to(area, left, bottom) -
                         sum_to(area, right, top) + sum_to(area, left, top);
            crop[(size_t)y * width + x] =
                (uint8_t)(int)(sum / ((right - left) * (bottom - top)) + 0.5001);
        }
}

fl_status fl_resample(fl_context *ctx, const fl_image *image, fl_placement place, int width,
                      int height, uint8_t *crop) {
    place.scale /= image->shrink;
    place.shift = (place.shift + 0.5 + 0.5 * I) / image->shrink;
    if (!(cabs(place.scale) + cabs(place.shift) < 1e9))
        return fl_fail(ctx, FL_INVALID, "the landmarks lie far outside the image");
    double side = fmax(cabs(place.scale), 1);
    FL_POOL(pool, ctx);
    summed_area area = area_under(image, place, side, width, height);
    area.sums = FL_NEW(&pool, double, (size_t)(area.width + 2) * (area.height + 2));
    FL_TRY(fl_check(ctx));
    fill_sums(image, &area);
    place.shift -= area.left + area.top * I;
    fill_crop(&area, place, side, width, height, crop);
    return FL_OK;
}
