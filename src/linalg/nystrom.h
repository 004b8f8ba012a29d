#pragma once

#include "linalg/gram.h"

/* Gives `gram` a factor built on `count` sampled rows, the landmarks (Williams and Seeger 2001):
 *
 *     Z = k(x, landmarks) L'^-1,  where  L L' = k(landmarks, landmarks)
 *
 * Landmarks that the others already span are dropped, so with every row as a landmark Z is an
 * exact factor with as few columns as K's rank allows. Time O(n m (d + m)), memory O(n m). */
fl_status fl_nystrom(fl_context *ctx, size_t count, bool single, fl_gram *gram);
