/* Landmark files: a header, then one "x y" a line between braces. */
#pragma once

#include "face/landmarks.h"
#include "io/text.h"

fl_status fl_parse_pts(fl_context *ctx, const fl_text *text, double *shape);

/* One row for each path, of NaN where the path is NULL. All must have one layout. */
fl_status fl_read_shapes(fl_context *ctx, const char *const *paths, size_t count, fl_matrix *shapes,
                         fl_layout *layout);
