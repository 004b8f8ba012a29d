/* Procrustes analysis, for an active appearance model (Cootes, Edwards and Taylor 1998). */
#pragma once

#include "face/landmarks.h"

/* Generalised Procrustes analysis: one row, centred, of length 1 and as upright as the shapes are.
 */
fl_status fl_mean_shape(fl_context *ctx, const fl_matrix *shapes, fl_matrix *mean);

/* Each shape moved, turned and scaled to lie closest to the mean. */
fl_status fl_align_shapes(fl_context *ctx, const fl_matrix *shapes, const fl_matrix *mean,
                          fl_matrix *out);
