#include "learn/folds.h"

#include <math.h>

#include "base/classes.h"
#include "base/random.h"

static uint32_t root_of(uint32_t *parent, uint32_t i) {
    while (parent[i] != i)
        i = parent[i] = parent[parent[i]];
    return i;
}

static void link_equal_values(void *parents, const fl_sorted_column *key) {
#pragma omp critical(link_rows)
    for (size_t k = 1; k < key->rows; k++)
        if (key->values[key->order[k]] == key->values[key->order[k - 1]]) {
            uint32_t a = root_of(parents, key->order[k - 1]), b = root_of(parents, key->order[k]);
            ((uint32_t *)parents)[MAX(a, b)] = MIN(a, b);
        }
}

fl_status fl_link_rows(fl_context *ctx, const fl_matrix *keys, fl_matrix *groups) {
    FL_POOL(pool, ctx);
    uint32_t *parent = FL_NEW(&pool, uint32_t, keys->rows);
    FL_TRY(fl_check(ctx));
    for (uint32_t i = 0; i < keys->rows; i++)
        parent[i] = i;
    FL_TRY(fl_each_sorted_column(ctx, keys, link_equal_values, parent));
    FL_TRY(fl_matrix_new(ctx, keys->rows, 1, groups));
    for (uint32_t i = 0, count = 0; i < keys->rows; i++)
        groups->data[i] = root_of(parent, i) == i ? ++count : groups->data[root_of(parent, i)];
    return FL_OK;
}

typedef struct {
    fl_classes groups, classes;
    const double *shares;
    size_t count, rows;
    fl_matrix held; /* rows of each class in each fold; then the unlabelled; then all */
} dealer;

/* How much a group would raise the fold's sum of squared counts, each over what it should reach. */
static double crowding(const dealer *d, size_t group, size_t fold) {
    const double *held = fl_row(&d->held, fold);
    size_t k = d->classes.count;
    double sum = 0, size = (double)fl_class_size(&d->groups, group);
    for (size_t at = d->groups.start[group]; at < d->groups.start[group + 1]; at++) {
        size_t c = d->classes.of_row[d->groups.rows[at]];
        size_t total = c < k ? fl_class_size(&d->classes, c) : d->rows - d->classes.start[k];
        sum += (held[c] + 0.5) / (double)total;
    }
    return (sum + size * (held[k + 1] + size / 2) / (double)d->rows) / d->shares[fold];
}

/* A fold that the group would take past its share is the last resort. */
static size_t best_fold(const dealer *d, size_t group, bool must_be_empty) {
    const double FULL = 1e18;
    size_t best = 0;
    double least = INFINITY;
    for (size_t fold = 0; fold < d->count; fold++) {
        double held = fl_row(&d->held, fold)[d->classes.count + 1];
        double overflow =
            held + (double)fl_class_size(&d->groups, group) / 2 - d->shares[fold] * (double)d->rows;
        double cost = must_be_empty  ? held
                      : overflow > 0 ? FULL * (1 + overflow)
                                     : crowding(d, group, fold);
        if (cost < least) {
            least = cost;
            best = fold;
        }
    }
    return best;
}

/* Large groups first, since they are hardest to place; the jitter makes each seed's deal its own.
 */
static uint32_t *dealing_order(fl_pool *pool, const fl_classes *groups) {
    g_autoptr(GRand) random = fl_random_stream(pool->ctx, 0);
    double *keys = FL_NEW(pool, double, groups->count);
    for (size_t g = 0; keys && g < groups->count; g++)
        keys[g] = -(double)fl_class_size(groups, g) * g_rand_double_range(random, 1, 2);
    return keys ? fl_order(pool, keys, groups->count) : NULL;
}

/* Ordered labels are merged with their neighbours until the smallest fold can expect a few of each.
 */
static fl_status find_strata(fl_pool *pool, const double *labels, bool ordinal, dealer *d) {
    FL_TRY(fl_find_classes(pool, labels, d->rows, ordinal, &d->classes));
    double smallest = 1, present = (double)d->classes.start[d->classes.count];
    for (size_t fold = 0; fold < d->count; fold++)
        smallest = fmin(smallest, d->shares[fold]);
    double most = fmax(floor(present * smallest / 4), 4);
    if (!ordinal || (double)d->classes.count <= most)
        return FL_OK;
    double *merged = FL_NEW(pool, double, d->rows);
    FL_TRY(fl_check(pool->ctx));
    for (size_t i = 0; i < d->rows; i++)
        merged[i] = isnan(labels[i])
                        ? NAN
                        : floor(most * (double)d->classes.start[d->classes.of_row[i]] / present);
    return fl_find_classes(pool, merged, d->rows, false, &d->classes);
}

fl_status fl_deal_folds(fl_context *ctx, const double *groups, const double *labels, size_t n,
                        bool ordinal, const double *shares, size_t count, fl_matrix *folds) {
    FL_POOL(pool, ctx);
    dealer d = {.shares = shares, .count = count, .rows = n};
    FL_TRY(fl_find_classes(&pool, groups, n, false, &d.groups));
    FL_TRY(find_strata(&pool, labels, ordinal, &d));
    d.held = fl_scratch(&pool, count, d.classes.count + 2);
    const uint32_t *order = dealing_order(&pool, &d.groups);
    FL_TRY(fl_check(ctx));
    FL_TRY(fl_matrix_new(ctx, n, 1, folds));
    for (size_t turn = 0, empty = count; turn < d.groups.count && fl_check(ctx) == FL_OK; turn++) {
        size_t group = order[turn], fold = best_fold(&d, group, d.groups.count - turn <= empty);
        double *held = fl_row(&d.held, fold);
        empty -= held[d.classes.count + 1] == 0;
        for (size_t at = d.groups.start[group]; at < d.groups.start[group + 1]; at++) {
            held[d.classes.of_row[d.groups.rows[at]]]++;
            held[d.classes.count + 1]++;
            folds->data[d.groups.rows[at]] = (double)fold + 1;
        }
    }
    return fl_check(ctx);
}
