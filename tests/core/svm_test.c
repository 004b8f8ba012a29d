/* The SVM solvers against LIBSVM, run to a far tighter tolerance than its default. */
#include <lapacke.h>
#include <libsvm/svm.h>

#include "learn/train.h"
#include "linalg/graph.h"
#include "support.h"

static const double AGREEMENT = 3e-3; /* LIBSVM's default is off by as much */

static void say_nothing(const char *text G_GNUC_UNUSED) {
}

static struct svm_node *nodes_of(fl_pool *pool, const double *kernel_row, size_t n, size_t serial) {
    struct svm_node *nodes = FL_NEW(pool, struct svm_node, n + 2);
    for (size_t j = 0; j <= n; j++)
        nodes[j] = (struct svm_node){(int)j, j == 0 ? (double)serial : kernel_row[j - 1]};
    nodes[n + 1].index = -1;
    return nodes;
}

/* LIBSVM's decision value for each row of `against`. A row is repeated `copies[i]` times, which
 * multiplies its cost; a classifier's positive side is the label 1. */
static double *libsvm_decisions(fl_pool *pool, struct svm_parameter settings, const fl_matrix *gram,
                                const double *labels, const int *copies, const fl_matrix *against) {
    size_t n = gram->rows;
    struct svm_problem problem = {0, FL_NEW(pool, double, 20 * n),
                                  FL_NEW(pool, struct svm_node *, 20 * n)};
    for (size_t i = 0; i < n; i++)
        for (int copy = 0; copy < (copies ? copies[i] : 1); copy++) {
            problem.y[problem.l] = labels[i];
            problem.x[problem.l++] = nodes_of(pool, fl_row(gram, i), n, i + 1);
        }
    settings.kernel_type = PRECOMPUTED;
    settings.cache_size = 100;
    settings.eps = 1e-6;
    svm_set_print_string_function(say_nothing);
    struct svm_model *model = svm_train(&problem, &settings);
    double *decisions = FL_NEW(pool, double, against->rows);
    for (size_t i = 0; i < against->rows; i++) {
        svm_predict_values(model, nodes_of(pool, fl_row(against, i), n, 0), &decisions[i]);
        decisions[i] *= settings.svm_type == C_SVC && model->label[0] != 1 ? -1 : 1;
    }
    svm_free_and_destroy_model(&model);
    return decisions;
}

static void assert_column(fl_context *ctx, const fl_learned *learned, const fl_matrix *x,
                          size_t column, const double *wanted) {
    g_auto(fl_matrix) got = {0};
    assert_ok(fl_expand(ctx, &learned->expansion, x, &got));
    for (size_t i = 0; i < x->rows; i++)
        assert_near(fl_row(&got, i)[column], wanted[i], AGREEMENT * fmax(1, fabs(wanted[i])));
}

static void compare_classifier(size_t rows, size_t cols, size_t classes, fl_kernel kernel,
                               double cost) {
    SCENE;
    sample train = draw_sample(&pool, rows, cols, classes, 0.3, 1),
           test = draw_sample(&pool, 40, cols, classes, 0.3, 2);
    g_auto(fl_learned) learned = {0};
    assert_ok(fl_train_svm(
        ctx, &(fl_training){&train.x, train.labels, {.kernel = kernel}, .cost = cost}, &learned));
    fl_matrix gram = literal_gram(&pool, &kernel, &train.x, &train.x),
              against = literal_gram(&pool, &kernel, &test.x, &train.x);
    double *later = FL_NEW(&pool, double, rows);
    int *member = FL_NEW(&pool, int, rows);
    for (size_t b = 1, pair = 0; b < classes; b++)
        for (size_t a = 0; a < b; a++, pair++) {
            for (size_t i = 0; i < rows; i++) {
                later[i] = i % classes == b;
                member[i] = i % classes == a || i % classes == b;
            }
            assert_column(ctx, &learned, &test.x, pair,
                          libsvm_decisions(&pool,
                                           (struct svm_parameter){.svm_type = C_SVC, .C = cost},
                                           &gram, later, member, &against));
        }
}

static void linear_classifier_agrees_on_each_solver(void **state G_GNUC_UNUSED) {
    const double costs[] = {1e-8, 1e-3, 1, 10};
    for (size_t k = 0; k < G_N_ELEMENTS(costs); k++)
        compare_classifier(201, 6, 2, (fl_kernel){0}, costs[k]); /* interior point */
    compare_classifier(60, 90, 2, (fl_kernel){0}, 1);            /* pairs */
    compare_classifier(700, 320, 2, (fl_kernel){0}, 0.01);       /* coordinates */
}

static void kernel_classifier_agrees_with_many_classes(void **state G_GNUC_UNUSED) {
    compare_classifier(900, 8, 3, (fl_kernel){FL_RBF, 0.2, 0, 0}, 1);
    compare_classifier(150, 8, 4, (fl_kernel){FL_RBF, 0.5, 0, 0}, 1e8);
    compare_classifier(150, 4, 2, (fl_kernel){FL_POLYNOMIAL, 0.3, 1, 3}, 1);
}

static void regression_agrees(void **state G_GNUC_UNUSED) {
    for (fl_kernel kernel = {FL_LINEAR, 0.2, 0, 0}; kernel.type <= FL_RBF; kernel.type++) {
        SCENE;
        sample s = draw_sample(&pool, 300, 5, 9, 0.4, 3);
        g_auto(fl_learned) learned = {0};
        assert_ok(fl_train_svr(
            ctx, &(fl_training){&s.x, s.labels, {.kernel = kernel}, .cost = 2, .epsilon = 0.3},
            &learned));
        fl_matrix gram = literal_gram(&pool, &kernel, &s.x, &s.x);
        struct svm_parameter settings = {.svm_type = EPSILON_SVR, .C = 2, .p = 0.3};
        assert_column(ctx, &learned, &s.x, 0,
                      libsvm_decisions(&pool, settings, &gram, s.labels, NULL, &gram));
    }
}

/* Equation 21's kernel, K (K + 2 rho K L K)^-1 K, in the form that needs no inverse of K. */
static fl_matrix deformed(fl_pool *pool, fl_matrix gram, const fl_matrix *edges, double rho) {
    size_t n = gram.rows;
    fl_matrix laplacian = fl_scratch(pool, n, n);
    for (size_t e = 0; e < edges->rows; e++)
        for (int end = 0; end < 2; end++) {
            size_t i = fl_edge_end(edges, e, end), j = fl_edge_end(edges, e, 1 - end);
            fl_row(&laplacian, i)[i] += 2 * rho * fl_row(edges, e)[FL_WEIGHT];
            fl_row(&laplacian, i)[j] -= 2 * rho * fl_row(edges, e)[FL_WEIGHT];
        }
    fl_matrix system = times(pool, gram, laplacian);
    for (size_t i = 0; i < n; i++)
        fl_row(&system, i)[i] += 1;
    LAPACKE_dgesv(LAPACK_ROW_MAJOR, (int)n, (int)n, system.data, (int)n, FL_NEW(pool, int, n),
                  gram.data, (int)n);
    return gram;
}

static void compare_ranker(size_t levels, fl_kernel kernel, double rho) {
    SCENE;
    size_t n = 260;
    sample s = draw_sample(&pool, n, 6, levels, 0.3, 4);
    for (size_t i = 0; rho > 0 && i < n; i += 3)
        s.labels[i] = NAN;
    g_auto(fl_matrix) edges = {0};
    g_auto(fl_learned) learned = {0};
    assert_ok(fl_neighbour_graph(ctx, &s.x, 10, &edges));
    assert_ok(fl_train_ohrank(
        ctx,
        &(fl_training){&s.x, s.labels, {.kernel = kernel}, .cost = 1, .rho = rho, .graph = &edges},
        &learned));
    fl_matrix gram = deformed(&pool, literal_gram(&pool, &kernel, &s.x, &s.x), &edges, rho);
    double *above = FL_NEW(&pool, double, n);
    int *cost = FL_NEW(&pool, int, n);
    for (int k = 0; k + 1 < (int)levels; k++) {
        for (size_t i = 0; i < n; i++) {
            above[i] = s.labels[i] > k;
            cost[i] = isnan(s.labels[i])
                          ? 0
                          : (int)(s.labels[i] > k ? s.labels[i] - k : k + 1 - s.labels[i]);
        }
        assert_column(ctx, &learned, &s.x, k,
                      libsvm_decisions(&pool, (struct svm_parameter){.svm_type = C_SVC, .C = 1},
                                       &gram, above, cost, &gram));
    }
}

static void ohrank_agrees_from_warm_starts(void **state G_GNUC_UNUSED) {
    compare_ranker(18, (fl_kernel){FL_RBF, 0.2, 0, 0}, 0);
}

static void semi_ohrank_solves_equation_21(void **state G_GNUC_UNUSED) {
    compare_ranker(4, (fl_kernel){FL_RBF, 0.2, 0, 0}, 0.3);
    compare_ranker(4, (fl_kernel){0}, 0.3);
}

/* The primal objective over C, with the decision values stretched and shifted. */
static double objective(const sample *s, const fl_matrix *decisions, double norm, double cost,
                        double stretch, double shift) {
    double sum = stretch * stretch * norm / (2 * cost);
    for (size_t i = 0; i < s->x.rows; i++)
        sum += fmax(0, 1 - (2 * s->labels[i] - 1) * (stretch * decisions->data[i] + shift));
    return sum;
}

static double squared_norm(fl_pool *pool, const fl_expansion *model) {
    fl_matrix w = model->weights;
    if (model->kernel.type == FL_LINEAR)
        return fl_dot(w.data, w.data, w.cols);
    return fl_dot(
        times(pool, w, literal_gram(pool, &model->kernel, &model->basis, &model->basis)).data,
        w.data, w.cols);
}

/* Where LIBSVM does not converge. Each C's solution must beat every other C's on its own objective,
 * and must not gain from being stretched or shifted. */
static void converges_for_any_cost(void **state G_GNUC_UNUSED) {
    enum { COSTS = 9 };
    for (fl_kernel kernel = {FL_LINEAR, 0.3, 0, 0}; kernel.type <= FL_RBF; kernel.type++) {
        SCENE;
        sample s = draw_sample(&pool, 400, 2, 2, 0.7, 5);
        fl_matrix decisions[COSTS] = {0};
        double norm[COSTS];
        for (int k = 0; k < COSTS; k++) {
            g_auto(fl_learned) learned = {0};
            assert_ok(fl_train_svm(
                ctx, &(fl_training){&s.x, s.labels, {.kernel = kernel}, .cost = pow(100, k - 4)},
                &learned));
            assert_ok(fl_expand(ctx, &learned.expansion, &s.x, &decisions[k]));
            norm[k] = squared_norm(&pool, &learned.expansion);
        }
        for (int k = 0; k < COSTS; k++) {
            double cost = pow(100, k - 4),
                   own = objective(&s, &decisions[k], norm[k], cost, 1, 0) * (1 - 2e-4);
            for (int other = 0; other < COSTS; other++) {
                assert_true(own <= objective(&s, &decisions[other], norm[other], cost, 1, 0));
                assert_true(own <= objective(&s, &decisions[k], norm[k], cost,
                                             1 + 0.02 * (other - 4), 0.03 * (other % 3 - 1)));
            }
        }
        for (int k = 0; k < COSTS; k++)
            fl_matrix_clear(&decisions[k]);
    }
}

SUITE(SVM, cmocka_unit_test(linear_classifier_agrees_on_each_solver),
      cmocka_unit_test(kernel_classifier_agrees_with_many_classes),
      cmocka_unit_test(regression_agrees), cmocka_unit_test(ohrank_agrees_from_warm_starts),
      cmocka_unit_test(semi_ohrank_solves_equation_21), cmocka_unit_test(converges_for_any_cost));
