/* Files, folders and other programs. */
#include "bind/bind.h"
#include "io/file.h"
#include "io/folder.h"
#include "io/process.h"

static int push_and_free(lua_State *L, char *text) {
    lua_pushstring(L, text);
    g_free(text);
    return 1;
}

/* "folder", "file" or nil. */
static int file_kind(lua_State *L) {
    const char *path = luaL_checkstring(L, 1);
    lua_pushstring(L, g_file_test(path, G_FILE_TEST_IS_DIR)   ? "folder"
                      : g_file_test(path, G_FILE_TEST_EXISTS) ? "file"
                                                              : NULL);
    return 1;
}

static int absolute_path(lua_State *L) {
    return push_and_free(L, g_canonicalize_filename(luaL_checkstring(L, 1), NULL));
}

static int find_program(lua_State *L) {
    return push_and_free(L, g_find_program_in_path(luaL_checkstring(L, 1)));
}

static int find_module(lua_State *L) {
    return push_and_free(L, bind_find_module(luaL_checkstring(L, 1)));
}

/* For the user alone, with its parents. */
static int make_folder(lua_State *L) {
    const char *path = luaL_checkstring(L, 1);
    fl_context *ctx = bind_begin(L);
    return bind_finish(
        L, g_mkdir_with_parents(path, 0700) == 0 ? FL_OK : fl_fail_on_file(ctx, path), 0);
}

static void clear_names(void *place) {
    g_ptr_array_unref(*(GPtrArray **)place);
}

static GPtrArray *guarded_names(lua_State *L) {
    GPtrArray **place = bind_guarded(L, sizeof(GPtrArray *), clear_names);
    return *place = g_ptr_array_new_with_free_func(g_free);
}

static int list_files(lua_State *L) {
    const char *folder = luaL_checkstring(L, 1);
    GPtrArray *names = guarded_names(L);
    bind_finish(L, fl_list_files(bind_begin(L), folder, names), 0);
    bind_push_strings(L, names);
    return 1;
}

/* The names in one folder; none if it cannot be read. */
static int list_folder(lua_State *L) {
    const char *folder = luaL_checkstring(L, 1);
    GPtrArray *names = guarded_names(L);
    GDir *entries = g_dir_open(folder, 0, NULL);
    for (const char *name = NULL; entries && (name = g_dir_read_name(entries));)
        g_ptr_array_add(names, g_strdup(name));
    g_clear_pointer(&entries, g_dir_close);
    bind_push_strings(L, names);
    return 1;
}

static int hash_files(lua_State *L) {
    size_t count = 0;
    const char **paths = bind_strings(L, 1, &count);
    return bind_finish(L, fl_hash_files(bind_begin(L), paths, count, bind_new_matrix(L)), 1);
}

static int write_file(lua_State *L) {
    size_t size = 0;
    const char *path = luaL_checkstring(L, 1), *bytes = luaL_checklstring(L, 2, &size);
    return bind_finish(L, fl_write_bytes(bind_begin(L), path, bytes, size), 0);
}

static void clear_outcome(void *outcome) {
    fl_outcome_clear(outcome);
}

static fl_process kept;

__attribute__((destructor)) static void dismiss_kept(void) {
    fl_dismiss(&kept);
}

/* run(arguments, input, order): whether it succeeded, its output, and its errors. Calls that give
 * an order share one process. */
static int run(lua_State *L) {
    size_t count = 0;
    fl_errand errand = {.order = luaL_optstring(L, 3, NULL)};
    errand.input = luaL_checklstring(L, 2, &errand.size);
    errand.arguments = bind_strings(L, 1, &count);
    luaL_argcheck(L, errand.arguments[0], 1, "no program");
    fl_outcome *outcome = bind_guarded(L, sizeof *outcome, clear_outcome);
    bind_finish(L, fl_run(bind_begin(L), errand.order ? &kept : &(fl_process){0}, &errand, outcome),
                0);
    lua_pushboolean(L, outcome->succeeded);
    lua_pushlstring(L, g_bytes_get_data(outcome->output, NULL), g_bytes_get_size(outcome->output));
    lua_pushlstring(L, g_bytes_get_data(outcome->errors, NULL), g_bytes_get_size(outcome->errors));
    return 3;
}

static int base64(lua_State *L) {
    size_t size = 0;
    const char *bytes = luaL_checklstring(L, 1, &size);
    return push_and_free(L, g_base64_encode((const guchar *)bytes, size));
}

const luaL_Reg BIND_FILES[] = {
    {"file_kind", file_kind},
    {"absolute_path", absolute_path},
    {"find_program", find_program},
    {"find_module", find_module},
    {"make_folder", make_folder},
    {"list_files", list_files},
    {"list_folder", list_folder},
    {"hash_files", hash_files},
    {"write_file", write_file},
    {"run", run},
    {"base64", base64},
    {NULL, NULL},
};
