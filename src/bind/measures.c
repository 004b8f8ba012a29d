/* Metrics and folds. */
#include "base/classes.h"
#include "bind/bind.h"
#include "learn/folds.h"
#include "learn/metrics.h"

static fl_outcomes outcomes_in(lua_State *L, int table) {
    size_t count = bind_required_field(L, table, "truth")->rows;
    bind_required_field(L, table, "predicted");
    return (fl_outcomes){count,
                         bind_vector_field(L, table, "truth", count),
                         bind_vector_field(L, table, "predicted", count),
                         bind_vector_field(L, table, "scores", count),
                         bind_number_field(L, table, "positive", 0),
                         bind_number_field(L, table, "tolerance", 0)};
}

/* metric(name, outcomes) */
static int metric(lua_State *L) {
    fl_outcomes outcomes = outcomes_in(L, 2);
    double value = 0;
    bind_finish(L, fl_metric(bind_begin(L), luaL_checkstring(L, 1), &outcomes, &value), 0);
    lua_pushnumber(L, value);
    return 1;
}

static int roc(lua_State *L) {
    fl_outcomes outcomes = outcomes_in(L, 1);
    luaL_argcheck(L, outcomes.scores, 1, "no scores");
    return bind_finish(L, fl_roc(bind_begin(L), &outcomes, bind_new_matrix(L)), 1);
}

/* bootstrap(name, a, b, groups, draws) */
static int bootstrap(lua_State *L) {
    const char *name = luaL_checkstring(L, 1);
    size_t draws = bind_count(L, 5);
    fl_outcomes a = outcomes_in(L, 2), b = outcomes_in(L, 3);
    const double *groups = bind_vector(L, 4, &a.count);
    luaL_argcheck(L, a.count == b.count, 3, "not the same rows");
    return bind_finish(
        L, fl_bootstrap_difference(bind_begin(L), name, &a, &b, groups, draws, bind_new_matrix(L)),
        1);
}

/* tabulate{down =, rows =, across =, cols =, weights =} */
static int tabulate(lua_State *L) {
    size_t n = bind_required_field(L, 1, "down")->rows;
    const double *down = bind_vector_field(L, 1, "down", n),
                 *across = bind_vector_field(L, 1, "across", n);
    const double *weights = bind_vector_field(L, 1, "weights", n);
    size_t rows = bind_count_field(L, 1, "rows", 1), cols = bind_count_field(L, 1, "cols", 1);
    return bind_finish(
        L, fl_tabulate(bind_begin(L), down, across, weights, n, rows, cols, bind_new_matrix(L)), 1);
}

static int link_rows(lua_State *L) {
    const fl_matrix *keys = bind_matrix(L, 1);
    return bind_finish(L, fl_link_rows(bind_begin(L), keys, bind_new_matrix(L)), 1);
}

/* deal_folds(groups, labels, shares, ordinal) */
static int deal_folds(lua_State *L) {
    bool ordinal = lua_toboolean(L, 4);
    size_t n = SIZE_MAX, count = SIZE_MAX;
    const double *groups = bind_vector(L, 1, &n), *labels = bind_vector(L, 2, &n),
                 *shares = bind_vector(L, 3, &count);
    luaL_argcheck(L, count > 0, 3, "no folds");
    return bind_finish(
        L,
        fl_deal_folds(bind_begin(L), groups, labels, n, ordinal, shares, count, bind_new_matrix(L)),
        1);
}

/* choose_halves(groups, strata, shares, matched, most) */
static int choose_halves(lua_State *L) {
    fl_halving job = {.rows = SIZE_MAX, .stratum_count = SIZE_MAX, .most = bind_count(L, 5)};
    job.groups = bind_vector(L, 1, &job.rows);
    job.strata = bind_vector(L, 2, &job.rows);
    job.shares = bind_vector(L, 3, &job.stratum_count);
    job.matched = bind_vector(L, 4, &job.rows);
    return bind_finish(L, fl_choose_halves(bind_begin(L), &job, bind_new_matrix(L)), 1);
}

const luaL_Reg BIND_MEASURES[] = {
    {"metric", metric},
    {"roc", roc},
    {"bootstrap", bootstrap},
    {"tabulate", tabulate},
    {"link_rows", link_rows},
    {"deal_folds", deal_folds},
    {"choose_halves", choose_halves},
    {NULL, NULL},
};
