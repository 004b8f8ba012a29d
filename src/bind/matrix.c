/* The matrix userdata: making, viewing and reading it. Its methods are written in Lua. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "bind/bind.h"

/* A view keeps what it looks into alive as its user value. */
typedef struct {
    fl_matrix matrix;
    bool view;
    size_t *index; /* its own */
} boxed;

static int collect(lua_State *L) {
    boxed *box = luaL_checkudata(L, 1, FL_MATRIX_TYPE);
    if (!box->view)
        fl_matrix_clear(&box->matrix);
    free(box->index);
    *box = (boxed){0};
    return 0;
}

void bind_open_matrix_type(lua_State *L) {
    luaL_newmetatable(L, FL_MATRIX_TYPE);
    lua_pushcfunction(L, collect);
    lua_setfield(L, -2, "__gc");
    lua_setfield(L, -2, "matrix_type");
}

fl_matrix *bind_new_matrix(lua_State *L) {
    luaL_checkstack(L, 8, NULL);
    boxed *box = lua_newuserdatauv(L, sizeof *box, 1);
    *box = (boxed){0};
    luaL_setmetatable(L, FL_MATRIX_TYPE);
    return &box->matrix;
}

void bind_push_matrix(lua_State *L, fl_matrix *from) {
    *bind_new_matrix(L) = *from;
    *from = (fl_matrix){0};
}

static boxed *new_view(lua_State *L, int base, fl_matrix view) {
    boxed *box = (boxed *)bind_new_matrix(L);
    *box = (boxed){.matrix = view, .view = true};
    lua_pushvalue(L, base);
    lua_setiuservalue(L, -2, 1);
    return box;
}

/* Pops a number, or false for a missing one. */
static double pop_value(lua_State *L, size_t row, size_t column) {
    int type = lua_type(L, -1);
    if (type != LUA_TNUMBER && (type != LUA_TBOOLEAN || lua_toboolean(L, -1)))
        luaL_error(L, "row %I, column %I is a %s value, not a number or false",
                   (lua_Integer)row + 1, (lua_Integer)column + 1, lua_typename(L, type));
    double value = type == LUA_TNUMBER ? lua_tonumber(L, -1) : NAN;
    lua_pop(L, 1);
    return value;
}

static void push_converted(lua_State *L, int list) {
    size_t rows = lua_rawlen(L, list);
    bool nested = lua_rawgeti(L, list, 1) == LUA_TTABLE;
    size_t cols = nested ? lua_rawlen(L, -1) : 1;
    lua_pop(L, 1);
    fl_matrix *out = bind_new_matrix(L);
    bind_finish(L, fl_matrix_new(bind_begin(L), rows, cols, out), 0);
    for (size_t i = 0; i < rows; i++) {
        int type = lua_rawgeti(L, list, (lua_Integer)i + 1);
        if (nested && (type != LUA_TTABLE || lua_rawlen(L, -1) != cols))
            luaL_error(L, "row %I is not a list of %I numbers, as row 1 is", (lua_Integer)i + 1,
                       (lua_Integer)cols);
        for (size_t j = 0; j < cols; j++) {
            if (nested)
                lua_rawgeti(L, -1, (lua_Integer)j + 1);
            fl_row(out, i)[j] = pop_value(L, i, j);
        }
        lua_pop(L, nested);
    }
}

const fl_matrix *bind_matrix(lua_State *L, int index) {
    index = lua_absindex(L, index);
    if (lua_type(L, index) == LUA_TNUMBER) {
        lua_createtable(L, 1, 0);
        lua_pushvalue(L, index);
        lua_rawseti(L, -2, 1);
        lua_replace(L, index);
    }
    if (lua_istable(L, index)) {
        push_converted(L, index);
        lua_replace(L, index);
    }
    const fl_matrix *matrix = luaL_testudata(L, index, FL_MATRIX_TYPE);
    if (!matrix)
        luaL_error(L, "a matrix, a list or a number is needed here, and %s was given",
                   lua_isnoneornil(L, index) ? "nothing"
                                             : lua_pushfstring(L, "a %s", luaL_typename(L, index)));
    return matrix;
}

const double *bind_vector(lua_State *L, int index, size_t *count) {
    const fl_matrix *matrix = bind_matrix(L, index);
    if (*count != SIZE_MAX && *count != matrix->rows * matrix->cols)
        luaL_error(L, "expected %I values, not %I", (lua_Integer)*count,
                   (lua_Integer)matrix->rows * (lua_Integer)matrix->cols);
    *count = matrix->rows * matrix->cols;
    if (matrix->data && !matrix->index && matrix->stride == matrix->cols)
        return matrix->data;
    fl_matrix dense =
        fl_matrix_over(bind_scratch(L, *count, sizeof(double)), matrix->rows, matrix->cols);
    fl_matrix_assign(&dense, matrix);
    return dense.data;
}

static int matrix(lua_State *L) {
    bind_matrix(L, 1);
    lua_settop(L, 1);
    return 1;
}

/* filled(rows, cols, first, step): first, first + step, ... row by row. */
static int filled(lua_State *L) {
    size_t rows = bind_count(L, 1), cols = bind_count(L, 2);
    double first = luaL_checknumber(L, 3), step = luaL_optnumber(L, 4, 0);
    fl_matrix *out = bind_new_matrix(L);
    bind_finish(L, fl_matrix_new(bind_begin(L), rows, cols, out), 0);
    for (size_t k = 0; k < rows * cols; k++)
        out->data[k] = first + step * (double)k;
    return 1;
}

static int shape(lua_State *L) {
    const fl_matrix *m = bind_matrix(L, 1);
    lua_pushinteger(L, (lua_Integer)m->rows);
    lua_pushinteger(L, (lua_Integer)m->cols);
    return 2;
}

/* A whole number comes back as an integer, and NaN as false. */
static void push_value(lua_State *L, double value) {
    if (isnan(value))
        lua_pushboolean(L, false);
    else if (value == floor(value) && fabs(value) <= 0x1p53)
        lua_pushinteger(L, (lua_Integer)value);
    else
        lua_pushnumber(L, value);
}

static int at(lua_State *L) {
    const fl_matrix *m = bind_matrix(L, 1);
    double row = luaL_checknumber(L, 2), column = luaL_optnumber(L, 3, 1);
    fl_context *ctx = bind_begin(L);
    bind_finish(L, fl_check_numbers(ctx, &row, 1, m->rows, "row"), 0);
    bind_finish(L, fl_check_numbers(ctx, &column, 1, m->cols, "column"), 0);
    push_value(L, fl_row(m, (size_t)row - 1)[(size_t)column - 1]);
    return 1;
}

/* list(matrix, names): every value, row by row; or, given names, the name that each one numbers. */
static int list(lua_State *L) {
    bool named = lua_istable(L, 2);
    size_t count = SIZE_MAX;
    const double *values = bind_vector(L, 1, &count);
    lua_createtable(L, (int)MIN(count, INT32_MAX), 0);
    for (size_t k = 0; k < count; k++) {
        push_value(L, values[k]);
        if (named && !isnan(values[k]))
            lua_rawget(L, 2);
        lua_rawseti(L, -2, (lua_Integer)k + 1);
    }
    return 1;
}

/* The rows with these numbers, as a view. */
static int view_rows(lua_State *L) {
    const fl_matrix *m = bind_matrix(L, 1);
    size_t count = SIZE_MAX;
    const double *numbers = bind_vector(L, 2, &count);
    fl_context *ctx = bind_begin(L);
    bind_finish(L, fl_check_numbers(ctx, numbers, count, m->rows, "row"), 0);
    boxed *box = new_view(L, 1, *m);
    box->matrix.rows = count;
    box->matrix.index = box->index = fl_allocate(ctx, count, sizeof(size_t));
    for (size_t i = 0; box->index && i < count; i++)
        box->index[i] = m->index ? m->index[(size_t)numbers[i] - 1] : (size_t)numbers[i] - 1;
    ctx->matrix_bytes += count * sizeof(size_t);
    return bind_finish(L, ctx->status, 1);
}

static int gather_rows(lua_State *L) {
    const fl_matrix *m = bind_matrix(L, 1);
    size_t count = SIZE_MAX;
    const double *numbers = bind_vector(L, 2, &count);
    return bind_finish(L, fl_gather_rows(bind_begin(L), m, numbers, count, bind_new_matrix(L)), 1);
}

/* The columns with these numbers: a view if they are a run that covers most of the matrix. */
static int columns(lua_State *L) {
    const fl_matrix *m = bind_matrix(L, 1);
    size_t count = SIZE_MAX, run = 1;
    const double *numbers = bind_vector(L, 2, &count);
    fl_context *ctx = bind_begin(L);
    bind_finish(L, fl_check_numbers(ctx, numbers, count, m->cols, "column"), 0);
    while (run < count && numbers[run] == numbers[0] + (double)run)
        run++;
    if (run != count || 2 * count <= m->cols)
        return bind_finish(L, fl_gather_columns(ctx, m, numbers, count, bind_new_matrix(L)), 1);
    new_view(L, 1, fl_column_range(m, (size_t)numbers[0] - 1, count));
    return 1;
}

static int transpose(lua_State *L) {
    const fl_matrix *m = bind_matrix(L, 1);
    return bind_finish(L, fl_transpose(bind_begin(L), m, bind_new_matrix(L)), 1);
}

/* join(list, stacked, factors) */
static int join(lua_State *L) {
    luaL_checktype(L, 1, LUA_TTABLE);
    size_t count = lua_rawlen(L, 1);
    bool stacked = lua_toboolean(L, 2);
    const double *factors = lua_toboolean(L, 3) ? bind_vector(L, 3, &count) : NULL;
    fl_matrix *parts = bind_scratch(L, count, sizeof *parts);
    luaL_checkstack(L, (int)count + 8, "too many matrices");
    for (size_t k = 0; k < count; k++) {
        lua_rawgeti(L, 1, (lua_Integer)k + 1);
        parts[k] = *bind_matrix(L, -1);
    }
    return bind_finish(
        L, fl_join(bind_begin(L), parts, factors, count, stacked, bind_new_matrix(L)), 1);
}

/* The values as a string of doubles, and back. */
static int pack(lua_State *L) {
    size_t count = SIZE_MAX;
    const double *values = bind_vector(L, 1, &count);
    lua_pushlstring(L, (const char *)values, count * sizeof *values);
    return 1;
}

static int unpack(lua_State *L) {
    size_t size = 0, rows = bind_count(L, 2), cols = bind_count(L, 3);
    const char *bytes = luaL_checklstring(L, 1, &size);
    luaL_argcheck(L, (double)size == 8.0 * (double)rows * (double)cols, 1, "not that many values");
    fl_matrix *out = bind_new_matrix(L);
    bind_finish(L, fl_matrix_new(bind_begin(L), rows, cols, out), 0);
    memcpy(out->data, bytes, size);
    return 1;
}

const luaL_Reg BIND_MATRICES[] = {
    {"matrix", matrix},
    {"filled", filled},
    {"shape", shape},
    {"at", at},
    {"list", list},
    {"view_rows", view_rows},
    {"gather_rows", gather_rows},
    {"columns", columns},
    {"transpose", transpose},
    {"join", join},
    {"pack", pack},
    {"unpack", unpack},
    {NULL, NULL},
};
