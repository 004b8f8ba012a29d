/* Seeded draws, on GLib's Mersenne twister. */
#pragma once

#include "base/matrix.h"

/* Independent streams from the context's seed, so that threads need not share one. */
GRand *fl_random_stream(const fl_context *ctx, uint32_t stream);

double fl_random_normal(GRand *random);

/* Fills `order` with 0 to n - 1, shuffled. */
void fl_shuffle(GRand *random, uint32_t *order, size_t n);

/* A column of `count` numbers from 1 to n. Without replacement they are distinct. */
fl_status fl_sample(fl_context *ctx, size_t n, size_t count, bool replace, fl_matrix *out);

/* A matrix of standard normal draws, or of uniform ones in [0, 1). */
fl_status fl_random_matrix(fl_context *ctx, size_t rows, size_t cols, bool normal, fl_matrix *out);
