/* Single-precision products screen the candidates, and exact distances choose among them. So the
 * graph is the exact one, ties included, at the speed of sgemm. */
#include "linalg/graph.h"

#include <string.h>

#include "base/arithmetic.h"
#include "base/simd.h"
#include "linalg/kernel.h"

typedef struct {
    double square; /* of the distance */
    size_t row;
} neighbour;

typedef struct {
    const fl_matrix *x;
    size_t k;
    fl_points points;
    double slack;       /* bounds a screened distance's error, relative to the squared lengths */
    neighbour *nearest; /* k for each row, ascending */
} search;

/* Keeps the k least in ascending order. Rows are offered in order, so ties go to the lower. */
static void offer(neighbour *nearest, size_t k, neighbour candidate) {
    if (candidate.square >= nearest[k - 1].square)
        return;
    size_t place = k - 1;
    for (; place > 0 && nearest[place - 1].square > candidate.square; place--)
        nearest[place] = nearest[place - 1];
    nearest[place] = candidate;
}

static void forget(neighbour *nearest, size_t k) {
    for (size_t place = 0; place < k; place++)
        nearest[place].square = INFINITY;
}

FL_VECTORISED static double squared_distance(const double *a, const double *b, size_t d) {
    double sum = 0;
#pragma omp simd reduction(+ : sum) simdlen(16)
    for (size_t j = 0; j < d; j++)
        sum += (a[j] - b[j]) * (a[j] - b[j]);
    return sum;
}

static void find_nearest(const search *s, size_t i, const float *dots) {
    size_t n = s->x->rows, k = s->k;
    const double *squares = s->points.squares;
    neighbour *nearest = s->nearest + i * k;
    forget(nearest, k);
    for (size_t j = 0; j < n; j++) { /* upper bounds, less row i's own share */
        double at_most = (1 + s->slack) * squares[j] - 2 * dots[j];
        if (at_most < nearest[k - 1].square && j != i)
            offer(nearest, k, (neighbour){at_most, j});
    }
    double reach = nearest[k - 1].square + 2 * s->slack * squares[i] + 1e-30;
    forget(nearest, k);
    for (size_t j = 0; j < n && nearest[k - 1].square > 0; j++)
        if ((1 - s->slack) * squares[j] - 2 * dots[j] <= reach && j != i)
            offer(nearest, k,
                  (neighbour){squared_distance(fl_row(s->x, i), fl_row(s->x, j), s->x->cols), j});
}

static fl_status search_all(fl_context *ctx, const search *s) {
    size_t n = s->x->rows,
           run = (size_t)CLAMP(4e9 / (double)(n * (s->x->cols + 50)), 8, MIN(n / 4 + 8, 256));
#pragma omp parallel
    {
        FL_POOL(pool, ctx);
        fl_block dots = fl_block_new(&pool, run, n, true);
#pragma omp for schedule(dynamic)
        for (size_t top = 0; top < n; top += run) {
            if (!fl_proceed(ctx, top, n))
                continue;
            size_t rows = MIN(run, n - top);
            fl_gemm(1, fl_block_rows(s->points.rows, top, rows), fl_turned(s->points.rows), 0,
                    fl_block_rows(dots, 0, rows));
            for (size_t i = 0; i < rows; i++)
                find_nearest(s, top + i, fl_block_row(dots, i));
        }
    }
    return fl_check(ctx);
}

static bool chose(const search *s, size_t chooser, size_t chosen) {
    for (size_t place = 0; place < s->k; place++)
        if (s->nearest[chooser * s->k + place].row == chosen)
            return true;
    return false;
}

static fl_status join_mutual(fl_context *ctx, const search *s, fl_matrix *edges) {
    size_t n = s->x->rows, count = 0;
    double sigma = 0;
    for (size_t i = 0; i < n; i++)
        sigma += sqrt(s->nearest[i * s->k + s->k - 1].square) / (double)n;
    FL_TRY(fl_matrix_new(ctx, n * s->k / 2, FL_EDGE_FIELDS, edges));
    for (size_t i = 0; i < n && fl_check(ctx) == FL_OK; i++)
        for (const neighbour *j = s->nearest + i * s->k; j < s->nearest + (i + 1) * s->k; j++)
            if (i < j->row && chose(s, j->row, i)) {
                double *edge = fl_row(edges, count++);
                edge[FL_FROM] = (double)i + 1;
                edge[FL_TO] = (double)j->row + 1;
                edge[FL_WEIGHT] = j->square == 0 ? 1 : exp(-j->square / (2 * sigma * sigma));
            }
    edges->rows = count;
    return fl_check(ctx);
}

fl_status fl_neighbour_graph(fl_context *ctx, const fl_matrix *x, size_t k, fl_matrix *edges) {
    if (x->rows < 2 || k == 0)
        return fl_matrix_new(ctx, 0, FL_EDGE_FIELDS, edges);
    g_auto(fl_matrix) summary = {0};
    FL_TRY(fl_summarise(ctx, x, &summary));
    double variance =
        fl_dot(fl_row(&summary, FL_DEVIATION), fl_row(&summary, FL_DEVIATION), x->cols);
    fl_kernel unit = {.type = FL_RBF,
                      .gamma = variance > 0 ? 1 / variance : 1}; /* floats cannot overflow */
    FL_POOL(pool, ctx);
    search s = {.x = x, .k = MIN(k, x->rows - 1), .slack = 1e-6 * (2 + sqrt((double)x->cols))};
    s.points = fl_points_new(&pool, x->rows, x->cols, true);
    s.nearest = FL_NEW(&pool, neighbour, x->rows * s.k);
    FL_TRY(fl_check(ctx));
    fl_points_fill(s.points, &unit, x, fl_row(&summary, FL_MEAN));
    FL_TRY(search_all(ctx, &s));
    return join_mutual(ctx, &s, edges);
}

fl_status fl_check_graph(fl_context *ctx, const fl_matrix *edges, size_t n) {
    if (edges->cols != FL_EDGE_FIELDS)
        return fl_fail(ctx, FL_INVALID, "a graph has three columns: from, to and weight");
    for (size_t e = 0; e < edges->rows; e++)
        FL_TRY(fl_check_numbers(ctx, fl_row(edges, e), 2, n, "row"));
    return FL_OK;
}
