/* What the core's tests share. Each file lists its tests in a suite that main.c runs. */
#pragma once

#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "base/random.h"
#include "linalg/gram.h"

typedef struct {
    const struct CMUnitTest *tests;
    size_t count;
} suite;

#define SUITE(name, ...)                                                                           \
    static const struct CMUnitTest name##_TESTS[] = {__VA_ARGS__};                                 \
    const suite name = {name##_TESTS, G_N_ELEMENTS(name##_TESTS)}

/* A context called ctx, and a pool on it. */
#define SCENE                                                                                      \
    fl_context context = {.seed = 1}, *ctx = &context;                                             \
    FL_POOL(pool, ctx)

#define assert_ok(call)                                                                            \
    do {                                                                                           \
        if ((call) != FL_OK)                                                                       \
            fail_msg("%s", ctx->message);                                                          \
    } while (0)

#define assert_near(got, wanted, tolerance) check_near(got, wanted, tolerance, __FILE__, __LINE__)
void check_near(double got, double wanted, double tolerance, const char *file, int line);

typedef struct {
    fl_matrix x;
    double *labels; /* 0, 1, ... in turn */
} sample;

/* Correlated normal features whose mean moves with the class by `shift`. */
sample draw_sample(fl_pool *pool, size_t rows, size_t cols, size_t classes, double shift,
                   uint32_t seed);

double literal_kernel(const fl_kernel *kernel, const double *a, const double *b, size_t d);
fl_matrix literal_gram(fl_pool *pool, const fl_kernel *kernel, const fl_matrix *a,
                       const fl_matrix *b);
fl_matrix times(fl_pool *pool, fl_matrix a, fl_matrix b);
fl_matrix centring(fl_pool *pool, size_t n);
