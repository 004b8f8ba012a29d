#include "base/hash.h"

#ifdef HAVE_XXHASH_DISPATCH
#include <xxh_x86dispatch.h> /* the same hashes, from the processor's widest vectors */
#else
#include <xxhash.h>
#endif

double fl_hash_bytes(const void *bytes, size_t size, uint64_t seed) {
    return (double)(XXH3_64bits_withSeed(bytes, size, seed) >> 11);
}

fl_status fl_hash_rows(fl_context *ctx, const fl_matrix *matrix, uint64_t seed, fl_matrix *out) {
    FL_TRY(fl_matrix_to_fill(ctx, matrix->rows, 1, out));
#pragma omp parallel for if (fl_worth_threads(matrix->rows * matrix->cols))
    for (size_t i = 0; i < matrix->rows; i++)
        out->data[i] = fl_hash_bytes(fl_row(matrix, i), matrix->cols * sizeof(double), seed);
    return FL_OK;
}
