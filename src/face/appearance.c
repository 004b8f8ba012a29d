#include "face/appearance.h"

#include <math.h>

#include "linalg/gram.h"

enum { CORNERS = 3, MESH_FIELDS = 2 * CORNERS + 2 };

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

fl_status fl_align_shapes(fl_context *ctx, const fl_matrix *shapes, const fl_matrix *mean, fl_matrix *out) {
    FL_TRY(fl_check_shapes(ctx, shapes, shapes->rows));
    FL_TRY(fl_check_shapes(ctx, mean, 1));
    FL_TRY(fl_matrix_new(ctx, shapes->rows, FL_SHAPE_SIZE, out));
    for (size_t i = 0; i < shapes->rows; i++)
        align_shape(fl_row(shapes, i), fl_row(mean, 0), fl_row(out, i));
    return FL_OK;
}

static double cross(double complex a, double complex b) {
    return creal(a) * cimag(b) - cimag(a) * creal(b);
}

static double square(double complex a) {
    return creal(a) * creal(a) + cimag(a) * cimag(a);
}

/* A Delaunay triangle has no other point inside its circumcircle. */
static bool is_delaunay(const double complex *points, const int corner[CORNERS]) {
    double complex origin = points[corner[0]], b = points[corner[1]] - origin, c = points[corner[2]] - origin;
    if (fabs(cross(b, c)) < 1e-6)
        return false;
    double complex centre = (square(c) * b - square(b) * c) * I / (2 * cross(b, c));
    for (int k = 0; k < FL_LANDMARKS; k++)
        if (square(points[k] - origin - centre) < square(centre) * (1 - 1e-9))
            return false;
    return true;
}

/* Claims the triangle's pixels in a grid `width` wide that no other has claimed. */
static void claim_pixels(const double complex *points, const int corner[CORNERS], int width, const fl_matrix *grid) {
    double complex origin = points[corner[0]], b = points[corner[1]] - origin, c = points[corner[2]] - origin;
    for (size_t pixel = 0; pixel < grid->rows; pixel++) {
        size_t x = pixel % width, y = pixel / width;
        double complex at = (double)x + (double)y * I - origin;
        double to_b = cross(at, c) / cross(b, c), to_c = cross(b, at) / cross(b, c);
        double fields[MESH_FIELDS] = {corner[0] + 1, corner[1] + 1, corner[2] + 1, 1 - to_b - to_c, to_b, to_c, (double)x, (double)y};
        if (to_b >= 0 && to_c >= 0 && to_b + to_c <= 1 && fl_row(grid, pixel)[0] == 0)
            fl_block_put(fl_block_of(grid), pixel, fields, NULL, 1);
    }
}

/* Scales the shape to the width, and returns its height. */
static int draw_shape(const double *shape, int width, double complex *points) {
    double left = INFINITY, top = INFINITY, right = -INFINITY, bottom = -INFINITY;
    for (size_t k = 0; k < FL_LANDMARKS; k++) {
        left = fmin(left, shape[2 * k]);
        right = fmax(right, shape[2 * k]);
        top = fmin(top, shape[2 * k + 1]);
        bottom = fmax(bottom, shape[2 * k + 1]);
    }
    double scale = width / fmax(right - left, (bottom - top) / 4);
    for (size_t k = 0; k < FL_LANDMARKS; k++)
        points[k] = (fl_landmark(shape, k) - left - top * I) * scale - 0.5 - 0.5 * I;
    return isfinite(scale) ? (int)ceil((bottom - top) * scale) : 0;
}

fl_status fl_shape_mesh(fl_context *ctx, const fl_matrix *mean, int width, fl_matrix *mesh) {
    FL_TRY(fl_check_shapes(ctx, mean, 1));
    double complex points[FL_LANDMARKS];
    int height = draw_shape(fl_row(mean, 0), width, points), corner[CORNERS];
    FL_TRY(fl_matrix_new(ctx, (size_t)width * height, MESH_FIELDS, mesh));
    for (corner[0] = 0; corner[0] < FL_LANDMARKS; corner[0]++)
        for (corner[1] = 0; corner[1] < corner[0]; corner[1]++)
            for (corner[2] = 0; corner[2] < corner[1]; corner[2]++)
                if (is_delaunay(points, corner))
                    claim_pixels(points, corner, width, mesh);
    size_t inside = 0;
    for (size_t pixel = 0; pixel < mesh->rows; pixel++)
        if (fl_row(mesh, pixel)[0] > 0)
            fl_block_put(fl_block_of(mesh), inside++, fl_row(mesh, pixel), NULL, 1);
    mesh->rows = inside;
    return FL_OK;
}

static double interpolate(const fl_picture *crop, double x, double y) {
    x = x > 0 ? MIN(x, crop->width - 1.001) : 0;
    y = y > 0 ? MIN(y, crop->height - 1.001) : 0;
    const uint8_t *above = crop->pixels + (size_t)y * crop->width + (size_t)x, *below = above + crop->width;
    double across = x - (int)x, upper = above[0] + across * (above[1] - above[0]);
    return upper + (y - (int)y) * (below[0] + across * (below[1] - below[0]) - upper);
}

static void warp_texture(const fl_picture *crop, const double *shape, const fl_matrix *mesh, const fl_matrix *texture) {
    for (size_t pixel = 0; pixel < mesh->rows; pixel++) {
        const double *fields = fl_row(mesh, pixel);
        double complex at = 0;
        for (int c = 0; c < CORNERS; c++)
            at += fields[CORNERS + c] * fl_landmark(shape, (int)fields[c] - 1);
        texture->data[pixel] = interpolate(crop, creal(at), cimag(at));
    }
    fl_centre_rows(texture);
    double variance = fl_dot(texture->data, texture->data, mesh->rows) / (double)mesh->rows;
    fl_block_put(fl_block_of(texture), 0, texture->data, NULL, variance > 1e-12 ? 1 / sqrt(variance) : 0);
}

fl_status fl_warp_textures(fl_context *ctx, const fl_picture *crops, size_t count, const fl_matrix *shapes,
                           const fl_matrix *mesh, fl_matrix *out) {
    FL_TRY(fl_check_shapes(ctx, shapes, count));
    if (mesh->cols != MESH_FIELDS || (count > 0 && MIN(crops->width, crops->height) < 2))
        return fl_fail(ctx, FL_INVALID, "the model's arrays do not fit together");
    for (size_t pixel = 0; pixel < mesh->rows; pixel++)
        FL_TRY(fl_check_numbers(ctx, fl_row(mesh, pixel), CORNERS, FL_LANDMARKS, "landmark"));
    FL_TRY(fl_matrix_new(ctx, count, mesh->rows, out));
#pragma omp parallel for schedule(guided) if (count > 1)
    for (size_t i = 0; i < count; i++) {
        fl_matrix texture = fl_row_range(out, i, 1);
        if (crops[i].pixels && fl_proceed(ctx, i, count))
            warp_texture(&crops[i], fl_row(shapes, i), mesh, &texture);
    }
    return fl_check(ctx);
}
