#include "base/classes.h"

#include <math.h>

fl_status fl_find_classes(fl_pool *pool, const double *labels, size_t n, bool ordinal,
                          fl_classes *out) {
    enum { MOST_LEVELS = 128, BINNED_LEVELS = 32 };
    uint32_t *order = fl_order(pool, labels, n);
    *out = (fl_classes){.rows = order,
                        .of_row = FL_NEW(pool, uint32_t, n),
                        .start = FL_NEW(pool, size_t, n + 1),
                        .label = FL_NEW(pool, double, n)};
    FL_TRY(fl_check(pool->ctx));
    size_t present = fl_count_present(labels, order, n), last_bin = SIZE_MAX;
    bool binned = ordinal && fl_count_distinct(labels, order, present) > MOST_LEVELS;
    for (size_t start = 0; start < present; start = fl_tie_end(labels, order, start, present)) {
        size_t bin = binned ? BINNED_LEVELS * start / present : start;
        if (bin != last_bin)
            out->start[out->count++] = start;
        last_bin = bin;
    }
    out->start[out->count] = present;
    for (size_t c = 0; c <= out->count; c++)
        for (size_t i = out->start[c]; i < (c < out->count ? out->start[c + 1] : n); i++)
            out->of_row[order[i]] = (uint32_t)c;
    for (size_t c = 0; c < out->count; c++)
        out->label[c] = fl_quantile(labels, order + out->start[c], fl_class_size(out, c), 0.5);
    return FL_OK;
}

fl_status fl_number_classes(fl_context *ctx, const double *labels, size_t n, bool ordinal,
                            fl_matrix *out) {
    FL_POOL(pool, ctx);
    fl_classes classes;
    FL_TRY(fl_find_classes(&pool, labels, n, ordinal, &classes));
    FL_TRY(fl_matrix_new(ctx, n, 1, out));
    for (size_t i = 0; i < n; i++)
        out->data[i] = isnan(labels[i]) ? NAN : classes.of_row[i] + 1.0;
    return FL_OK;
}

fl_status fl_tabulate(fl_context *ctx, const double *down, const double *across,
                      const double *weights, size_t n, size_t rows, size_t cols, fl_matrix *out) {
    FL_TRY(fl_matrix_new(ctx, rows, cols, out));
    for (size_t i = 0; i < n; i++) {
        double a = down[i], b = across ? across[i] : 1;
        if (a >= 1 && a <= (double)rows && b >= 1 && b <= (double)cols)
            fl_row(out, (size_t)a - 1)[(size_t)b - 1] += weights ? weights[i] : 1;
    }
    return FL_OK;
}
