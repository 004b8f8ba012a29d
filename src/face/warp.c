#include "face/warp.h"

#include <math.h>

#include "linalg/block.h"

enum { CORNERS = 3, MESH_FIELDS = 2 * CORNERS };

static double cross(double complex a, double complex b) {
    return creal(a) * cimag(b) - cimag(a) * creal(b);
}

static double square(double complex a) {
    return creal(a) * creal(a) + cimag(a) * cimag(a);
}

/* A Delaunay triangle has no other point inside its circumcircle. */
static bool is_delaunay(const fl_matrix *shape, const size_t corner[CORNERS]) {
    const double *points = fl_row(shape, 0);
    double complex origin = fl_landmark(points, corner[0]);
    double complex b = fl_landmark(points, corner[1]) - origin,
                   c = fl_landmark(points, corner[2]) - origin;
    if (!(fabs(cross(b, c)) > 1e-6))
        return false;
    double complex centre = (square(c) * b - square(b) * c) * I / (2 * cross(b, c));
    for (size_t k = 0; k < shape->cols / 2; k++)
        if (square(fl_landmark(points, k) - origin - centre) < square(centre) * (1 - 1e-9))
            return false;
    return true;
}

/* Claims the triangle's pixels, in a grid `width` wide, that no other has claimed. */
static void claim_pixels(const double *points, const size_t corner[CORNERS], size_t width,
                         const fl_matrix *grid) {
    double complex origin = fl_landmark(points, corner[0]);
    double complex b = fl_landmark(points, corner[1]) - origin,
                   c = fl_landmark(points, corner[2]) - origin;
    for (size_t y = 0; y < grid->rows / width; y++)
        for (size_t x = 0; x < width; x++) {
            double complex at = (double)x + (double)y * I - origin;
            double to_b = cross(at, c) / cross(b, c), to_c = cross(b, at) / cross(b, c),
                   *fields = fl_row(grid, y * width + x);
            double weight[CORNERS] = {1 - to_b - to_c, to_b, to_c};
            if (fields[0] > 0 || MIN(weight[0], MIN(to_b, to_c)) < -1e-9)
                continue;
            for (int k = 0; k < CORNERS; k++) {
                fields[k] = (double)corner[k] + 1;
                fields[CORNERS + k] = weight[k];
            }
        }
}

fl_status fl_shape_mesh(fl_context *ctx, const fl_matrix *shape, int width, int height,
                        fl_matrix *mesh) {
    size_t corner[CORNERS], inside = 0;
    FL_TRY(fl_matrix_new(ctx, (size_t)width * height, MESH_FIELDS, mesh));
    for (corner[0] = 0; corner[0] < shape->cols / 2 && shape->rows > 0; corner[0]++)
        for (corner[1] = 0; corner[1] < corner[0]; corner[1]++)
            for (corner[2] = 0; corner[2] < corner[1]; corner[2]++)
                if (is_delaunay(shape, corner))
                    claim_pixels(fl_row(shape, 0), corner, width, mesh);
    for (size_t pixel = 0; pixel < mesh->rows; pixel++)
        if (fl_row(mesh, pixel)[0] > 0)
            fl_block_put(fl_block_of(mesh), inside++, fl_row(mesh, pixel), NULL, 1);
    mesh->rows = inside;
    return FL_OK;
}

/* Bilinear, with the crop's edge continued outwards. */
static inline double sample(const fl_picture *crop, const double *shape, const double *fields) {
    double complex at = 0;
    for (int k = 0; k < CORNERS; k++)
        at += fields[CORNERS + k] * fl_landmark(shape, (int)fields[k] - 1);
    double x = creal(at) > 0 ? MIN(creal(at), crop->width - 1.001) : 0;
    double y = cimag(at) > 0 ? MIN(cimag(at), crop->height - 1.001) : 0;
    const uint8_t *above = crop->pixels + (ptrdiff_t)y * crop->width + (int)x,
                  *below = above + crop->width;
    double across = x - (int)x, upper = above[0] + across * (above[1] - above[0]);
    return upper + (y - (int)y) * (below[0] + across * (below[1] - below[0]) - upper);
}

static void normalise(const fl_matrix *texture) {
    fl_centre_rows(texture);
    double variance = fl_dot(texture->data, texture->data, texture->cols) / (double)texture->cols;
    fl_block_put(fl_block_of(texture), 0, texture->data, NULL,
                 variance > 1e-12 ? 1 / sqrt(variance) : 0);
}

/* Fills whichever of `textures` and `pixels` is given. */
static fl_status warp(fl_context *ctx, const fl_warping *job, const fl_matrix *textures,
                      uint8_t *pixels) {
    size_t count = job->shapes->rows, size = job->mesh->rows;
    if (job->mesh->cols != MESH_FIELDS ||
        (count > 0 && MIN(job->crops->width, job->crops->height) < 2))
        return fl_fail(ctx, FL_INVALID, "the model's arrays do not fit together");
    for (size_t pixel = 0; pixel < size; pixel++)
        FL_TRY(fl_check_numbers(ctx, fl_row(job->mesh, pixel), CORNERS, job->shapes->cols / 2,
                                "point"));
#pragma omp parallel for schedule(guided) if (count > 1)
    for (size_t i = 0; i < count; i++) {
        if (!job->crops[i].pixels || !fl_proceed(ctx, i, count))
            continue;
        for (size_t pixel = 0; pixel < size; pixel++) {
            double value = sample(&job->crops[i], fl_row(job->shapes, i), fl_row(job->mesh, pixel));
            if (textures)
                fl_row(textures, i)[pixel] = value;
            else
                pixels[i * size + pixel] = (uint8_t)(value + 0.5);
        }
        if (textures)
            normalise(&(fl_matrix){1, size, size, fl_row(textures, i), NULL});
    }
    return fl_check(ctx);
}

fl_status fl_warp_textures(fl_context *ctx, const fl_warping *job, fl_matrix *out) {
    FL_TRY(fl_matrix_new(ctx, job->shapes->rows, job->mesh->rows, out));
    return warp(ctx, job, out, NULL);
}

fl_status fl_warp_crops(fl_context *ctx, const fl_warping *job, uint8_t *pixels) {
    return warp(ctx, job, NULL, pixels);
}
