/* What the program adds to the library: Ctrl-C and line editing. Both are given to Lua as the
 * module facelab.console; the shell's logic is in lua/facelab/shell. */
#pragma once

#include <lauxlib.h>
#include <stdbool.h>

void shell_catch_interrupts(lua_State *L);

/* Whether Ctrl-C was pressed since this was last asked. */
bool shell_take_interrupt(void);

extern const luaL_Reg SHELL_INTERRUPTS[], SHELL_EDITOR[];
