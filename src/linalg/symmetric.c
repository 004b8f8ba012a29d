#include "linalg/symmetric.h"

fl_block fl_symmetric_row(const fl_symmetric *matrix, size_t i) {
    size_t n = matrix->whole.rows, band = ((i + 1) * matrix->count - 1) / n;
    return fl_block_part(matrix->bands[band], i - n * band / matrix->count, 1, 0, i + 1);
}

static fl_block columns(fl_block block, size_t left, size_t count) {
    return fl_block_part(block, 0, block.rows, left, count);
}

fl_status fl_symmetric_product(fl_context *ctx, const fl_matrix *left, const fl_symmetric *matrix,
                               const fl_matrix *out) {
    if (matrix->whole.data)
        return fl_product(ctx, left, fl_turned(matrix->whole), out);
    FL_POOL(pool, ctx);
    bool single = matrix->whole.single;
    fl_block in = fl_block_from(&pool, left, single),
             sums = single ? fl_block_new(&pool, out->rows, out->cols, true) : fl_block_of(out);
    FL_TRY(fl_check(ctx));
    for (const fl_block *band = matrix->bands; band < matrix->bands + matrix->count; band++) {
        size_t top = band->cols - band->rows;
        FL_TRY(fl_multiply(ctx, 1, columns(in, 0, band->cols), fl_turned(*band), 0,
                           columns(sums, top, band->rows)));
        FL_TRY(fl_multiply(ctx, 1, columns(in, top, band->rows), columns(*band, 0, top), 1,
                           columns(sums, 0, top)));
    }
    if (single)
        fl_block_widen(sums, out);
    return FL_OK;
}
