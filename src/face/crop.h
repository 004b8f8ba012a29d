/* From pictures to crops of one size. Each thread holds one full picture at a time. */
#pragma once

#include "face/landmarks.h"

typedef struct {
    const fl_picture *pictures;
    size_t count;
    const fl_matrix *shapes; /* their landmarks; may be NULL unless aligning */
    fl_layout layout;
    int width, height;
    enum {
        FL_BY_EYES,
        FL_CENTRE,
        FL_WHOLE
    } framing;           /* FL_WHOLE leaves margins instead of cutting */
    double eye_x, eye_y; /* where the left eye goes, as shares of the crop; the right mirrors it */
} fl_cropping;

/* Fills `crops`, one after another, the landmarks in each crop (NaN for a row that has no crop or
 * no landmarks), and each picture's width and height (NaN for a row that has no crop). */
fl_status fl_crop(fl_context *ctx, const fl_cropping *job, uint8_t *crops, fl_matrix *shapes,
                  fl_matrix *sizes);

void fl_mirror_pixels(const uint8_t *from, int width, int height, uint8_t *to);

/* The mean of up to 500 evenly spaced crops, one row of pixels to a row. */
fl_status fl_mean_crop(fl_context *ctx, const fl_picture *crops, size_t count, fl_matrix *out);
