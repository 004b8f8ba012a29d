/* Line editing and completion, by GNU Readline. */
#include <errno.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <readline/history.h>
#include <readline/readline.h>

#include "shell/shell.h"

enum { PROMPT = 1, COMPLETER };

static lua_State *reader; /* inside read_line, whose arguments are on its stack */
static bool abandoned;

/* Readline's own reader goes back to waiting after Ctrl-C. This one ends the line. */
static int read_key(FILE *input) {
    for (;;) {
        rl_check_signals();
        abandoned |= shell_take_interrupt();
        if (abandoned)
            return '\n';
        int ready = poll(&(struct pollfd){fileno(input), POLLIN, 0}, 1, 100);
        if (ready > 0 || (ready < 0 && errno != EINTR))
            return rl_getc(input);
    }
}

/* Hands Readline the strings of the list on top of the stack, one a call. */
static char *next_candidate(const char *word, int state) {
    (void)word;
    lua_rawgeti(reader, -1, state + 1);
    char *candidate = lua_type(reader, -1) == LUA_TSTRING ? strdup(lua_tostring(reader, -1)) : NULL;
    lua_pop(reader, 1);
    return candidate;
}

/* The completer gets the line up to the word, and the word. If it gives nil, the word is a file's
 * path. */
static char **complete(const char *word, int start, int end) {
    (void)end;
    lua_pushvalue(reader, COMPLETER);
    lua_pushlstring(reader, rl_line_buffer, (size_t)start);
    lua_pushstring(reader, word);
    bool failed = lua_pcall(reader, 2, 1, 0) != LUA_OK, listed = !failed && lua_istable(reader, -1);
    char **matches = listed ? rl_completion_matches(word, next_candidate) : NULL;
    rl_attempted_completion_over = failed || listed;
    rl_completion_suppress_append = 1;
    lua_pop(reader, 1);
    return matches;
}

/* Without this, Readline drops the slash or dot that begins a quoted path, as a word break. */
static int is_in_string(char *line, int index) { // NOLINT(readability-non-const-parameter)
    const char *open = NULL;
    for (const char *at = line; at < line + index; at++)
        if (open ? *at == *open : *at == '"' || *at == '\'')
            open = open ? NULL : at;
    return open != NULL;
}

static void set_up(void) {
    rl_char_is_quoted_p = is_in_string;
    rl_readline_name = "facelab";
    rl_getc_function = read_key;
    rl_attempted_completion_function = complete;
    rl_completer_word_break_characters = " \t\n.:,;()[]{}=+-*/%^#&|~<>?\"'";
    rl_completer_quote_characters = "\"'";
    rl_change_environment = 0;
    rl_variable_bind("show-all-if-ambiguous", "on");
}

/* read_line(prompt, completer): the line; false after Ctrl-C; nil at the end of input. */
static int read_line(lua_State *L) {
    const char *prompt = luaL_checkstring(L, PROMPT);
    if (reader)
        rl_reset_screen_size();
    else
        set_up();
    reader = L;
    abandoned = false;
    shell_take_interrupt();
    char *line = readline(prompt);
    if (abandoned)
        lua_pushboolean(L, false);
    else
        lua_pushstring(L, line);
    free(line);
    return 1;
}

static int remember(lua_State *L) {
    add_history(luaL_checkstring(L, 1));
    return 0;
}

const luaL_Reg SHELL_EDITOR[] = {{"read_line", read_line}, {"remember", remember}, {NULL, NULL}};
