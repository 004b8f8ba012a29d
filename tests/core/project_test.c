/* Each projection against a dense solution of the paper's eigenproblem, on new rows too. */
#include <lapacke.h>
#include <string.h>

#include "project/project.h"
#include "support.h"

enum { CLASSES = 4, TEST_ROWS = 30 };

typedef struct {
    fl_pool *pool;
    sample train, test;
    fl_matrix gram, against, h;
    fl_projecting job;
    fl_matrix labels;
} setting;

static void set_up(setting *s, fl_pool *pool, size_t rows, size_t cols, fl_kernel kernel,
                   size_t dims, bool duplicates) {
    *s = (setting){.pool = pool,
                   .train = draw_sample(pool, rows, cols, CLASSES, 0.5, 1),
                   .test = draw_sample(pool, TEST_ROWS, cols, CLASSES, 0.5, 2)};
    for (size_t i = rows / 2; duplicates && i < rows; i++)
        memcpy(fl_row(&s->train.x, i), fl_row(&s->train.x, i % 8), cols * sizeof(double));
    s->gram = literal_gram(pool, &kernel, &s->train.x, &s->train.x);
    s->against = literal_gram(pool, &kernel, &s->test.x, &s->train.x);
    s->h = centring(pool, rows);
    s->labels = fl_matrix_over(s->train.labels, rows, 1);
    s->job = (fl_projecting){&s->train.x, &s->labels, {.kernel = kernel},
                             dims,        .ridge = 1, .link_gamma = 0.1 * kernel.gamma};
}

/* A v = lambda B v with v'B v = 1, as columns in ascending order, in place of A. B may be NULL; it
 * is nudged, as duplicate rows make it singular. */
static double *solve(fl_pool *pool, fl_matrix a, const fl_matrix *b) {
    int n = (int)a.rows;
    double *values = FL_NEW(pool, double, n);
    fl_matrix metric = fl_scratch(pool, n, n);
    if (b)
        fl_matrix_assign(&metric, b);
    for (int i = 0; i < n; i++)
        fl_row(&metric, i)[i] += b ? 1e-9 : 1;
    assert_int_equal(
        LAPACKE_dsygvd(LAPACK_ROW_MAJOR, 1, 'V', 'L', n, a.data, n, metric.data, n, values), 0);
    return values;
}

static void assert_scores(const fl_matrix *got, size_t c, const fl_matrix *wanted, size_t column,
                          double shift, double factor) {
    double largest = 0;
    for (size_t i = 0; i < got->rows; i++)
        largest = fmax(largest, fabs(fl_row(got, i)[c]));
    for (size_t i = 0; i < got->rows; i++)
        assert_near(fl_row(got, i)[c], (fl_row(wanted, i)[column] - shift) * factor,
                    1e-3 * largest);
}

/* `vectors` weigh the kernel. The scores are then shifted and scaled as `scale` says. */
static void compare(const setting *s, const fl_projection *got, const double *values,
                    fl_matrix vectors, fl_score_scale scale) {
    fl_context *ctx = s->pool->ctx;
    size_t n = s->gram.rows;
    g_auto(fl_matrix) fresh = {0}, again = {0};
    assert_ok(fl_expand(ctx, &got->expansion, &s->test.x, &fresh));
    assert_ok(fl_expand(ctx, &got->expansion, &s->train.x, &again));
    fl_matrix trained = times(s->pool, s->gram, vectors),
              tested = times(s->pool, s->against, vectors);
    for (size_t c = 0, column = n - 1; c < got->scores.cols; c++, column--) {
        double mean = 0, variance = 0, extreme = 0;
        for (size_t i = 0; i < n && scale != FL_AS_FOUND; i++)
            mean += fl_row(&trained, i)[column] / (double)n;
        for (size_t i = 0; i < n; i++) {
            double score = fl_row(&trained, i)[column] - mean;
            variance += score * score / (double)n;
            extreme = fabs(score) > fabs(extreme) ? score : extreme;
        }
        double factor = copysign(scale == FL_STANDARDISED ? 1 / sqrt(variance) : 1, extreme);
        assert_near(got->eigenvalues.data[c], values[column], 1e-4 * values[column]);
        assert_scores(&got->scores, c, &trained, column, mean, factor);
        assert_scores(&again, c, &trained, column, mean, factor);
        assert_scores(&fresh, c, &tested, column, mean, factor);
    }
}

static size_t check_kpca(size_t rows, size_t cols, fl_kernel kernel, size_t dims, bool duplicates) {
    SCENE;
    setting s;
    set_up(&s, &pool, rows, cols, kernel, dims, duplicates);
    g_auto(fl_projection) got = {0};
    assert_ok(fl_project_kpca(ctx, &s.job, &got));
    fl_matrix vectors = times(&pool, s.h, times(&pool, s.gram, s.h));
    const double *values = solve(&pool, vectors, NULL);
    for (size_t k = 0; k < rows * rows; k++)
        vectors.data[k] /= sqrt(fabs(values[k % rows]) + 1e-300);
    compare(&s, &got, values, vectors, FL_CENTRED);
    return got.scores.cols;
}

static void kpca_matches_a_dense_solution(void **state G_GNUC_UNUSED) {
    assert_int_equal(check_kpca(400, 6, (fl_kernel){FL_RBF, 0.2, 0, 0}, 20, false), 20);
    assert_int_equal(check_kpca(1100, 40, (fl_kernel){FL_RBF, 0.05, 0, 0}, 30, false),
                     30); /* in single precision */
    assert_int_equal(check_kpca(90, 3, (fl_kernel){FL_POLYNOMIAL, 0.5, 1, 2}, 100, false), 9);
}

static void kpca_gives_the_components_that_exist(void **state G_GNUC_UNUSED) {
    assert_int_equal(check_kpca(40, 6, (fl_kernel){FL_RBF, 0.2, 0, 0}, 100, true), 19);
    assert_int_equal(check_kpca(200, 5, (fl_kernel){0}, 100, false), 5);
    assert_int_equal(check_kpca(20, 50, (fl_kernel){0}, 100, false), 19);
}

static size_t check_skpca(size_t rows, size_t cols, fl_link link, size_t dims, bool duplicates) {
    SCENE;
    setting s;
    set_up(&s, &pool, rows, cols, (fl_kernel){FL_RBF, 2.0 / (double)cols, 0, 0}, dims, duplicates);
    s.job.link = link;
    s.job.link_gamma = link == FL_LINK_RBF ? 0.8 : s.job.link_gamma;
    g_auto(fl_projection) got = {0};
    assert_ok(fl_project_skpca(ctx, &s.job, &got));
    const fl_matrix *of = link == FL_LINK_RBF ? &s.labels : &s.train.x;
    fl_matrix links = literal_gram(
        &pool, &(fl_kernel){FL_RBF, link == FL_LINK_INDICATOR ? 0 : s.job.link_gamma, 0, 0}, of,
        of);
    for (size_t k = 0; k < rows * rows && link != FL_LINK_RBF; k++)
        links.data[k] *= s.train.labels[k / rows] == s.train.labels[k % rows];
    fl_matrix vectors =
        times(&pool, times(&pool, s.gram, s.h), times(&pool, links, times(&pool, s.h, s.gram)));
    compare(&s, &got, solve(&pool, vectors, &s.gram), vectors, FL_AS_FOUND);
    return got.scores.cols;
}

static void skpca_matches_a_dense_solution_for_each_link(void **state G_GNUC_UNUSED) {
    assert_int_equal(check_skpca(300, 8, FL_LINK_MODIFIED, 20, false), 20);
    assert_int_equal(check_skpca(1100, 40, FL_LINK_MODIFIED, 30, false),
                     30); /* in single precision */
    assert_int_equal(check_skpca(120, 8, FL_LINK_INDICATOR, 20, false), CLASSES - 1);
    assert_int_equal(check_skpca(120, 8, FL_LINK_RBF, 20, false), CLASSES - 1);
    assert_int_equal(check_skpca(40, 8, FL_LINK_MODIFIED, 100, true), 19);
}

static void check_klda(size_t rows, size_t cols, bool duplicates) {
    SCENE;
    setting s;
    set_up(&s, &pool, rows, cols, (fl_kernel){FL_RBF, 2.0 / (double)cols, 0, 0}, 100, duplicates);
    fl_matrix indicators = fl_scratch(&pool, rows, CLASSES),
              between = fl_scratch(&pool, rows, rows), within = fl_scratch(&pool, rows, rows);
    for (size_t i = 0; i < rows; i++) {
        fl_row(&indicators, i)[i % CLASSES] = 1;
        for (size_t j = 0; j < rows; j++) {
            double same = (i % CLASSES == j % CLASSES) * (double)CLASSES / (double)rows;
            fl_row(&between, i)[j] = same - 1 / (double)rows;
            fl_row(&within, i)[j] = (i == j) - same;
        }
    }
    s.job.labels = &indicators;
    g_auto(fl_projection) got = {0};
    assert_ok(fl_project_kcca(ctx, &s.job, &got));
    assert_int_equal(got.scores.cols, CLASSES - 1);
    fl_matrix m = times(&pool, s.gram, times(&pool, between, s.gram)),
              n = times(&pool, s.gram, times(&pool, within, s.gram));
    for (size_t k = 0; k < rows * rows; k++)
        n.data[k] += s.job.ridge * s.gram.data[k];
    for (size_t c = 0; c < CLASSES - 1; c++)
        got.eigenvalues.data[c] /= 1 - got.eigenvalues.data[c];
    compare(&s, &got, solve(&pool, m, &n), m, FL_STANDARDISED);
}

static void klda_matches_a_dense_solution(void **state G_GNUC_UNUSED) {
    check_klda(240, 8, false);
    check_klda(80, 8, true);
    check_klda(1040, 40, false); /* by conjugate gradients, in single precision */
}

static void nystrom_is_exact_once_it_spans_the_kernel(void **state G_GNUC_UNUSED) {
    fl_projector *projectors[] = {fl_project_kpca, fl_project_kcca, fl_project_kpls};
    for (size_t k = 0; k < G_N_ELEMENTS(projectors); k++) {
        SCENE;
        setting s;
        set_up(&s, &pool, 300, 3, (fl_kernel){FL_POLYNOMIAL, 0.5, 1, 2}, 4, false);
        g_auto(fl_projection) exact = {0}, sampled = {0};
        g_auto(fl_matrix) again = {0};
        assert_ok(projectors[k](ctx, &s.job, &exact));
        s.job.gram.landmarks = 40;
        assert_ok(projectors[k](ctx, &s.job, &sampled));
        assert_ok(fl_expand(ctx, &sampled.expansion, &s.train.x, &again));
        assert_int_equal(sampled.expansion.basis.rows, 10);
        for (size_t c = 0; c < exact.scores.cols; c++)
            assert_scores(&again, c, &exact.scores, c, 0, 1);
    }
}

SUITE(PROJECTIONS, cmocka_unit_test(kpca_matches_a_dense_solution),
      cmocka_unit_test(kpca_gives_the_components_that_exist),
      cmocka_unit_test(skpca_matches_a_dense_solution_for_each_link),
      cmocka_unit_test(klda_matches_a_dense_solution),
      cmocka_unit_test(nystrom_is_exact_once_it_spans_the_kernel));
