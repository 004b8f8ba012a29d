/* Tables and arrays, to and from files. */
#include "bind/bind.h"
#include "io/array.h"
#include "io/plot_data.h"
#include "io/table.h"

static void clear_text(void *text) {
    fl_text_clear(text);
}

static void clear_table(void *table) {
    fl_table_clear(table);
}

static void set_text(lua_State *L, const char *name, const char *text) {
    lua_pushstring(L, text);
    lua_setfield(L, -2, name);
}

static void set_count(lua_State *L, const char *name, size_t count) {
    lua_pushinteger(L, (lua_Integer)count);
    lua_setfield(L, -2, name);
}

static void push_column(lua_State *L, const fl_column *column) {
    lua_newtable(L);
    set_text(L, "name", column->name);
    if (!column->levels)
        return;
    bind_push_strings(L, column->levels);
    lua_setfield(L, -2, "levels");
    lua_pushboolean(L, column->declared);
    lua_setfield(L, -2, "declared");
    set_count(L, "numbers", column->numbers);
    set_count(L, "words", column->words);
    set_text(L, "first_word", column->first_word);
    set_count(L, "first_word_line", column->first_word_line);
}

static const char *text_field(lua_State *L, int table, const char *name, const char *otherwise) {
    return bind_flag_field(L, table, name) ? luaL_checkstring(L, -1) : otherwise;
}

/* read_table(path, options): the values, a description of each column, and whether zeros were left
 * out. */
static int read_table(lua_State *L) {
    static const char *const FORMATS[] = {"text", "arff", "libsvm", NULL}, *const HEADERS[] = {
                                                                               "nil", "true",
                                                                               "false", NULL};
    static fl_table_reader *const READERS[] = {fl_read_delimited, fl_read_arff, fl_read_libsvm};
    const char *path = luaL_checkstring(L, 1), *encoding = text_field(L, 2, "encoding", NULL);
    fl_table_reader *reader = READERS[bind_choice_field(L, 2, "format", FORMATS)];
    fl_table_options options = {
        *text_field(L, 2, "delimiter", ""), *text_field(L, 2, "decimal", ""),
        bind_choice_field(L, 2, "header", HEADERS), bind_count_field(L, 2, "skip", 0)};
    fl_text *text = bind_guarded(L, sizeof *text, clear_text);
    fl_table *table = bind_guarded(L, sizeof *table, clear_table);
    fl_context *ctx = bind_begin(L);
    bind_finish(L, fl_read_text(ctx, path, encoding, text), 0);
    if (reader == fl_read_delimited && !options.delimiter && fl_looks_like_libsvm(text))
        reader = fl_read_libsvm;
    bind_finish(L, reader(ctx, text, &options, table), 0);
    bind_push_matrix(L, &table->values);
    lua_createtable(L, (int)table->columns->len, 0);
    for (guint j = 0; j < table->columns->len; j++) {
        push_column(L, fl_column_at(table, j));
        lua_rawseti(L, -2, j + 1);
    }
    lua_pushboolean(L, reader == fl_read_libsvm);
    return 3;
}

/* The list of strings on top of the stack, borrowed. */
static GPtrArray *borrow_strings(lua_State *L) {
    size_t count = 0;
    const char **strings = bind_strings(L, -1, &count);
    GPtrArray *list = g_ptr_array_sized_new((guint)count);
    for (size_t i = 0; i < count; i++)
        g_ptr_array_add(list, (char *)(strings[i] ? strings[i] : ""));
    return list;
}

/* write_csv(path, values, columns), each column being {name =, levels =} */
static int write_csv(lua_State *L) {
    const char *path = luaL_checkstring(L, 1);
    const fl_matrix *values = bind_matrix(L, 2);
    fl_table *described = bind_guarded(L, sizeof *described, clear_table);
    for (size_t j = 0, top = lua_gettop(L); j < values->cols; j++, lua_settop(L, (int)top)) {
        lua_geti(L, 3, (lua_Integer)j + 1);
        fl_column *column = fl_add_column(described, text_field(L, (int)top + 1, "name", NULL));
        column->levels = bind_flag_field(L, (int)top + 1, "levels") ? borrow_strings(L) : NULL;
    }
    return bind_finish(
        L, fl_write_csv(bind_begin(L), path, &(fl_table){*values, described->columns}), 0);
}

static int csv_text(lua_State *L) {
    const char *text = luaL_checkstring(L, 1);
    GString *cell = bind_string(L);
    fl_append_text(cell, text);
    lua_pushlstring(L, cell->str, cell->len);
    return 1;
}

static int format_matrix(lua_State *L) {
    const fl_matrix *values = bind_matrix(L, 1);
    GString *text = bind_string(L);
    fl_format_matrix(values, text);
    lua_pushlstring(L, text->str, text->len);
    return 1;
}

/* thin_line(points, columns) */
static int thin_line(lua_State *L) {
    const fl_matrix *line = bind_matrix(L, 1);
    size_t columns = bind_count(L, 2);
    luaL_argcheck(L, line->rows > 0 && line->cols >= 2, 1, "no points");
    return bind_finish(L, fl_thin_line(bind_begin(L), line, columns, bind_new_matrix(L)), 1);
}

static void clear_arrays(void *place) {
    g_array_unref(*(GArray **)place);
}

static GArray *guarded_arrays(lua_State *L, bool owning) {
    GArray **place = bind_guarded(L, sizeof(GArray *), clear_arrays);
    return *place = fl_arrays_new(owning);
}

static void push_array(lua_State *L, fl_array *array) {
    lua_newtable(L);
    set_text(L, "name", array->name);
    if (array->texts)
        bind_push_strings(L, array->texts);
    else if (array->bytes)
        lua_pushlstring(L, g_bytes_get_data(array->bytes, NULL), g_bytes_get_size(array->bytes));
    else
        bind_push_matrix(L, &array->numbers);
    lua_setfield(L, -2, "value");
}

/* read_arrays(path, format): a list of {name =, value =}, each value a matrix, a list of texts or
 * bytes. */
static int read_arrays(lua_State *L) {
    static const char *const FORMATS[] = {"npy", "npz", "flab", "mat", NULL};
    static fl_array_reader *const READERS[] = {fl_read_npy, fl_read_npz, fl_read_flab, fl_read_mat};
    const char *path = luaL_checkstring(L, 1);
    fl_array_reader *reader = READERS[luaL_checkoption(L, 2, NULL, FORMATS)];
    GArray *arrays = guarded_arrays(L, true);
    bind_finish(L, reader(bind_begin(L), path, arrays), 0);
    lua_createtable(L, (int)arrays->len, 0);
    for (guint k = 0; k < arrays->len; k++) {
        push_array(L, &g_array_index(arrays, fl_array, k));
        lua_rawseti(L, -2, k + 1);
    }
    return 1;
}

static void borrow_array(lua_State *L, int table, GArray *arrays) {
    fl_array *array = fl_add_array(arrays, text_field(L, table, "name", ""));
    array->plain = bind_flag_field(L, table, "plain");
    array->vector = bind_flag_field(L, table, "vector");
    int type = lua_getfield(L, table, "value");
    if (type == LUA_TSTRING)
        array->bytes = g_bytes_new_static(lua_tostring(L, -1), lua_rawlen(L, -1));
    else if (type == LUA_TTABLE)
        array->texts = borrow_strings(L);
    else
        array->numbers = *(const fl_matrix *)luaL_checkudata(L, -1, FL_MATRIX_TYPE);
    array->vector |= type != LUA_TUSERDATA;
}

/* write_arrays(path, format, list): the same list, whose entries may also be `vector` or `plain`.
 */
static int write_arrays(lua_State *L) {
    static const char *const FORMATS[] = {"zip", "mat", NULL};
    const char *path = luaL_checkstring(L, 1);
    fl_array_writer *writer = luaL_checkoption(L, 2, NULL, FORMATS) ? fl_write_mat : fl_write_zip;
    GArray *arrays = guarded_arrays(L, false);
    for (int k = 1, top = lua_gettop(L); lua_geti(L, 3, k) != LUA_TNIL; k++, lua_settop(L, top))
        borrow_array(L, top + 1, arrays);
    return bind_finish(L, writer(bind_begin(L), path, arrays), 0);
}

const luaL_Reg BIND_TABLES[] = {
    {"read_table", read_table},     {"write_csv", write_csv},
    {"csv_text", csv_text},         {"format_matrix", format_matrix},
    {"thin_line", thin_line},       {"read_arrays", read_arrays},
    {"write_arrays", write_arrays}, {NULL, NULL},
};
