/* `require "facelab"`. The Lua library is built in, so the module is one file that cannot fall out
 * of step with its other half. */
#include <gio/gio.h>
#include <lualib.h>

#include "bind/bind.h"

static int open_core(lua_State *L) {
    const luaL_Reg *const parts[] = {BIND_MATRICES, BIND_ARITHMETIC, BIND_METHODS, BIND_MEASURES,
                                     BIND_IMAGES,   BIND_TABLES,     BIND_FILES,   BIND_SYSTEM,
                                     BIND_TERMINAL, BIND_PROGRESS};
    lua_newtable(L);
    for (size_t k = 0; k < G_N_ELEMENTS(parts); k++)
        luaL_setfuncs(L, parts[k], 0);
    bind_open_host(L);
    bind_open_matrix_type(L);
    lua_pushstring(L, PACKAGE_VERSION);
    lua_setfield(L, -2, "version");
    return 1;
}

/* Pushes the loader of a built-in module, if there is one. */
static int search(lua_State *L) {
    const char *file = luaL_gsub(L, luaL_checkstring(L, 1), ".", "/");
    const char *path = lua_pushfstring(L, "/facelab/lua/%s.lua", file),
               *name = lua_pushfstring(L, "@[facelab]/%s.lua", file);
    GBytes *source = g_resources_lookup_data(path, 0, NULL);
    if (!source)
        return 0;
    int status =
        luaL_loadbufferx(L, g_bytes_get_data(source, NULL), g_bytes_get_size(source), name, "t");
    g_bytes_unref(source);
    if (status != LUA_OK)
        return lua_error(L);
    lua_pushvalue(L, lua_upvalueindex(1));
    lua_setupvalue(L, -2, 1);
    return 1;
}

/* The library runs on its own copy of the globals, so a user's variable called `table` harms
 * nothing. */
static void push_copy_of_globals(lua_State *L) {
    lua_newtable(L);
    lua_pushglobaltable(L);
    for (lua_pushnil(L); lua_next(L, -2);) {
        lua_pushvalue(L, -2);
        lua_insert(L, -2);
        lua_rawset(L, -5);
    }
    lua_pop(L, 1);
}

/* It goes first, so that a file in the current folder cannot stand in for a part of facelab. */
static void add_searcher(lua_State *L) {
    luaL_requiref(L, LUA_LOADLIBNAME, luaopen_package, false);
    lua_getfield(L, -1, "searchers");
    for (lua_Integer k = luaL_len(L, -1); k > 0; k--) {
        lua_geti(L, -1, k);
        lua_seti(L, -2, k + 1);
    }
    push_copy_of_globals(L);
    lua_pushcclosure(L, search, 1);
    lua_seti(L, -2, 1);
}

int luaopen_facelab(lua_State *L) {
    luaL_requiref(L, "facelab.core", open_core, false);
    add_searcher(L);
    lua_getglobal(L, "require");
    lua_pushstring(L, "facelab.init");
    lua_call(L, 1, 1);
    return 1;
}
