#pragma once

#include "face/canvas.h"
#include "face/landmarks.h"

/* Draws `each` pictures of each of `subjects` people at rising ages, on canvases one after another.
 * Gives their iBUG landmarks and, for each, the subject, the age and the gender (1 female, 2 male).
 */
fl_status fl_simulate_faces(fl_context *ctx, size_t subjects, size_t each, uint8_t *pixels,
                            fl_matrix *shapes, fl_matrix *facts);
