#include <locale.h>
#include <lualib.h>
#include <stdio.h>
#include <stdlib.h>

#include "bind/bind.h"
#include "shell/shell.h"

static int open_console(lua_State *L) {
    lua_newtable(L);
    luaL_setfuncs(L, SHELL_INTERRUPTS, 0);
    luaL_setfuncs(L, SHELL_EDITOR, 0);
    return 1;
}

/* Hands the command line to facelab.shell.main, which returns the exit status. */
static int run(lua_State *L) {
    char **arguments = lua_touserdata(L, 1);
    luaL_openlibs(L);
    luaL_requiref(L, "facelab.console", open_console, false);
    luaL_requiref(L, "facelab", luaopen_facelab, false);
    lua_getglobal(L, "require");
    lua_pushliteral(L, "facelab.shell.main");
    lua_call(L, 1, 1);
    lua_newtable(L);
    for (int k = 0; arguments[k]; k++) {
        lua_pushstring(L, arguments[k]);
        lua_rawseti(L, -2, k);
    }
    lua_call(L, 1, 1);
    return 1;
}

int main(int count G_GNUC_UNUSED, char **arguments) {
    (void)setlocale(LC_CTYPE, ""); /* for editing UTF-8; numbers keep their points */
    lua_State *L = luaL_newstate();
    if (!L)
        return EXIT_FAILURE;
    shell_catch_interrupts(L);
    lua_pushcfunction(L, run);
    lua_pushlightuserdata(L, arguments);
    int status = EXIT_FAILURE;
    if (lua_pcall(L, 1, 1, 0) == LUA_OK)
        status = (int)lua_tointeger(L, -1);
    else
        (void)fprintf(stderr, "facelab: %s\n", luaL_tolstring(L, -1, NULL));
    lua_close(L);
    if (fflush(stdout) != 0 || ferror(stdout)) {
        perror("facelab: standard output");
        return EXIT_FAILURE;
    }
    return status;
}
