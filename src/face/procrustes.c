#include "face/procrustes.h"

#include <math.h>

#include "linalg/block.h"

static void align_shape(const double *shape, const double *mean, double *out) {
    double complex centre = 0, turn = 0;
    double length = 1e-300;
    for (size_t k = 0; k < FL_LANDMARKS; k++)
        centre += fl_landmark(shape, k) / FL_LANDMARKS;
    for (size_t k = 0; k < FL_LANDMARKS; k++) {
        double complex point = fl_landmark(shape, k) - centre;
        turn += conj(point) * fl_landmark(mean, k);
        length += creal(point * conj(point));
    }
    for (size_t k = 0; k < FL_LANDMARKS; k++)
        fl_set_landmark(out, k, (fl_landmark(shape, k) - centre) * (turn / length));
}

fl_status fl_mean_shape(fl_context *ctx, const fl_matrix *shapes, fl_matrix *mean) {
    enum { ROUNDS = 5 };
    FL_TRY(fl_check_shapes(ctx, shapes, shapes->rows));
    FL_TRY(fl_matrix_new(ctx, 1, FL_SHAPE_SIZE, mean));
    for (int round = 0; round < ROUNDS; round++) {
        double sum[FL_SHAPE_SIZE] = {0}, aligned[FL_SHAPE_SIZE];
        for (size_t i = 0; i < shapes->rows; i++) {
            align_shape(fl_row(shapes, i), mean->data, aligned);
            for (size_t k = 0; k < FL_SHAPE_SIZE; k++)
                sum[k] += round == 0 ? fl_row(shapes, i)[k] : aligned[k];
        }
        fl_block_put(fl_block_of(mean), 0, sum, NULL, 1 / sqrt(fl_dot(sum, sum, FL_SHAPE_SIZE)));
    }
    return FL_OK;
}

fl_status fl_align_shapes(fl_context *ctx, const fl_matrix *shapes, const fl_matrix *mean,
                          fl_matrix *out) {
    FL_TRY(fl_check_shapes(ctx, shapes, shapes->rows));
    FL_TRY(fl_check_shapes(ctx, mean, 1));
    FL_TRY(fl_matrix_new(ctx, shapes->rows, FL_SHAPE_SIZE, out));
    for (size_t i = 0; i < shapes->rows; i++)
        align_shape(fl_row(shapes, i), fl_row(mean, 0), fl_row(out, i));
    return FL_OK;
}
