/* The geometry of an active appearance model (Cootes, Edwards and Taylor 1998). Its three PCAs are
 * ordinary projections. */
#pragma once

#include "face/landmarks.h"

/* Generalised Procrustes analysis: one row, centred, of length 1 and as upright as the shapes are. */
fl_status fl_mean_shape(fl_context *ctx, const fl_matrix *shapes, fl_matrix *mean);

/* Each shape moved, turned and scaled to lie closest to the mean. */
fl_status fl_align_shapes(fl_context *ctx, const fl_matrix *shapes, const fl_matrix *mean, fl_matrix *out);

/* The pixels inside the mean shape, drawn `width` wide, on its Delaunay triangulation. A row holds a
 * pixel's three landmarks, their weights, and its own x and y. */
fl_status fl_shape_mesh(fl_context *ctx, const fl_matrix *mean, int width, fl_matrix *mesh);

/* Each crop warped piecewise-affinely to the mean shape, with mean 0 and variance 1. */
fl_status fl_warp_textures(fl_context *ctx, const fl_picture *crops, size_t count, const fl_matrix *shapes,
                           const fl_matrix *mesh, fl_matrix *out);
