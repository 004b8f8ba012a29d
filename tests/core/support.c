#include "support.h"

#include <cblas.h>

void check_near(double got, double wanted, double tolerance, const char *file, int line) {
    if (!(fabs(got - wanted) <= tolerance))
        fail_msg("%s:%d: %.10g is not within %g of %.10g", file, line, got, tolerance, wanted);
}

sample draw_sample(fl_pool *pool, size_t rows, size_t cols, size_t classes, double shift,
                   uint32_t seed) {
    g_autoptr(GRand) random = g_rand_new_with_seed(seed);
    sample s = {fl_scratch(pool, rows, cols), FL_NEW(pool, double, rows)};
    for (size_t i = 0; i < rows; i++) {
        double shared = fl_random_normal(random);
        s.labels[i] = (double)(i % classes);
        for (size_t j = 0; j < cols; j++)
            fl_row(&s.x, i)[j] = 0.5 * shared + fl_random_normal(random) / (1 + 0.1 * (double)j) +
                                 shift * cos((double)j * (s.labels[i] + 1)) +
                                 (j == 0 ? shift * s.labels[i] : 0);
    }
    return s;
}

double literal_kernel(const fl_kernel *kernel, const double *a, const double *b, size_t d) {
    double dot = 0, square = 0;
    for (size_t j = 0; j < d; j++) {
        dot += a[j] * b[j];
        square += (a[j] - b[j]) * (a[j] - b[j]);
    }
    if (kernel->type == FL_RBF)
        return exp(-kernel->gamma * square);
    return kernel->type == FL_LINEAR ? dot
                                     : pow(kernel->gamma * dot + kernel->coef0, kernel->degree);
}

fl_matrix literal_gram(fl_pool *pool, const fl_kernel *kernel, const fl_matrix *a,
                       const fl_matrix *b) {
    fl_matrix gram = fl_scratch(pool, a->rows, b->rows);
    for (size_t i = 0; i < a->rows; i++)
        for (size_t j = 0; j < b->rows; j++)
            fl_row(&gram, i)[j] = literal_kernel(kernel, fl_row(a, i), fl_row(b, j), a->cols);
    return gram;
}

fl_matrix times(fl_pool *pool, fl_matrix a, fl_matrix b) {
    fl_matrix c = fl_scratch(pool, a.rows, b.cols);
    cblas_dgemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, (int)a.rows, (int)b.cols, (int)a.cols, 1,
                a.data, (int)a.stride, b.data, (int)b.stride, 0, c.data, (int)c.stride);
    return c;
}

fl_matrix centring(fl_pool *pool, size_t n) {
    fl_matrix h = fl_scratch(pool, n, n);
    for (size_t i = 0; i < n; i++)
        for (size_t j = 0; j < n; j++)
            fl_row(&h, i)[j] = (i == j) - 1 / (double)n;
    return h;
}
