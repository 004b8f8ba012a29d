#include "base/inversions.h"

#include <string.h>

#include "base/simd.h"

fl_ranking fl_ranking_new(fl_pool *pool, size_t n) {
    return (fl_ranking){.rank = {FL_NEW(pool, uint32_t, n), FL_NEW(pool, uint32_t, n)}};
}

void fl_rank_rows(const double *values, const uint32_t *order, const uint32_t *name, size_t n,
                  int direction, fl_ranking *out) {
    out->tied_pairs = 0;
    for (size_t start = 0, end = 0; start < n; start = end) {
        end = direction == 0 ? n : fl_tie_end(values, order, start, n);
        size_t lowest = direction < 0 ? n - end : start, size = end - start;
        for (size_t k = 0; k < size; k++) {
            size_t row = direction == 0 ? k : name ? name[order[start + k]] : order[start + k];
            out->rank[0][row] = (uint32_t)(lowest + k);
            out->rank[1][row] = (uint32_t)(lowest + size - 1 - k);
        }
        out->tied_pairs += (double)size * (double)(size - 1) / 2;
    }
}

void fl_ranking_invert(const fl_ranking *ranking, size_t n, fl_ranking *out) {
    for (size_t i = 0; i < n; i++) {
        out->rank[0][ranking->rank[0][i]] = (uint32_t)i;
        out->rank[1][ranking->rank[1][i]] = (uint32_t)i;
    }
    out->tied_pairs = ranking->tied_pairs;
}

/* The ranks seen so far are bits in 64-bit words, under a tree in which lane k of a node counts
 * those in its children past k. One vector addition updates a node, and the root stays in a
 * register, so up to 512 rows need no tree in memory at all. */
typedef struct {
    uint64_t *words;
    fl_ints *levels[8];
    int depth;
} rank_set;

static const fl_ints LANE[8] = {{-1},
                                {0, -1},
                                {0, 0, -1},
                                {0, 0, 0, -1},
                                {0, 0, 0, 0, -1},
                                {0, 0, 0, 0, 0, -1},
                                {0, 0, 0, 0, 0, 0, -1},
                                {0, 0, 0, 0, 0, 0, 0, -1}};
static const fl_ints BEFORE[8] = {{0},
                                  {1},
                                  {1, 1},
                                  {1, 1, 1},
                                  {1, 1, 1, 1},
                                  {1, 1, 1, 1, 1},
                                  {1, 1, 1, 1, 1, 1},
                                  {1, 1, 1, 1, 1, 1, 1}};

/* Lays the set out in `memory`, if given, and returns its size. */
static size_t lay_out(size_t n, char *memory, rank_set *set) {
    size_t nodes = (n + 63) / 64, size = nodes * sizeof(uint64_t);
    set->words = (uint64_t *)memory;
    for (set->depth = 0; nodes > FL_LANES; set->depth++) {
        nodes = (nodes + FL_LANES - 1) / FL_LANES;
        set->levels[set->depth] = memory ? (fl_ints *)(memory + size) : NULL;
        size += nodes * sizeof(fl_ints);
    }
    return size;
}

size_t fl_ranking_workspace(size_t n) {
    rank_set set;
    return lay_out(n, NULL, &set);
}

static FL_INLINE uint64_t sweep(const uint32_t *order, const uint32_t *rank, size_t n,
                                const rank_set *set, int depth) {
    uint64_t total = 0, *words = set->words;
    fl_ints root = {0};
    size_t run = INT32_MAX / n; /* so that a lane cannot overflow */
    for (size_t first = 0; first < n; first += run) {
        fl_ints found = {0};
        for (size_t i = first, last = MIN(first + run, n); i < last; i++) {
            size_t r = rank[order[i]], child = r / 64;
            uint64_t word = words[child];
            total += (uint64_t)__builtin_popcountll(word >> r % 64);
            words[child] = word | UINT64_C(1) << r % 64;
            for (int level = 0; level < depth; level++, child /= FL_LANES) {
                fl_ints *node = &set->levels[level][child / FL_LANES];
                found += *node & LANE[child % FL_LANES];
                *node += BEFORE[child % FL_LANES];
            }
            found += root & LANE[child];
            root += BEFORE[child];
        }
        for (int lane = 0; lane < FL_LANES; lane++)
            total += (uint64_t)found[lane];
    }
    return total;
}

/* The pairs that rank[order[0]], rank[order[1]], ... has in falling order. */
FL_VECTORISED static uint64_t count_inversions(const uint32_t *order, const uint32_t *rank,
                                               size_t n, void *workspace) {
    rank_set set;
    memset(workspace, 0, lay_out(n, workspace, &set));
    if (set.depth == 0)
        return sweep(order, rank, n, &set, 0);
    return set.depth == 1 ? sweep(order, rank, n, &set, 1) : sweep(order, rank, n, &set, set.depth);
}

/* Breaking ties one way and then the other reverses a pair tied in one ranking exactly once, and
 * a pair tied in both never. */
double fl_ranking_distance(const fl_ranking *u_inverted, const fl_ranking *v, size_t n,
                           void *workspace) {
    if (n < 2)
        return 0;
    double rising = (double)count_inversions(u_inverted->rank[0], v->rank[0], n, workspace);
    if (u_inverted->tied_pairs == 0 && v->tied_pairs == 0)
        return rising;
    return (rising + (double)count_inversions(u_inverted->rank[1], v->rank[1], n, workspace)) / 2;
}

double fl_concordant_pairs(const fl_ranking *u_inverted, const fl_ranking *v, size_t n,
                           void *workspace) {
    double pairs = (double)n * ((double)n - 1) / 2;
    return pairs - fl_ranking_distance(u_inverted, v, n, workspace) -
           (u_inverted->tied_pairs + v->tied_pairs) / 2;
}
