/* The core's context, tied to a Lua state.
 *
 * Both our shell and stock lua5.4 answer Ctrl-C by setting a hook, which cannot fire inside a C
 * call. So the core takes a change of hook as the request to stop. */
#include "bind/bind.h"

typedef struct {
    fl_context context;
    lua_State *main;
    lua_Hook hook; /* as the call found it */
    int mask, count;
} host;

static const char HOST_KEY = 0;

static host *host_of(lua_State *L) {
    lua_rawgetp(L, LUA_REGISTRYINDEX, &HOST_KEY);
    host *h = lua_touserdata(L, -1);
    lua_pop(L, 1);
    return h;
}

static bool hook_has_changed(void *data) {
    const host *h = data;
    return lua_gethook(h->main) != h->hook;
}

static void report_progress(void *data G_GNUC_UNUSED, double share) {
    bind_show_progress(share);
}

/* The collector cannot see a matrix's values, so it is run whenever enough have been allocated to
 * repay a walk over Lua's own heap. */
static void collect_if_due(lua_State *L, host *h) {
    enum { LEAST_BYTES = 24 << 20 };
    if (h->context.matrix_bytes < LEAST_BYTES ||
        h->context.matrix_bytes / 1024 < (size_t)lua_gc(L, LUA_GCCOUNT))
        return;
    h->context.matrix_bytes = 0;
    lua_gc(L, LUA_GCCOLLECT);
}

fl_context *bind_begin(lua_State *L) {
    luaL_checkstack(L, LUA_MINSTACK, NULL);
    host *h = host_of(L);
    h->hook = lua_gethook(h->main);
    h->mask = lua_gethookmask(h->main);
    h->count = lua_gethookcount(h->main);
    collect_if_due(L, h);
    h->context.status = FL_OK;
    return &h->context;
}

int bind_finish(lua_State *L, fl_status status, int results) {
    if (status == FL_OK)
        return results;
    const host *h = host_of(L);
    if (h->context.status == FL_CANCELLED)
        lua_sethook(h->main, h->hook, h->mask, h->count);
    lua_pushstring(L, h->context.message);
    return lua_error(L);
}

static int set_seed(lua_State *L) {
    host_of(L)->context.seed = (uint32_t)luaL_checkinteger(L, 1);
    return 0;
}

void bind_open_host(lua_State *L) {
    host *h = bind_scratch(L, 1, sizeof *h);
    lua_rawsetp(L, LUA_REGISTRYINDEX, &HOST_KEY);
    lua_rawgeti(L, LUA_REGISTRYINDEX, LUA_RIDX_MAINTHREAD);
    h->main = lua_tothread(L, -1);
    lua_pop(L, 1);
    h->context.host = h;
    h->context.cancelled = hook_has_changed;
    h->context.progress = report_progress;
    lua_pushcfunction(L, set_seed);
    lua_setfield(L, -2, "seed");
}
