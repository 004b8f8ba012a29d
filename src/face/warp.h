/* Piecewise-affine warps of faces to one shape. A shape is a row of x, y pairs. */
#pragma once

#include "face/landmarks.h"

/* The pixels of a `width` by `height` image that the shape's Delaunay triangulation covers. A row
 * holds the numbers of a pixel's three points, and their weights. */
fl_status fl_shape_mesh(fl_context *ctx, const fl_matrix *shape, int width, int height,
                        fl_matrix *mesh);

typedef struct {
    const fl_picture *crops;
    const fl_matrix *shapes; /* one for each crop */
    const fl_matrix *mesh;
} fl_warping;

/* Each crop's value at each pixel of the mesh: as rows of mean 0 and variance 1, or as bytes. */
fl_status fl_warp_textures(fl_context *ctx, const fl_warping *job, fl_matrix *out);
fl_status fl_warp_crops(fl_context *ctx, const fl_warping *job, uint8_t *pixels);
