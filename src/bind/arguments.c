#include <string.h>

#include "bind/bind.h"

void *bind_scratch(lua_State *L, size_t count, size_t size) {
    luaL_checkstack(L, 8, NULL);
    if ((double)count * (double)size > 1e15)
        luaL_error(L, "that is more memory than any machine has");
    return memset(lua_newuserdatauv(L, count * size, 0), 0, count * size);
}

typedef struct {
    void (*clear)(void *memory);
    void *memory[];
} guard;

static int close_guard(lua_State *L) {
    guard *g = lua_touserdata(L, 1);
    g->clear(g->memory);
    return 0;
}

void *bind_guarded(lua_State *L, size_t size, void (*clear)(void *memory)) {
    guard *g = bind_scratch(L, 1, sizeof *g + size);
    g->clear = clear;
    if (luaL_newmetatable(L, "facelab.guard")) {
        lua_pushcfunction(L, close_guard);
        lua_setfield(L, -2, "__close");
    }
    lua_setmetatable(L, -2);
    lua_toclose(L, -1);
    return g->memory;
}

static void clear_string(void *memory) {
    g_string_free(*(GString **)memory, TRUE);
}

GString *bind_string(lua_State *L) {
    GString **place = bind_guarded(L, sizeof(GString *), clear_string);
    return *place = g_string_new("");
}

const char **bind_strings(lua_State *L, int index, size_t *count) {
    luaL_checktype(L, index, LUA_TTABLE);
    index = lua_absindex(L, index);
    *count = lua_rawlen(L, index);
    const char **strings = bind_scratch(L, *count + 1, sizeof *strings);
    for (size_t i = 0; i < *count; i++) {
        strings[i] =
            lua_rawgeti(L, index, (lua_Integer)i + 1) == LUA_TSTRING ? lua_tostring(L, -1) : NULL;
        lua_pop(L, 1);
    }
    return strings;
}

void bind_push_strings(lua_State *L, const GPtrArray *strings) {
    lua_createtable(L, (int)strings->len, 0);
    for (guint i = 0; i < strings->len; i++) {
        lua_pushstring(L, strings->pdata[i]);
        lua_rawseti(L, -2, i + 1);
    }
}

size_t bind_count(lua_State *L, int index) {
    lua_Integer count = luaL_checkinteger(L, index);
    luaL_argcheck(L, count >= 0, index, "must not be negative");
    return (size_t)count;
}

/* Pushes the field, and says whether it is set. */
static bool push_field(lua_State *L, int table, const char *name) {
    luaL_checkstack(L, 8, NULL);
    luaL_checktype(L, table, LUA_TTABLE);
    lua_getfield(L, table, name);
    return lua_toboolean(L, -1);
}

double bind_number_field(lua_State *L, int table, const char *name, double otherwise) {
    return push_field(L, table, name) ? luaL_checknumber(L, -1) : otherwise;
}

size_t bind_count_field(lua_State *L, int table, const char *name, size_t otherwise) {
    return push_field(L, table, name) ? bind_count(L, -1) : otherwise;
}

bool bind_flag_field(lua_State *L, int table, const char *name) {
    return push_field(L, table, name);
}

int bind_choice_field(lua_State *L, int table, const char *name, const char *const choices[]) {
    return push_field(L, table, name) ? luaL_checkoption(L, -1, NULL, choices) : 0;
}

const fl_matrix *bind_matrix_field(lua_State *L, int table, const char *name) {
    return push_field(L, table, name) ? bind_matrix(L, -1) : NULL;
}

const fl_matrix *bind_required_field(lua_State *L, int table, const char *name) {
    if (!push_field(L, table, name))
        luaL_error(L, "the array '%s' is missing", name);
    return bind_matrix(L, -1);
}

const double *bind_vector_field(lua_State *L, int table, const char *name, size_t count) {
    return push_field(L, table, name) ? bind_vector(L, -1, &count) : NULL;
}
