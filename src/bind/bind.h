/* What the bindings share.
 *
 * A Lua error jumps past C's cleanup, so here a userdata owns everything: results are pushed empty
 * and then filled by the core, and scratch memory belongs to the collector. Helpers may leave
 * values on the stack; a binding returns the top few. */
#pragma once

#include <lauxlib.h>
#include <lua.h>

#include "base/matrix.h"

#define FL_EXPORT __attribute__((visibility("default")))
#define FL_MATRIX_TYPE "facelab.matrix"

/* The context for one call into the core, seeded by the last core.seed(). */
fl_context *bind_begin(lua_State *L);

/* Raises the context's error, or returns `results`. */
int bind_finish(lua_State *L, fl_status status, int results);

/* Pushes an empty matrix for the core to fill. */
fl_matrix *bind_new_matrix(lua_State *L);

/* Pushes a matrix that takes over `from`. */
void bind_push_matrix(lua_State *L, fl_matrix *from);

/* The matrix at `index`. A number, a list (as a column) or a list of rows is converted in place. */
const fl_matrix *bind_matrix(lua_State *L, int index);

/* Its values in one run of memory. They must be `*count` many, unless that is SIZE_MAX, when it is
 * set. */
const double *bind_vector(lua_State *L, int index, size_t *count);

/* Fields of the table at `table`. The last two give NULL for a missing field. */
double bind_number_field(lua_State *L, int table, const char *name, double otherwise);
size_t bind_count_field(lua_State *L, int table, const char *name, size_t otherwise);
bool bind_flag_field(lua_State *L, int table, const char *name);
int bind_choice_field(lua_State *L, int table, const char *name, const char *const choices[]);
const fl_matrix *bind_matrix_field(lua_State *L, int table, const char *name);
const double *bind_vector_field(lua_State *L, int table, const char *name, size_t count);

/* The same for a matrix that must be there. */
const fl_matrix *bind_required_field(lua_State *L, int table, const char *name);

size_t bind_count(lua_State *L, int index);

/* Zeroed memory that lasts for this call. If `clear` is given, it is run on the memory at the end.
 */
void *bind_scratch(lua_State *L, size_t count, size_t size);
void *bind_guarded(lua_State *L, size_t size, void (*clear)(void *memory));

/* An empty string that lasts for this call. */
GString *bind_string(lua_State *L);

/* The strings of a list, with NULL for each false and after the last. */
const char **bind_strings(lua_State *L, int index, size_t *count);
void bind_push_strings(lua_State *L, const GPtrArray *strings);

void bind_open_host(lua_State *L);
void bind_open_matrix_type(lua_State *L);

/* Draws the progress bar, if it is due, with the current stage this far along. */
void bind_show_progress(double share);

/* The path of an optional module, or NULL if it was not built; the caller frees it. */
char *bind_find_module(const char *name);

extern const luaL_Reg BIND_MATRICES[], BIND_ARITHMETIC[], BIND_METHODS[], BIND_MEASURES[],
    BIND_IMAGES[], BIND_TABLES[], BIND_FILES[], BIND_SYSTEM[], BIND_TERMINAL[], BIND_PROGRESS[];

FL_EXPORT int luaopen_facelab(lua_State *L);
