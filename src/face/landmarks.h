/* A face's 68 landmarks, as x1, y1, x2, y2 ... in one row of a matrix; NaN if it has none. */
#pragma once

#include "face/image.h"

enum { FL_LANDMARKS = 68, FL_SHAPE_SIZE = 2 * FL_LANDMARKS };

/* FG-NET and iBUG (which dlib follows) both mark 68 points, but not the same ones. */
typedef enum { FL_UNKNOWN_LAYOUT, FL_FGNET, FL_IBUG } fl_layout;

static inline double complex fl_landmark(const double *shape, size_t point) {
    return shape[2 * point] + shape[2 * point + 1] * I;
}

static inline void fl_set_landmark(double *shape, size_t point, double complex at) {
    shape[2 * point] = creal(at);
    shape[2 * point + 1] = cimag(at);
}

/* Told by the geometry of the eyes. */
fl_layout fl_layout_of(const double *shape);

/* The centres of the eyes on the image's left and right. */
void fl_eyes(const double *shape, fl_layout layout, double complex eyes[2]);

/* The landmarks of the mirror image of a picture `width` wide, with left and right exchanged. */
void fl_mirror_shape(const double *shape, fl_layout layout, int width, double *out);

fl_status fl_check_shapes(fl_context *ctx, const fl_matrix *shapes, size_t rows);
