/* Single-precision products screen the pairs, each once, and exact distances choose among those
 * that pass. So the graph is the exact one, ties included, at the speed of ssyrk. */
#include "linalg/graph.h"

#include "base/arithmetic.h"
#include "base/simd.h"
#include "linalg/kernel.h"

typedef struct {
    double square; /* of the distance */
    size_t row;
} neighbour;

typedef struct {
    float at_least; /* bounds the squared distance */
    uint32_t row;
} candidate;

typedef struct {
    const fl_matrix *x;
    size_t k, room; /* neighbours, and candidates, of each row */
    fl_points points;
    double slack;    /* bounds a screened distance's error, relative to the squared lengths */
    float *floors;   /* the squared lengths, less that error */
    neighbour *best; /* each row's k least upper bounds, ascending */
    float *reach;    /* the last of those, past which no neighbour lies */
    candidate *waiting;
    uint32_t *waiting_count;
    neighbour *nearest; /* each row's k, ascending */
    int *locks;         /* one for each band of rows */
} search;

static bool is_nearer(neighbour a, neighbour b) {
    return a.square < b.square || (a.square == b.square && a.row < b.row);
}

/* Keeps the k least in ascending order. */
static void offer(neighbour *least, size_t k, neighbour other) {
    if (!is_nearer(other, least[k - 1]))
        return;
    size_t place = k - 1;
    for (; place > 0 && is_nearer(other, least[place - 1]); place--)
        least[place] = least[place - 1];
    least[place] = other;
}

/* Measures those of row i's candidates that are still within reach. */
static void settle(const search *s, size_t i) {
    neighbour *nearest = s->nearest + i * s->k;
    for (; s->waiting_count[i] > 0; s->waiting_count[i]--) {
        candidate c = s->waiting[i * s->room + s->waiting_count[i] - 1];
        if (c.at_least <= s->reach[i] && is_nearer((neighbour){0, c.row}, nearest[s->k - 1]))
            offer(nearest, s->k,
                  (neighbour){fl_squared_distance(fl_row(s->x, i), fl_row(s->x, c.row), s->x->cols),
                              c.row});
    }
}

static void admit(const search *s, size_t i, size_t j, float at_least) {
    neighbour *best = s->best + i * s->k;
    double error = s->slack * (s->points.squares[i] + s->points.squares[j]) + 1e-30;
    offer(best, s->k, (neighbour){at_least + 2 * error, j});
    s->reach[i] = (float)best[s->k - 1].square;
    s->waiting[i * s->room + s->waiting_count[i]++] = (candidate){at_least, (uint32_t)j};
    if (s->waiting_count[i] == s->room)
        settle(s, i);
}

/* Screens row i against `count` rows from `left` on: as candidates for it or, if `turned`, it for
 * them. Few pass, so a vector is looked into only if some of it does. */
FL_VECTORISED static void screen(const search *s, size_t i, size_t left, size_t count,
                                 const float *dots, bool turned) {
    for (size_t k = 0; k < count; k += FL_LANES) {
        size_t first = left + k;
        fl_floats at_least = s->floors[i] + *(const fl_floats *)(s->floors + first) -
                             2 * *(const fl_floats *)(dots + k);
        fl_ints passed =
            turned ? at_least <= *(const fl_floats *)(s->reach + first) : at_least <= s->reach[i];
        if (!fl_any(&passed))
            continue;
        for (size_t lane = 0; lane < MIN(FL_LANES, count - k); lane++)
            if (passed[lane])
                admit(s, turned ? first + lane : i, turned ? i : first + lane, at_least[lane]);
    }
}

static void search_tile(const search *s, fl_tile t, fl_block dots) {
    bool diagonal = t.down == t.across;
    fl_kernel_tile(&(fl_kernel){.type = FL_LINEAR}, fl_points_part(s->points, t.top, t.rows),
                   fl_points_part(s->points, t.left, t.cols),
                   fl_block_part(dots, 0, t.rows, 0, t.cols));
    for (int turned = 0; turned < 2; turned++) {
        int *lock = &s->locks[turned ? t.across : t.down];
        g_bit_lock(lock, 0);
        for (size_t i = 0; i < t.rows; i++)
            screen(s, t.top + i, t.left, diagonal ? i : t.cols, fl_block_row(dots, i), turned);
        g_bit_unlock(lock, 0);
    }
}

static fl_status search_all(fl_context *ctx, const search *s) {
    size_t n = s->x->rows, bands = fl_tile_bands(s->points.rows);
    size_t tiles = bands * (bands + 1) / 2;
#pragma omp parallel if (bands > 1)
    {
        FL_POOL(pool, ctx);
        fl_block dots = fl_block_new(&pool, n / bands + 1, n / bands + FL_LANES, true);
#pragma omp for schedule(dynamic)
        for (size_t number = 0; number < tiles; number++)
            if (fl_proceed(ctx, number, tiles))
                search_tile(s, fl_lower_tile(n, bands, number), dots);
#pragma omp for schedule(guided)
        for (size_t i = 0; i < n; i++)
            if (fl_check(ctx) == FL_OK)
                settle(s, i);
    }
    return fl_check(ctx);
}

/* The rows are scaled to a total variance of 1, so that floats cannot overflow. */
static fl_status start_search(fl_pool *pool, const fl_matrix *x, size_t k, search *s) {
    size_t n = x->rows, room = MIN(3 * k + 64, n);
    g_auto(fl_matrix) summary = {0};
    FL_TRY(fl_summarise(pool->ctx, x, &summary));
    double variance =
        fl_dot(fl_row(&summary, FL_DEVIATION), fl_row(&summary, FL_DEVIATION), x->cols);
    *s = (search){.x = x,
                  .k = k,
                  .room = room,
                  .points = fl_points_new(pool, n, x->cols, true),
                  .slack = 1e-6 * (2 + sqrt((double)x->cols)),
                  .floors = FL_NEW(pool, float, n + FL_LANES),
                  .best = FL_NEW(pool, neighbour, n * k),
                  .reach = FL_NEW(pool, float, n + FL_LANES),
                  .waiting = FL_NEW(pool, candidate, n * room),
                  .waiting_count = FL_NEW(pool, uint32_t, n),
                  .nearest = FL_NEW(pool, neighbour, n * k),
                  .locks = FL_NEW(pool, int, n)};
    FL_TRY(fl_check(pool->ctx));
    fl_points_fill(s->points,
                   &(fl_kernel){.type = FL_RBF, .gamma = variance > 0 ? 1 / variance : 1}, x,
                   fl_row(&summary, FL_MEAN));
    for (size_t i = 0; i < n; i++) {
        s->floors[i] = (float)((1 - s->slack) * s->points.squares[i]);
        s->reach[i] = INFINITY;
    }
    for (size_t place = 0; place < n * k; place++)
        s->best[place].square = s->nearest[place].square = INFINITY;
    return FL_OK;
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
    FL_POOL(pool, ctx);
    search s;
    FL_TRY(start_search(&pool, x, MIN(k, x->rows - 1), &s));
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
