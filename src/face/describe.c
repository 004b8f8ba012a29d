#include "face/describe.h"

#include "base/simd.h"
#include "face/crop.h"

fl_status fl_require_crop_size(fl_context *ctx, const fl_describing *options, int least) {
    if (options->width >= least && options->height >= least)
        return FL_OK;
    return fl_fail(ctx, FL_INVALID,
                   "the images are %d by %d pixels, and these options need at least %d by %d",
                   options->width, options->height, least, least);
}

static void finish(fl_descriptor *descriptor) {
    if (descriptor->finish)
        descriptor->finish(descriptor->plan);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(fl_descriptor, finish)

static void describe_one(const fl_descriptor *d, const fl_picture *crop, uint8_t *flipped,
                         void *scratch, double *features) {
    if (!crop->pixels) {
        for (size_t j = 0; j < d->length; j++)
            features[j] = NAN;
        return;
    }
    if (crop->mirrored)
        fl_mirror_pixels(crop->pixels, crop->width, crop->height, flipped);
    d->describe(d->plan, crop->mirrored ? flipped : crop->pixels, scratch, features);
}

fl_status fl_describe(fl_context *ctx, fl_planner *planner, const fl_describing *options,
                      const fl_picture *crops, size_t count, fl_matrix *features, GString *names) {
    FL_POOL(pool, ctx);
    g_auto(fl_descriptor) d = {0};
    FL_TRY(planner(&pool, options, &d));
    g_autofree char *job =
        g_strdup_printf("a table of %zu images by %zu features", count, d.length);
    FL_TRY(fl_reserve(ctx, 8.0 * (double)count * (double)d.length, job,
                      "use smaller crops or fewer images"));
    FL_TRY(fl_matrix_to_fill(ctx, count, d.length, features));
#pragma omp parallel if (count > 1)
    {
        FL_POOL(own, ctx);
        char *scratch = FL_NEW(&own, char, d.scratch);
        uint8_t *flipped = FL_NEW(&own, uint8_t, (size_t)options->width * options->height);
#pragma omp for schedule(guided)
        for (size_t i = 0; i < count; i++)
            if (fl_proceed(ctx, i, count))
                describe_one(&d, &crops[i], flipped, scratch, fl_row(features, i));
    }
    char name[FL_NAME_SIZE];
    for (size_t j = 0; names && j < d.length; j++) {
        d.name(d.plan, (int)j, name);
        g_string_append_c(g_string_append(names, name), '\n');
    }
    return fl_check(ctx);
}

FL_VECTORISED static void copy_pixels(const void *plan, const uint8_t *pixels,
                                      void *scratch G_GNUC_UNUSED, double *features) {
    const fl_describing *size = plan;
    int count = size->width * size->height;
#pragma omp simd
    for (int k = 0; k < count; k++)
        features[k] = pixels[k] / 255.0;
}

static void name_pixel(const void *plan, int feature, char text[FL_NAME_SIZE]) {
    int width = ((const fl_describing *)plan)->width;
    g_snprintf(text, FL_NAME_SIZE, "pixel_x%d_y%d", feature % width, feature / width);
}

fl_status fl_plan_pixels(fl_pool *pool G_GNUC_UNUSED, const fl_describing *options,
                         fl_descriptor *out) {
    *out = (fl_descriptor){(size_t)options->width * options->height,
                           0,
                           (void *)options,
                           copy_pixels,
                           name_pixel,
                           NULL};
    return FL_OK;
}
