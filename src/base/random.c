#include "base/random.h"

#include <math.h>

GRand *fl_random_stream(const fl_context *ctx, uint32_t stream) {
    return g_rand_new_with_seed_array((guint32[]){ctx->seed, stream}, 2);
}

/* Box and Muller. */
double fl_random_normal(GRand *random) {
    double radius = sqrt(-2 * log(1 - g_rand_double(random)));
    return radius * cos(2 * G_PI * g_rand_double(random));
}

void fl_shuffle(GRand *random, uint32_t *order, size_t n) {
    for (size_t i = 0; i < n; i++) {
        int j = g_rand_int_range(random, 0, (int)i + 1);
        order[i] = order[j];
        order[j] = (uint32_t)i;
    }
}

fl_status fl_sample(fl_context *ctx, size_t n, size_t count, bool replace, fl_matrix *out) {
    if (count > n && (!replace || n == 0))
        return fl_fail(ctx, FL_INVALID, "cannot draw %zu rows from %zu", count, n);
    FL_POOL(pool, ctx);
    uint32_t *order = FL_NEW(&pool, uint32_t, n);
    FL_TRY(fl_check(ctx));
    FL_TRY(fl_matrix_new(ctx, count, 1, out));
    g_autoptr(GRand) random = fl_random_stream(ctx, 0);
    fl_shuffle(random, order, n);
    for (size_t i = 0; i < count; i++)
        out->data[i] = 1.0 + order[replace ? (size_t)g_rand_int_range(random, 0, (int)n) : i];
    return FL_OK;
}

fl_status fl_random_matrix(fl_context *ctx, size_t rows, size_t cols, bool normal, fl_matrix *out) {
    enum { RUN = 1 << 16 };
    FL_TRY(fl_matrix_new(ctx, rows, cols, out));
    size_t size = rows * cols;
#pragma omp parallel for if (size > RUN)
    for (size_t first = 0; first < size; first += RUN) {
        if (!fl_proceed(ctx, first, size))
            continue;
        g_autoptr(GRand) random = fl_random_stream(ctx, (uint32_t)(first / RUN));
        for (size_t i = first; i < MIN(first + RUN, size); i++)
            out->data[i] = normal ? fl_random_normal(random) : g_rand_double(random);
    }
    return fl_check(ctx);
}
