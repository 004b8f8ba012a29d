/* Descriptors: a fixed list of features computed from each crop. */
#pragma once

#include "face/image.h"

typedef struct {
    int width, height;    /* of the crops */
    int bands, rotations; /* BIF */
    double aspect;
    bool pool_by_maximum;
    double radius; /* LBP */
    int block;
    int cell, orientations; /* HOG; GIST has orientations too */
    int scales, grid;       /* GIST */
} fl_describing;

enum { FL_NAME_SIZE = 64 };

typedef struct {
    size_t length;
    size_t scratch; /* bytes for each thread; zeroed once, and aligned to 64 */
    void *plan;
    void (*describe)(const void *plan, const uint8_t *pixels, void *scratch, double *features);
    /* A name ends in _x and _y with the pixel at the centre of the feature's patch. */
    void (*name)(const void *plan, int feature, char text[FL_NAME_SIZE]);
    void (*finish)(void *plan); /* optional */
} fl_descriptor;

/* Makes a descriptor in pool memory, or fails with the least size of crop that it needs. */
typedef fl_status fl_planner(fl_pool *pool, const fl_describing *options, fl_descriptor *out);

fl_planner fl_plan_pixels, fl_plan_bif, fl_plan_lbp, fl_plan_hog, fl_plan_gist;

/* One row for each crop, of NaN where there is none; and, if wanted, the features' names, a line
 * each. */
fl_status fl_describe(fl_context *ctx, fl_planner *planner, const fl_describing *options,
                      const fl_picture *crops, size_t count, fl_matrix *features, GString *names);

fl_status fl_require_crop_size(fl_context *ctx, const fl_describing *options, int least);
