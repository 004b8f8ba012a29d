#include "face/crop.h"

#include <math.h>
#include <string.h>

#include "base/simd.h"

static fl_placement by_eyes(const fl_cropping *job, const double *shape) {
    double complex eyes[2],
        left = job->eye_x * job->width - 0.5 + (job->eye_y * job->height - 0.5) * I;
    fl_eyes(shape, job->layout, eyes);
    double complex scale = (eyes[1] - eyes[0]) / ((1 - 2 * job->eye_x) * job->width);
    return (fl_placement){scale, eyes[0] - scale * left};
}

static fl_placement by_frame(const fl_cropping *job, const fl_image *image) {
    double across = (double)image->full_width / job->width,
           down = (double)image->full_height / job->height;
    return fl_centred_on(((image->full_width - 1) + (image->full_height - 1) * I) / 2,
                         job->framing == FL_WHOLE ? fmax(across, down) : fmin(across, down),
                         job->width, job->height);
}

FL_VECTORISED void fl_mirror_pixels(const uint8_t *from, int width, int height, uint8_t *to) {
    for (int y = 0; y < height; y++, from += width, to += width)
#pragma omp simd simdlen(16)
        for (int x = 0; x < width; x++)
            to[x] = from[width - 1 - x];
}

static fl_status flip(fl_pool *pool, const fl_cropping *job, uint8_t *crop, double *shape) {
    size_t size = (size_t)job->width * job->height;
    uint8_t *unflipped = FL_NEW(pool, uint8_t, size);
    FL_TRY(fl_check(pool->ctx));
    fl_mirror_pixels(memcpy(unflipped, crop, size), job->width, job->height, crop);
    double before[FL_SHAPE_SIZE];
    if (!isnan(shape[0]))
        fl_mirror_shape(memcpy(before, shape, sizeof before), job->layout, job->width, shape);
    return FL_OK;
}

static fl_status crop_one(fl_context *ctx, const fl_cropping *job, size_t i, uint8_t *crop,
                          double *placed, double *size) {
    const fl_picture *picture = &job->pictures[i];
    const double *shape =
        job->shapes && !isnan(fl_row(job->shapes, i)[0]) ? fl_row(job->shapes, i) : NULL;
    bool aligning = job->framing == FL_BY_EYES;
    for (size_t k = 0; k < FL_SHAPE_SIZE; k++)
        placed[k] = NAN;
    size[0] = size[1] = NAN;
    if ((!picture->path && !picture->pixels) || (aligning && !shape))
        return FL_OK;

    FL_POOL(pool, ctx);
    fl_image image; /* decoded with at least 4 pixels for each of the crop's */
    fl_placement place = aligning ? by_eyes(job, shape) : (fl_placement){0};
    FL_TRY(fl_open_picture(&pool, picture, 6 * MAX(job->width, job->height),
                           aligning ? cabs(place.scale) / 4 : 8, &image));
    place = aligning ? place : by_frame(job, &image);
    if (place.scale == 1 && place.shift == 0 && image.width == job->width &&
        image.height == job->height)
        memcpy(crop, image.pixels, (size_t)job->width * job->height);
    else
        FL_TRY(fl_resample(ctx, &image, place, job->width, job->height, crop));
    for (size_t k = 0; shape && k < FL_LANDMARKS; k++)
        fl_set_landmark(placed, k, (fl_landmark(shape, k) - place.shift) / place.scale);
    if (picture->mirrored)
        FL_TRY(flip(&pool, job, crop, placed));
    size[0] = image.full_width;
    size[1] = image.full_height;
    return FL_OK;
}

fl_status fl_crop(fl_context *ctx, const fl_cropping *job, uint8_t *crops, fl_matrix *shapes,
                  fl_matrix *sizes) {
    if (job->shapes)
        FL_TRY(fl_check_shapes(ctx, job->shapes, job->count));
    FL_TRY(fl_matrix_new(ctx, job->count, FL_SHAPE_SIZE, shapes));
    FL_TRY(fl_matrix_new(ctx, job->count, 2, sizes));
#pragma omp parallel for schedule(dynamic) if (job->count > 1)
    for (size_t i = 0; i < job->count; i++)
        if (fl_proceed(ctx, i, job->count))
            crop_one(ctx, job, i, crops + i * job->width * job->height, fl_row(shapes, i),
                     fl_row(sizes, i));
    return fl_check(ctx);
}

fl_status fl_mean_crop(fl_context *ctx, const fl_picture *crops, size_t count, fl_matrix *out) {
    enum { ENOUGH = 500 };
    FL_TRY(fl_matrix_new(ctx, count ? crops->height : 0, count ? crops->width : 0, out));
    size_t size = out->rows * out->cols, used = 0;
    for (size_t i = 0; i < count; i += count / ENOUGH + 1) {
        for (size_t k = 0; crops[i].pixels && k < size; k++)
            out->data[k] += crops[i].pixels[k];
        used += crops[i].pixels != NULL;
    }
    for (size_t k = 0; k < size; k++)
        out->data[k] /= (double)MAX(used, 1);
    return FL_OK;
}
