/* The progress bar on standard error. Lua says which stage is running and what stretch of the whole
 * it covers; the core says how far along that stage is. */
#include <math.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "bind/bind.h"

static const double PATIENCE = 0.5, REDRAW = 0.1, LOG_EVERY = 5; /* seconds */

static struct {
    bool running, on_screen;
    char stage[128];
    double from, to, reached;
    double started, due;
} bar;

static double now(void) {
    return (double)g_get_monotonic_time() / 1e6;
}

static bool can_redraw(void) {
    return isatty(STDERR_FILENO) && g_strcmp0(g_getenv("TERM"), "dumb") != 0;
}

static void draw(double elapsed) {
    enum { CELLS = 20, FIXED = CELLS + 22 };
    struct winsize size = {0};
    ioctl(STDERR_FILENO, TIOCGWINSZ, &size);
    int room = (size.ws_col ? size.ws_col : 80) - FIXED;
    g_autoptr(GString) line = g_string_new("\r");
    for (int cell = 0; cell < CELLS; cell++)
        g_string_append(line, cell + 0.5 < bar.reached * CELLS ? "█" : "░");
    g_string_append_printf(line, " %2.0f%% %.*s", floor(100 * bar.reached), MAX(room, 0),
                           bar.stage);
    double left = elapsed * (1 - bar.reached) / fmax(bar.reached, 1e-9);
    if (bar.reached > 0.01)
        g_string_append_printf(line, ", %.0f %s left", ceil(left < 100 ? left : left / 60),
                               left < 100 ? "s" : "min");
    (void)fprintf(stderr, "%s\033[K", line->str);
    bar.on_screen = true;
}

void bind_show_progress(double share) {
    bar.reached = fmax(bar.reached, bar.from + (bar.to - bar.from) * share);
    if (!bar.running || now() < bar.due)
        return;
    double elapsed = now() - bar.started;
    bool terminal = can_redraw();
    if (terminal)
        draw(elapsed);
    else
        (void)fprintf(stderr, "%3.0f%% %s\n", floor(100 * bar.reached), bar.stage);
    bar.due = now() + (terminal ? REDRAW : fmax(LOG_EVERY, elapsed / 4));
}

/* progress(stage, from, to) */
static int progress(lua_State *L) {
    g_strlcpy(bar.stage, luaL_checkstring(L, 1), sizeof bar.stage);
    bar.from = luaL_checknumber(L, 2);
    bar.to = luaL_checknumber(L, 3);
    if (!bar.running) {
        bar.running = true;
        bar.reached = 0;
        bar.started = now();
        bar.due = bar.started + (can_redraw() ? PATIENCE : LOG_EVERY);
    }
    bind_show_progress(0);
    return 0;
}

/* Makes way for a message. */
static int hide_progress(lua_State *L G_GNUC_UNUSED) {
    if (bar.on_screen)
        (void)fputs("\r\033[K", stderr);
    bar.on_screen = false;
    return 0;
}

/* Returns the seconds taken, if they were enough to show the bar. */
static int end_progress(lua_State *L) {
    bool slow = bar.running && now() - bar.started > PATIENCE;
    bar.running = false;
    hide_progress(L);
    lua_pushnumber(L, now() - bar.started);
    return slow;
}

const luaL_Reg BIND_PROGRESS[] = {
    {"progress", progress},
    {"hide_progress", hide_progress},
    {"end_progress", end_progress},
    {NULL, NULL},
};
