/* Seeded properties of sorting, rank statistics, the graph and number parsing. */
#include <string.h>

#include "base/arithmetic.h"
#include "base/inversions.h"
#include "io/cell.h"
#include "linalg/graph.h"
#include "support.h"

static double *draw_values(fl_pool *pool, GRand *random, size_t n, int distinct) {
    double *values = FL_NEW(pool, double, n);
    for (size_t i = 0; i < n; i++)
        values[i] = distinct ? g_rand_int_range(random, 0, distinct) : fl_random_normal(random);
    return values;
}

static void argsort_is_stable_beyond_single_precision(void **state G_GNUC_UNUSED) {
    SCENE;
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    const double bases[] = {0, -1, 1, 1e300, -1e300, 1e-300};
    double *values = draw_values(&pool, random, 3000, 50);
    for (size_t i = 0; i < 3000; i++)
        values[i] = bases[i % 6] * (1 + 1e-12 * values[i]);
    const uint32_t *order = fl_order(&pool, values, 3000);
    for (size_t k = 1; k < 3000; k++) {
        double a = values[order[k - 1]], b = values[order[k]];
        assert_true(a < b || (a == b && order[k - 1] < order[k]));
    }
}

static int sign(double x) {
    return (x > 0) - (x < 0);
}

static void ranking_distance_matches_a_count_of_pairs(void **state G_GNUC_UNUSED) {
    const size_t sizes[] = {2, 3, 63, 64, 65, 512, 513, 700, 4200};
    for (size_t trial = 0; trial < 2 * G_N_ELEMENTS(sizes); trial++) {
        SCENE;
        g_autoptr(GRand) random = g_rand_new_with_seed(trial);
        size_t n = sizes[trial / 2];
        int direction = (int)(trial % 3) - 1;
        double *u = draw_values(&pool, random, n, trial % 2 ? 7 : 0),
               *v = draw_values(&pool, random, n, trial % 4 ? 30 : 0);
        fl_ranking first = fl_ranking_new(&pool, n), inverted = fl_ranking_new(&pool, n),
                   second = fl_ranking_new(&pool, n);
        fl_rank_rows(u, fl_order(&pool, u, n), NULL, n, 1, &first);
        fl_rank_rows(v, fl_order(&pool, v, n), NULL, n, direction, &second);
        fl_ranking_invert(&first, n, &inverted);
        double distance = 0, agreeing = 0;
        for (size_t i = 0; i < n; i++)
            for (size_t j = 0; j < i; j++) {
                int a = sign(u[i] - u[j]), b = direction * sign(v[i] - v[j]);
                distance += ABS(a - b) / 2.0;
                agreeing += a * b > 0;
            }
        void *workspace = FL_NEW(&pool, char, fl_ranking_workspace(n));
        assert_near(fl_ranking_distance(&inverted, &second, n, workspace), distance, 0);
        assert_near(fl_concordant_pairs(&inverted, &second, n, workspace), agreeing, 0);
    }
}

static double distance(const fl_matrix *x, size_t i, size_t j) {
    double square = 0;
    for (size_t c = 0; c < x->cols; c++)
        square += pow(fl_row(x, i)[c] - fl_row(x, j)[c], 2);
    return sqrt(square);
}

/* How many rows come before j among i's neighbours. */
static size_t place_of(const fl_matrix *x, size_t i, size_t j) {
    size_t before = 0;
    for (size_t o = 0; o < x->rows; o++)
        before += o != i && (distance(x, i, o) < distance(x, i, j) ||
                             (distance(x, i, o) == distance(x, i, j) && o < j));
    return before;
}

static void graph_is_the_literal_one_with_ties_and_offsets(void **state G_GNUC_UNUSED) {
    enum { N = 170, K = 4 };
    for (uint32_t seed = 0; seed < 4; seed++) {
        SCENE;
        g_autoptr(GRand) random = g_rand_new_with_seed(seed);
        fl_matrix x =
            fl_matrix_over(draw_values(&pool, random, (size_t)N * 3, seed % 2 ? 3 : 0), N, 3);
        for (size_t i = 0; seed >= 2 && i < N; i += 2)
            fl_row(&x, i)[0] += 1e7; /* two clusters that single precision cannot see into */
        g_auto(fl_matrix) edges = {0};
        assert_ok(fl_neighbour_graph(ctx, &x, K, &edges));
        size_t mutual = 0;
        double sigma = 0;
        for (size_t i = 0; i < N; i++)
            for (size_t j = 0; j < N; j++) {
                mutual += i < j && place_of(&x, i, j) < K && place_of(&x, j, i) < K;
                sigma += i != j && place_of(&x, i, j) == K - 1 ? distance(&x, i, j) / N : 0;
            }
        assert_int_equal(edges.rows, mutual);
        for (size_t e = 0; e < edges.rows; e++) {
            size_t i = fl_edge_end(&edges, e, FL_FROM), j = fl_edge_end(&edges, e, FL_TO);
            assert_true(place_of(&x, i, j) < K && place_of(&x, j, i) < K);
            assert_near(fl_row(&edges, e)[FL_WEIGHT], exp(-pow(distance(&x, i, j) / sigma, 2) / 2),
                        1e-12);
        }
    }
}

static void deviation_survives_a_large_mean(void **state G_GNUC_UNUSED) {
    SCENE;
    fl_matrix x = fl_scratch(&pool, 1000, 2);
    for (size_t i = 0; i < 1000; i++) {
        fl_row(&x, i)[0] = 1e9 + (double)(i % 2);
        fl_row(&x, i)[1] = 0.1;
    }
    g_auto(fl_matrix) summary = {0};
    assert_ok(fl_summarise(ctx, &x, &summary));
    assert_near(fl_row(&summary, FL_DEVIATION)[0], 0.5, 1e-9);
    assert_near(fl_row(&summary, FL_DEVIATION)[1], 0, 0);
}

static void numbers_read_as_strtod_does_and_round_trip(void **state G_GNUC_UNUSED) {
    g_autoptr(GRand) random = g_rand_new_with_seed(3);
    g_autoptr(GString) text = g_string_new("");
    for (int trial = 0; trial < 200000; trial++) {
        double value = fl_random_normal(random) *
                       pow(10, g_rand_int_range(random, -12, 12) * (trial % 50 ? 1 : 25)),
               read = 0;
        g_string_printf(text, "%.*g", 1 + trial % 21, value);
        assert_int_equal(fl_read_cell(text->str, text->len, '.', &read), FL_NUMBER);
        assert_near(read, g_ascii_strtod(text->str, NULL), 0);
        fl_append_number(g_string_truncate(text, 0), value);
        assert_near(g_ascii_strtod(text->str, NULL), value, 0);
    }
}

static void words_that_strtod_would_take_are_words(void **state G_GNUC_UNUSED) {
    const char *words[] = {"infant", "0x10", "1e", "1.2.3", "-", ".", "nano", "1 2", "3-7"};
    double value = 0;
    for (size_t k = 0; k < G_N_ELEMENTS(words); k++)
        assert_int_equal(fl_read_cell(words[k], strlen(words[k]), '.', &value), FL_WORD);
}

SUITE(BASE, cmocka_unit_test(argsort_is_stable_beyond_single_precision),
      cmocka_unit_test(ranking_distance_matches_a_count_of_pairs),
      cmocka_unit_test(graph_is_the_literal_one_with_ties_and_offsets),
      cmocka_unit_test(deviation_survives_a_large_mean),
      cmocka_unit_test(numbers_read_as_strtod_does_and_round_trip),
      cmocka_unit_test(words_that_strtod_would_take_are_words));
