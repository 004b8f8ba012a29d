/* Finding faces and their iBUG landmarks in photographs. */
#pragma once

#include "face/dlib.h"
#include "face/landmarks.h"

/* One row a face, the largest first: the picture's number, the face's width as a share of the
 * picture's shorter side, and its landmarks. A picture with no face gets one row, of NaN after its
 * number. Without `every`, only the largest face is given. */
fl_status fl_detect(fl_context *ctx, const fl_dlib *dlib, const fl_picture *pictures, size_t count,
                    bool every, fl_matrix *faces);
