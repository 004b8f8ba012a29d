#include "base/arithmetic.h"

#include "base/classes.h"
#include "base/hash.h"
#include "base/random.h"
#include "bind/bind.h"
#include "linalg/block.h"

static int combine(lua_State *L) {
    static const char *const NAMES[] = {"+",   "-",  "*", "/",  "^",    "max",
                                        "min", "==", "<", "<=", "fill", NULL};
    fl_operator operation = luaL_checkoption(L, 2, NULL, NAMES);
    const fl_matrix *left = bind_matrix(L, 1), *right = bind_matrix(L, 3);
    return bind_finish(L, fl_combine(bind_begin(L), operation, left, right, bind_new_matrix(L)), 1);
}

static int map(lua_State *L) {
    static const char *const NAMES[] = {"abs", "sqrt",  "signed_sqrt", "exp", "log",
                                        "cos", "round", "present",     NULL};
    fl_function function = luaL_checkoption(L, 2, NULL, NAMES);
    const fl_matrix *m = bind_matrix(L, 1);
    return bind_finish(L, fl_map(bind_begin(L), function, m, bind_new_matrix(L)), 1);
}

static int product(lua_State *L) {
    const fl_matrix *left = bind_matrix(L, 1), *right = bind_matrix(L, 2);
    fl_context *ctx = bind_begin(L);
    fl_matrix *dense = bind_new_matrix(L), *out = bind_new_matrix(L);
    if (left->cols != right->rows)
        fl_fail(ctx, FL_INVALID, "cannot multiply a %zu by %zu matrix and a %zu by %zu one",
                left->rows, left->cols, right->rows, right->cols);
    else if (fl_matrix_new(ctx, left->rows, right->cols, out) == FL_OK &&
             (!right->index || fl_matrix_copy(ctx, right, dense) == FL_OK))
        fl_product(ctx, left, fl_block_of(right->index ? dense : right), out);
    return bind_finish(L, ctx->status, 1);
}

static int summarise(lua_State *L) {
    const fl_matrix *m = bind_matrix(L, 1);
    return bind_finish(L, fl_summarise(bind_begin(L), m, bind_new_matrix(L)), 1);
}

static int quantiles(lua_State *L) {
    const fl_matrix *m = bind_matrix(L, 1);
    double share = luaL_checknumber(L, 2);
    return bind_finish(L, fl_column_quantiles(bind_begin(L), m, share, bind_new_matrix(L)), 1);
}

static int standardise(lua_State *L) {
    const fl_matrix *m = bind_matrix(L, 1);
    size_t count = m->cols;
    const double *mean = bind_vector(L, 2, &count), *deviation = bind_vector(L, 3, &count);
    return bind_finish(L, fl_standardise(bind_begin(L), m, mean, deviation, bind_new_matrix(L)), 1);
}

/* The row and column of the first value that no method can take, if there is one. */
static int find_unusable(lua_State *L) {
    size_t row = 0, column = 0;
    bool allow_missing = lua_toboolean(L, 2);
    if (!fl_find_unusable(bind_matrix(L, 1), allow_missing, &row, &column))
        return 0;
    lua_pushinteger(L, (lua_Integer)row + 1);
    lua_pushinteger(L, (lua_Integer)column + 1);
    return 2;
}

/* The positions of the values above 0. */
static int which(lua_State *L) {
    size_t count = SIZE_MAX;
    const double *values = bind_vector(L, 1, &count);
    fl_matrix *out = bind_new_matrix(L);
    bind_finish(L, fl_matrix_new(bind_begin(L), count, 1, out), 0);
    out->rows = 0;
    for (size_t k = 0; k < count; k++)
        if (values[k] > 0)
            out->data[out->rows++] = (double)k + 1;
    return 1;
}

static int sort_with(lua_State *L,
                     fl_status (*sort)(fl_context *, const double *, size_t, fl_matrix *)) {
    size_t count = SIZE_MAX;
    const double *values = bind_vector(L, 1, &count);
    return bind_finish(L, sort(bind_begin(L), values, count, bind_new_matrix(L)), 1);
}

static int distinct(lua_State *L) {
    return sort_with(L, fl_distinct);
}

static int order(lua_State *L) {
    return sort_with(L, fl_sorted_positions);
}

static int look_up(lua_State *L, fl_status (*find)(fl_context *, const double *, size_t,
                                                   const double *, size_t, fl_matrix *)) {
    size_t count = SIZE_MAX, among_count = SIZE_MAX;
    const double *values = bind_vector(L, 1, &count), *among = bind_vector(L, 2, &among_count);
    return bind_finish(
        L, find(bind_begin(L), values, count, among, among_count, bind_new_matrix(L)), 1);
}

static int locate(lua_State *L) {
    return look_up(L, fl_locate);
}

static int match(lua_State *L) {
    return look_up(L, fl_match);
}

/* classes(labels, ordinal): each row's class number. */
static int classes(lua_State *L) {
    bool ordinal = lua_toboolean(L, 2);
    size_t count = SIZE_MAX;
    const double *labels = bind_vector(L, 1, &count);
    return bind_finish(
        L, fl_number_classes(bind_begin(L), labels, count, ordinal, bind_new_matrix(L)), 1);
}

/* sample(n, count, replace) */
static int sample(lua_State *L) {
    size_t n = bind_count(L, 1), count = bind_count(L, 2);
    bool replace = lua_toboolean(L, 3);
    return bind_finish(L, fl_sample(bind_begin(L), n, count, replace, bind_new_matrix(L)), 1);
}

/* random(rows, cols, normal) */
static int random_matrix(lua_State *L) {
    size_t rows = bind_count(L, 1), cols = bind_count(L, 2);
    bool normal = lua_toboolean(L, 3);
    return bind_finish(L, fl_random_matrix(bind_begin(L), rows, cols, normal, bind_new_matrix(L)),
                       1);
}

/* hash_rows(matrix, seed) */
static int hash_rows(lua_State *L) {
    const fl_matrix *m = bind_matrix(L, 1);
    uint64_t seed = (uint64_t)luaL_optinteger(L, 2, 0);
    return bind_finish(L, fl_hash_rows(bind_begin(L), m, seed, bind_new_matrix(L)), 1);
}

/* Of a string, or of a matrix's values. */
static int hash(lua_State *L) {
    size_t size = SIZE_MAX;
    bool text = lua_type(L, 1) == LUA_TSTRING;
    const void *bytes = text ? (const void *)lua_tolstring(L, 1, &size) : bind_vector(L, 1, &size);
    lua_pushinteger(L, (lua_Integer)fl_hash_bytes(bytes, text ? size : size * sizeof(double), 0));
    return 1;
}

const luaL_Reg BIND_ARITHMETIC[] = {
    {"combine", combine},
    {"map", map},
    {"product", product},
    {"summarise", summarise},
    {"quantiles", quantiles},
    {"standardise", standardise},
    {"find_unusable", find_unusable},
    {"which", which},
    {"distinct", distinct},
    {"order", order},
    {"locate", locate},
    {"match", match},
    {"classes", classes},
    {"sample", sample},
    {"random", random_matrix},
    {"hash_rows", hash_rows},
    {"hash", hash},
    {NULL, NULL},
};
