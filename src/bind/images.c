/* Images cross as a table {items =, width =, height =}. With a width, each item is a string of
 * pixels; without, a file's path. A row that has no image is false. Cropping and describing heed
 * the column `mirrored`. */
#include <dlfcn.h>
#include <math.h>

#include "bind/bind.h"
#include "face/crop.h"
#include "face/describe.h"
#include "face/detect.h"
#include "face/procrustes.h"
#include "face/simulate.h"
#include "face/warp.h"
#include "io/pts.h"

enum { MOST_SIDE = 4096 };

static const char *const LAYOUTS[] = {"unknown", "FG-NET", "iBUG", NULL};

static int small_field(lua_State *L, int table, const char *name, int least) {
    size_t value = bind_count_field(L, table, name, least);
    if (value < (size_t)least || value > MOST_SIDE)
        luaL_error(L, "%s must be from %d to %d", name, least, MOST_SIDE);
    return (int)value;
}

static const fl_picture *pictures_in(lua_State *L, int table, size_t *count) {
    int width = small_field(L, table, "width", 0), height = small_field(L, table, "height", 0);
    lua_getfield(L, table, "items");
    int items = lua_gettop(L);
    const char **strings = bind_strings(L, items, count);
    const double *mirrored = bind_vector_field(L, table, "mirrored", *count);
    fl_picture *pictures = bind_scratch(L, *count, sizeof *pictures);
    for (size_t i = 0; i < *count; i++) {
        lua_rawgeti(L, items, (lua_Integer)i + 1);
        if (strings[i] && width > 0 && (height == 0 || lua_rawlen(L, -1) != (size_t)width * height))
            luaL_error(L, "image %I is not %d by %d pixels", (lua_Integer)i + 1, width, height);
        lua_pop(L, 1);
        pictures[i] =
            (fl_picture){width ? NULL : strings[i], width ? (const uint8_t *)strings[i] : NULL,
                         width, height, mirrored && mirrored[i] != 0};
    }
    return pictures;
}

/* Pushes such a table. A row whose `present` is NaN gets false. */
static void push_images(lua_State *L, const uint8_t *pixels, size_t count, int width, int height,
                        const fl_matrix *present) {
    size_t size = (size_t)width * height;
    lua_newtable(L);
    lua_pushinteger(L, width);
    lua_setfield(L, -2, "width");
    lua_pushinteger(L, height);
    lua_setfield(L, -2, "height");
    lua_createtable(L, (int)count, 0);
    for (size_t i = 0; i < count; i++) {
        if (!isnan(fl_row(present, i)[0]))
            lua_pushlstring(L, (const char *)pixels + i * size, size);
        else
            lua_pushboolean(L, false);
        lua_rawseti(L, -2, (lua_Integer)i + 1);
    }
    lua_setfield(L, -2, "items");
}

static void clear_pool(void *pool) {
    fl_pool_clear(pool);
}

/* Room for the pixels, which are then copied into Lua's strings. */
static uint8_t *pixel_room(lua_State *L, fl_context *ctx, size_t count, int width, int height) {
    fl_pool *pool = bind_guarded(L, sizeof *pool, clear_pool);
    pool->ctx = ctx;
    bind_finish(L,
                fl_reserve(ctx, 2.0 * (double)count * width * height, "holding the images",
                           "use fewer, or smaller ones"),
                0);
    uint8_t *pixels = fl_pool_take(pool, count, (size_t)width * height);
    bind_finish(L, ctx->status, 0);
    return pixels;
}

/* crop(images, options): the landmarks in the crops, the pictures' sizes, and the crops. */
static int crop(lua_State *L) {
    static const char *const FRAMINGS[] = {"eyes", "centre", "whole", NULL};
    fl_cropping job = {
        .shapes = bind_matrix_field(L, 1, "landmarks"),
        .layout = bind_choice_field(L, 1, "layout", LAYOUTS),
        .width = small_field(L, 2, "width", 1),
        .height = small_field(L, 2, "height", 1),
        .framing = bind_choice_field(L, 2, "framing", FRAMINGS),
        .eye_x = bind_number_field(L, 2, "eye_x", 0),
        .eye_y = bind_number_field(L, 2, "eye_y", 0),
    };
    job.pictures = pictures_in(L, 1, &job.count);
    fl_context *ctx = bind_begin(L);
    uint8_t *pixels = pixel_room(L, ctx, job.count, job.width, job.height);
    fl_matrix *shapes = bind_new_matrix(L), *sizes = bind_new_matrix(L);
    bind_finish(L, fl_crop(ctx, &job, pixels, shapes, sizes), 0);
    push_images(L, pixels, job.count, job.width, job.height, sizes);
    return 3;
}

static int mean_crop(lua_State *L) {
    size_t count = 0;
    const fl_picture *crops = pictures_in(L, 1, &count);
    return bind_finish(L, fl_mean_crop(bind_begin(L), crops, count, bind_new_matrix(L)), 1);
}

/* describe(name, crops, options, named): the features and, if wanted, their names a line each. */
static int describe(lua_State *L) {
    static const char *const NAMES[] = {"pixels", "bif", "lbp", "hog", "gist", NULL},
                             *const POOLS[] = {"std", "max", NULL};
    static fl_planner *const PLANNERS[] = {fl_plan_pixels, fl_plan_bif, fl_plan_lbp, fl_plan_hog,
                                           fl_plan_gist};
    bool named = lua_toboolean(L, 4);
    fl_planner *planner = PLANNERS[luaL_checkoption(L, 1, NULL, NAMES)];
    fl_describing options = {
        .width = small_field(L, 2, "width", 1),
        .height = small_field(L, 2, "height", 1),
        .bands = small_field(L, 3, "bands", 1),
        .rotations = small_field(L, 3, "rotations", 1),
        .aspect = bind_number_field(L, 3, "aspect", 1),
        .pool_by_maximum = bind_choice_field(L, 3, "pool", POOLS),
        .radius = bind_number_field(L, 3, "radius", 1),
        .block = small_field(L, 3, "block", 1),
        .cell = small_field(L, 3, "cell", 1),
        .orientations = small_field(L, 3, "orientations", 1),
        .scales = small_field(L, 3, "scales", 1),
        .grid = small_field(L, 3, "grid", 1),
    };
    luaL_argcheck(L, options.radius > 0 && options.radius < MOST_SIDE, 3,
                  "the radius is out of range");
    size_t count = 0;
    const fl_picture *crops = pictures_in(L, 2, &count);
    GString *names = bind_string(L);
    bind_finish(L,
                fl_describe(bind_begin(L), planner, &options, crops, count, bind_new_matrix(L),
                            named ? names : NULL),
                0);
    lua_pushlstring(L, names->str, names->len);
    return 2;
}

static int mean_shape(lua_State *L) {
    const fl_matrix *shapes = bind_matrix(L, 1);
    return bind_finish(L, fl_mean_shape(bind_begin(L), shapes, bind_new_matrix(L)), 1);
}

static int align_shapes(lua_State *L) {
    const fl_matrix *shapes = bind_matrix(L, 1), *mean = bind_matrix(L, 2);
    return bind_finish(L, fl_align_shapes(bind_begin(L), shapes, mean, bind_new_matrix(L)), 1);
}

/* shape_mesh(shape, {width =, height =}) */
static int shape_mesh(lua_State *L) {
    const fl_matrix *shape = bind_matrix(L, 1);
    int width = small_field(L, 2, "width", 1), height = small_field(L, 2, "height", 1);
    return bind_finish(L, fl_shape_mesh(bind_begin(L), shape, width, height, bind_new_matrix(L)),
                       1);
}

/* From the arguments (crops, mesh). */
static fl_warping warping_of(lua_State *L) {
    size_t count = 0;
    fl_warping job = {.mesh = bind_matrix(L, 2), .shapes = bind_required_field(L, 1, "landmarks")};
    job.crops = pictures_in(L, 1, &count);
    luaL_argcheck(L, count == job.shapes->rows, 1, "each image needs one row of landmarks");
    return job;
}

static int warp_textures(lua_State *L) {
    fl_warping job = warping_of(L);
    return bind_finish(L, fl_warp_textures(bind_begin(L), &job, bind_new_matrix(L)), 1);
}

static int warp_crops(lua_State *L) {
    fl_warping job = warping_of(L);
    int width = small_field(L, 1, "width", 1), height = small_field(L, 1, "height", 1);
    luaL_argcheck(L, job.mesh->rows == (size_t)width * height, 2,
                  "the mesh is for crops of another size");
    fl_context *ctx = bind_begin(L);
    uint8_t *pixels = pixel_room(L, ctx, job.shapes->rows, width, height);
    bind_finish(L, fl_warp_crops(ctx, &job, pixels), 0);
    push_images(L, pixels, job.shapes->rows, width, height, job.shapes);
    return 1;
}

/* simulate_faces(subjects, each): landmarks, facts and images. */
static int simulate_faces(lua_State *L) {
    size_t subjects = bind_count(L, 1), each = bind_count(L, 2);
    fl_context *ctx = bind_begin(L);
    uint8_t *pixels = pixel_room(L, ctx, subjects * each, FL_CANVAS_WIDTH, FL_CANVAS_HEIGHT);
    fl_matrix *shapes = bind_new_matrix(L), *facts = bind_new_matrix(L);
    bind_finish(L, fl_simulate_faces(ctx, subjects, each, pixels, shapes, facts), 0);
    push_images(L, pixels, facts->rows, FL_CANVAS_WIDTH, FL_CANVAS_HEIGHT, facts);
    return 3;
}

/* read_shapes(paths): the landmarks and their layout. */
static int read_shapes(lua_State *L) {
    size_t count = 0;
    const char **paths = bind_strings(L, 1, &count);
    fl_layout layout = FL_UNKNOWN_LAYOUT;
    bind_finish(L, fl_read_shapes(bind_begin(L), paths, count, bind_new_matrix(L), &layout), 0);
    lua_pushstring(L, LAYOUTS[layout]);
    return 2;
}

/* detect(module, images, every) */
static int detect(lua_State *L) {
    bool every = lua_toboolean(L, 3);
    void *module = dlopen(luaL_checkstring(L, 1), RTLD_LAZY);
    const fl_dlib *dlib = module ? dlsym(module, "facelab_dlib") : NULL;
    if (!dlib)
        return luaL_error(L, "cannot load the face detector: %s", dlerror());
    size_t count = 0;
    const fl_picture *pictures = pictures_in(L, 2, &count);
    return bind_finish(
        L, fl_detect(bind_begin(L), dlib, pictures, count, every, bind_new_matrix(L)), 1);
}

const luaL_Reg BIND_IMAGES[] = {
    {"crop", crop},
    {"mean_crop", mean_crop},
    {"describe", describe},
    {"mean_shape", mean_shape},
    {"align_shapes", align_shapes},
    {"shape_mesh", shape_mesh},
    {"warp_textures", warp_textures},
    {"warp_crops", warp_crops},
    {"simulate_faces", simulate_faces},
    {"read_shapes", read_shapes},
    {"detect", detect},
    {NULL, NULL},
};
