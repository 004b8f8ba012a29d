#include "face/landmarks.h"

#include <math.h>

static double complex centre_of(const double *shape, size_t first, size_t count) {
    double complex sum = 0;
    for (size_t k = first; k < first + count; k++)
        sum += fl_landmark(shape, k);
    return sum / (double)count;
}

static double reach_of(const double *shape, size_t first, size_t count) {
    double complex centre = centre_of(shape, first, count);
    double reach = 0;
    for (size_t k = first; k < first + count; k++)
        reach = fmax(reach, cabs(fl_landmark(shape, k) - centre));
    return reach;
}

void fl_eyes(const double *shape, fl_layout layout, double complex eyes[2]) {
    eyes[0] = layout == FL_FGNET ? fl_landmark(shape, 31) : centre_of(shape, 36, 6);
    eyes[1] = layout == FL_FGNET ? fl_landmark(shape, 36) : centre_of(shape, 42, 6);
}

/* Read in the right layout, each eye's points lie close together beside the gap between the eyes.
 */
fl_layout fl_layout_of(const double *shape) {
    double complex fgnet[2], ibug[2];
    fl_eyes(shape, FL_FGNET, fgnet);
    fl_eyes(shape, FL_IBUG, ibug);
    double as_fgnet = (reach_of(shape, 27, 5) + reach_of(shape, 32, 5)) / cabs(fgnet[1] - fgnet[0]);
    double as_ibug = (reach_of(shape, 36, 6) + reach_of(shape, 42, 6)) / cabs(ibug[1] - ibug[0]);
    if (as_fgnet < 0.9 && !(as_ibug < as_fgnet))
        return FL_FGNET;
    return as_ibug < 0.9 ? FL_IBUG : FL_UNKNOWN_LAYOUT;
}

static const uint8_t MIRROR[][FL_LANDMARKS] = {
    [FL_FGNET] = {14, 13, 12, 11, 10, 9,  8,  7,  6,  5,  4,  3,  2,  1,  0,  21, 22,
                  23, 24, 25, 26, 15, 16, 17, 18, 19, 20, 32, 33, 34, 35, 36, 27, 28,
                  29, 30, 31, 45, 44, 43, 42, 41, 40, 39, 38, 37, 47, 46, 54, 53, 52,
                  51, 50, 49, 48, 59, 58, 57, 56, 55, 62, 61, 60, 65, 64, 63, 66, 67},
    [FL_IBUG] = {16, 15, 14, 13, 12, 11, 10, 9,  8,  7,  6,  5,  4,  3,  2,  1,  0,
                 26, 25, 24, 23, 22, 21, 20, 19, 18, 17, 27, 28, 29, 30, 35, 34, 33,
                 32, 31, 45, 44, 43, 42, 47, 46, 39, 38, 37, 36, 41, 40, 54, 53, 52,
                 51, 50, 49, 48, 59, 58, 57, 56, 55, 64, 63, 62, 61, 60, 67, 66, 65},
};

void fl_mirror_shape(const double *shape, fl_layout layout, int width, double *out) {
    for (size_t k = 0; k < FL_LANDMARKS; k++)
        fl_set_landmark(out, k, width - 1 - conj(fl_landmark(shape, MIRROR[layout][k])));
}

fl_status fl_check_shapes(fl_context *ctx, const fl_matrix *shapes, size_t rows) {
    if (shapes->rows != rows || shapes->cols != FL_SHAPE_SIZE)
        return fl_fail(ctx, FL_INVALID, "each image needs one row of %d landmarks", FL_LANDMARKS);
    return FL_OK;
}
