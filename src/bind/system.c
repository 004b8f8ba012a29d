/* The clock, threads, memory, and where facelab's own parts are. */
#include <cblas.h>
#include <dlfcn.h>
#include <gio/gio.h>
#include <omp.h>
#include <unistd.h>

#include "bind/bind.h"

/* Beside the program or library itself, as in the build folder; or where it was installed. */
char *bind_find_module(const char *name) {
    Dl_info object = {0};
    dladdr((void *)luaopen_facelab, &object);
    bool in_library = object.dli_fname && g_str_has_suffix(object.dli_fname, ".so");
    g_autofree char *self =
        in_library ? g_strdup(object.dli_fname) : g_file_read_link("/proc/self/exe", NULL);
    g_autofree char *here = g_path_get_dirname(self ? self : "/"),
                    *file = g_strconcat("facelab-", name, ".so", NULL);
    const char *folders[] = {here, FL_MODULE_FOLDER};
    for (size_t k = 0; k < G_N_ELEMENTS(folders); k++) {
        g_autofree char *path = g_build_filename(folders[k], file, NULL);
        if (g_file_test(path, G_FILE_TEST_EXISTS))
            return g_steal_pointer(&path);
    }
    return NULL;
}

static int wall_clock(lua_State *L) {
    lua_pushnumber(L, (double)g_get_monotonic_time() / 1e6);
    return 1;
}

/* Sets the count if one is given, and returns it. */
static int threads(lua_State *L) {
    if (!lua_isnoneornil(L, 1)) {
        omp_set_num_threads((int)bind_count(L, 1));
        openblas_set_num_threads((int)bind_count(L, 1));
    }
    lua_pushinteger(L, omp_get_max_threads());
    return 1;
}

/* Of the whole machine, whichever this process is bound to. */
static int processors(lua_State *L) {
    lua_pushinteger(L, sysconf(_SC_NPROCESSORS_ONLN));
    return 1;
}

/* The bytes still available, and the most that this process has held. */
static int memory(lua_State *L) {
    lua_pushnumber(L, fl_memory_available());
    lua_pushnumber(L, fl_memory_peak());
    return 2;
}

/* The BLAS kernel's name, and whether its threads are OpenMP's. */
static int blas(lua_State *L) {
    lua_pushstring(L, openblas_get_corename());
    lua_pushboolean(L, openblas_get_parallel() == OPENBLAS_OPENMP);
    return 2;
}

/* A file that is built in, as a string; or a folder, as a list of names; or nil. */
static int resource(lua_State *L) {
    const char *path = lua_pushfstring(L, "/facelab/%s", luaL_checkstring(L, 1));
    g_autoptr(GBytes) bytes = g_resources_lookup_data(path, 0, NULL);
    g_auto(GStrv) names = bytes ? NULL : g_resources_enumerate_children(path, 0, NULL);
    if (bytes)
        lua_pushlstring(L, g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes));
    else if (names)
        bind_push_strings(L, &(GPtrArray){(void **)names, g_strv_length(names)});
    return bytes || names;
}

const luaL_Reg BIND_SYSTEM[] = {
    {"clock", wall_clock}, {"threads", threads}, {"processors", processors},
    {"memory", memory},    {"blas", blas},       {"resource", resource},
    {NULL, NULL},
};
