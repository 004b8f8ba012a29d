/* What the terminal is and can do. */
#include <poll.h>
#include <string.h>
#include <sys/ioctl.h>
#include <termios.h>
#include <unistd.h>

#include "bind/bind.h"

/* For a descriptor that is a terminal: its columns and rows, and its width and height in pixels (or
 * 0). */
static int terminal_size(lua_State *L) {
    int descriptor = (int)luaL_checkinteger(L, 1);
    struct winsize size = {0};
    if (!isatty(descriptor))
        return 0;
    ioctl(descriptor, TIOCGWINSZ, &size);
    lua_pushinteger(L, size.ws_col ? size.ws_col : 80);
    lua_pushinteger(L, size.ws_row ? size.ws_row : 24);
    lua_pushinteger(L, size.ws_xpixel);
    lua_pushinteger(L, size.ws_ypixel);
    return 4;
}

/* The terminal's answer to "primary device attributes", or nil. It is not asked while keys are
 * waiting, since they would be taken for the answer. */
static int terminal_attributes(lua_State *L) {
    struct termios before;
    struct pollfd input = {STDIN_FILENO, POLLIN, 0};
    if (tcgetpgrp(STDIN_FILENO) != getpgrp() || tcgetattr(STDIN_FILENO, &before) != 0)
        return 0;
    struct termios raw = before;
    raw.c_lflag &= ~(tcflag_t)(ICANON | ECHO);
    tcsetattr(STDIN_FILENO, TCSANOW, &raw);
    char answer[128] = {0};
    if (poll(&input, 1, 0) == 0 && write(STDOUT_FILENO, "\033[c", 3) == 3)
        for (size_t k = 0; k + 1 < sizeof answer && !strchr(answer, 'c'); k++)
            if (poll(&input, 1, 200) != 1 || read(STDIN_FILENO, answer + k, 1) != 1)
                break;
    tcsetattr(STDIN_FILENO, TCSANOW, &before);
    lua_pushstring(L, answer);
    return 1;
}

/* The columns that UTF-8 text takes up. */
static int text_width(lua_State *L) {
    size_t size = 0;
    const char *text = luaL_checklstring(L, 1, &size);
    lua_Integer width = 0;
    if (!g_utf8_validate_len(text, size, NULL))
        width = (lua_Integer)size;
    else
        for (; *text; text = g_utf8_next_char(text))
            width += !g_unichar_iszerowidth(g_utf8_get_char(text)) +
                     g_unichar_iswide(g_utf8_get_char(text));
    lua_pushinteger(L, width);
    return 1;
}

const luaL_Reg BIND_TERMINAL[] = {
    {"terminal_size", terminal_size},
    {"terminal_attributes", terminal_attributes},
    {"text_width", text_width},
    {NULL, NULL},
};
