/* BIF's bank of Gabor filters, applied a strip of pixels at a time.
 *
 * A filter is unchanged by a half turn, so the eight pixels at (+-a, +-b) and (+-b, +-a) enter only
 * as four sums. Their Hadamard transform gives four *channels*, on which the filters at the angles
 * t, 180 - t, 90 - t and 90 + t have the same coefficients up to sign. So those four rotations
 * share every product, and each product covers an eighth of the window. */
#pragma once

#include "base/memory.h"

enum {
    FL_MOST_BANDS = 8,
    FL_MOST_ROTATIONS = 64,
    FL_GABOR_REACH = 17, /* from the centre of the largest filter */
    FL_STRIP = 32,
};

typedef struct fl_gabor_bank fl_gabor_bank;

/* NULL on failure. */
fl_gabor_bank *fl_gabor_bank_new(fl_pool *pool, int bands, int rotations, double aspect);

size_t fl_gabor_scratch(void);

/* For the FL_STRIP pixels from `centre` on, which has FL_GABOR_REACH of margin all round: the
 * greater of each band's two responses, at out[(rotation x bands + band) x out_stride]. */
void fl_gabor_strip(const fl_gabor_bank *bank, const float *centre, ptrdiff_t stride, void *scratch,
                    float *out, size_t out_stride);
