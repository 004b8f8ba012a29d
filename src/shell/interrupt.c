/* Ctrl-C sets a hook that raises an error, but only while the user's code runs. The core sees the
 * same hook and stops too. A second press keeps raising it, to get out of a loop round pcall. */
#include <signal.h>

#include "shell/shell.h"

static lua_State *main_thread;
static volatile sig_atomic_t armed, presses;

static void stop(lua_State *L, lua_Debug *where) {
    (void)where;
    if (presses < 2)
        lua_sethook(main_thread, NULL, 0, 0);
    lua_pushliteral(L, "interrupted");
    lua_error(L);
}

static void on_interrupt(int number) {
    (void)number;
    presses++;
    if (armed) /* lua_sethook is safe in a signal handler */
        lua_sethook(main_thread, stop, LUA_MASKCALL | LUA_MASKCOUNT, 1);
}

void shell_catch_interrupts(lua_State *L) {
    main_thread = L;
    sigaction(SIGINT, &(struct sigaction){.sa_handler = on_interrupt}, NULL);
}

bool shell_take_interrupt(void) {
    bool pressed = presses > 0;
    presses = 0;
    return pressed;
}

static int add_traceback(lua_State *L) {
    lua_createtable(L, 2, 0);
    lua_pushvalue(L, 1);
    lua_rawseti(L, -2, 1);
    luaL_traceback(L, L, NULL, 1);
    lua_rawseti(L, -2, 2);
    return 1;
}

/* As pcall, with Ctrl-C let in. A failure gives false and {error, traceback}. */
static int protect(lua_State *L) {
    sig_atomic_t was_armed = armed;
    lua_pushcfunction(L, add_traceback);
    lua_insert(L, 1);
    presses = 0;
    armed = true;
    int status = lua_pcall(L, lua_gettop(L) - 2, LUA_MULTRET, 1);
    armed = was_armed;
    if (lua_gethook(main_thread) == stop)
        lua_sethook(main_thread, NULL, 0, 0);
    lua_pushboolean(L, status == LUA_OK);
    lua_replace(L, 1);
    return lua_gettop(L);
}

static void stop_if_asked(lua_State *L, lua_Debug *where) {
    if (lua_gethook(main_thread) == stop)
        stop(L, where);
}

/* Each coroutine has a hook of its own, so it has to look at the main one. */
static int watch(lua_State *L) {
    luaL_checktype(L, 1, LUA_TTHREAD);
    lua_sethook(lua_tothread(L, 1), stop_if_asked, LUA_MASKCOUNT, 10000);
    return 1;
}

const luaL_Reg SHELL_INTERRUPTS[] = {{"protect", protect}, {"watch", watch}, {NULL, NULL}};
