/* Fingerprints of rows and files. */
#pragma once

#include "base/matrix.h"

/* 53 bits that depend on the values alone, so that a double holds them exactly. */
double fl_hash_bytes(const void *bytes, size_t size, uint64_t seed);
fl_status fl_hash_rows(fl_context *ctx, const fl_matrix *matrix, uint64_t seed, fl_matrix *out);
