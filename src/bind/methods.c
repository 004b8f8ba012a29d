/* Selectors, projections and learners. Each takes the method's name, the features, and a table of
 * options that may also hold the labels and other arrays. */
#include <math.h>

#include "bind/bind.h"
#include "learn/probability.h"
#include "learn/train.h"
#include "linalg/graph.h"
#include "project/project.h"
#include "select/select.h"

enum { METHOD = 1, FEATURES, OPTIONS };

static const char *const KERNELS[] = {"linear", "rbf", "polynomial", NULL};

static const fl_matrix *training_rows(lua_State *L) {
    const fl_matrix *x = bind_matrix(L, FEATURES);
    luaL_argcheck(L, x->rows > 0 && x->cols > 0, FEATURES, "no rows, or no features");
    return x;
}

static const double *labels_for(lua_State *L, const fl_matrix *x) {
    bind_required_field(L, OPTIONS, "labels");
    return bind_vector_field(L, OPTIONS, "labels", x->rows);
}

static int graph(lua_State *L) {
    const fl_matrix *x = bind_matrix(L, 1);
    size_t k = bind_count(L, 2);
    return bind_finish(L, fl_neighbour_graph(bind_begin(L), x, k, bind_new_matrix(L)), 1);
}

static int select_features(lua_State *L) {
    static const char *const NAMES[] = {"plo",       "laplacian", "fisher", "lar", "adaboost",
                                        "rankboost", "fsed",      "mrmr",   NULL};
    static fl_selector *const SELECTORS[] = {
        fl_select_plo,      fl_select_laplacian, fl_select_fisher, fl_select_lar,
        fl_select_adaboost, fl_select_rankboost, fl_select_fsed,   fl_select_mrmr};
    fl_selector *selector = SELECTORS[luaL_checkoption(L, METHOD, NULL, NAMES)];
    const fl_matrix *x = training_rows(L);
    bool on_graph = selector == fl_select_plo || selector == fl_select_laplacian;
    fl_selection job = {
        .x = x,
        .labels = selector == fl_select_laplacian ? NULL : labels_for(L, x),
        .subjects = bind_vector_field(L, OPTIONS, "subjects", x->rows),
        .graph = on_graph ? bind_required_field(L, OPTIONS, "edges") : NULL,
        .ordinal = bind_flag_field(L, OPTIONS, "ordinal"),
        .dims = MIN(MAX(bind_count_field(L, OPTIONS, "dims", x->cols), 1), x->cols),
        .bins = bind_count_field(L, OPTIONS, "bins", 0),
        .plo = {bind_number_field(L, OPTIONS, "eta", 0), bind_number_field(L, OPTIONS, "lambda", 0),
                bind_flag_field(L, OPTIONS, "locality"), bind_flag_field(L, OPTIONS, "order"),
                bind_flag_field(L, OPTIONS, "local_redundancy"),
                bind_flag_field(L, OPTIONS, "ordinal_redundancy")},
    };
    return bind_finish(L, selector(bind_begin(L), &job, bind_new_matrix(L)), 1);
}

static fl_kernel kernel_in(lua_State *L, int table) {
    return (fl_kernel){
        bind_choice_field(L, table, "kernel", KERNELS), bind_number_field(L, table, "gamma", 1),
        bind_number_field(L, table, "coef0", 0), (int)bind_count_field(L, table, "degree", 3)};
}

static fl_gram_options gram_options(lua_State *L) {
    return (fl_gram_options){.kernel = kernel_in(L, OPTIONS),
                             .landmarks = bind_count_field(L, OPTIONS, "nystrom", 0)};
}

static void set_matrix(lua_State *L, const char *name, fl_matrix *from) {
    if (!from->data)
        return;
    bind_push_matrix(L, from);
    lua_setfield(L, -2, name);
}

static void set_number(lua_State *L, const char *name, double value) {
    lua_pushnumber(L, value);
    lua_setfield(L, -2, name);
}

/* A model is a plain table, which core.expand takes back. */
static void push_expansion(lua_State *L, fl_expansion *model) {
    lua_newtable(L);
    lua_pushstring(L, KERNELS[model->kernel.type]);
    lua_setfield(L, -2, "kernel");
    lua_pushboolean(L, model->single);
    lua_setfield(L, -2, "single");
    set_number(L, "gamma", model->kernel.gamma);
    set_number(L, "coef0", model->kernel.coef0);
    set_number(L, "degree", model->kernel.degree);
    set_matrix(L, "basis", &model->basis);
    set_matrix(L, "weights", &model->weights);
    set_matrix(L, "offset", &model->offset);
}

static int expand(lua_State *L) {
    const fl_matrix *x = bind_matrix(L, 2);
    fl_expansion model = {.kernel = kernel_in(L, 1),
                          .single = bind_flag_field(L, 1, "single"),
                          .weights = *bind_required_field(L, 1, "weights"),
                          .offset = *bind_required_field(L, 1, "offset")};
    if (model.kernel.type != FL_LINEAR)
        model.basis = *bind_required_field(L, 1, "basis");
    return bind_finish(L, fl_expand(bind_begin(L), &model, x, bind_new_matrix(L)), 1);
}

static void clear_projection(void *projection) {
    fl_projection_clear(projection);
}

/* Gives the model, with its eigenvalues, and the training rows' scores. */
static int project(lua_State *L) {
    static const char *const NAMES[] = {"kpca", "skpca", "kcca", "kpls", NULL};
    static const char *const LINKS[] = {"modified", "indicator", "rbf", NULL};
    static fl_projector *const PROJECTORS[] = {fl_project_kpca, fl_project_skpca, fl_project_kcca,
                                               fl_project_kpls};
    fl_projector *projector = PROJECTORS[luaL_checkoption(L, METHOD, NULL, NAMES)];
    fl_projecting job = {
        .x = training_rows(L),
        .labels = projector == fl_project_kpca ? NULL : bind_required_field(L, OPTIONS, "labels"),
        .gram = gram_options(L),
        .dims = MAX(bind_count_field(L, OPTIONS, "dims", FL_MOST_ROWS), 1),
        .ridge = bind_number_field(L, OPTIONS, "ridge", 0),
        .link = bind_choice_field(L, OPTIONS, "link", LINKS),
        .link_gamma = bind_number_field(L, OPTIONS, "link_gamma", 0),
    };
    luaL_argcheck(L, !job.labels || (job.labels->rows == job.x->rows && job.labels->cols > 0),
                  OPTIONS, "one label a row is needed");
    fl_projection *out = bind_guarded(L, sizeof *out, clear_projection);
    bind_finish(L, projector(bind_begin(L), &job, out), 0);
    push_expansion(L, &out->expansion);
    set_matrix(L, "eigenvalues", &out->eigenvalues);
    bind_push_matrix(L, &out->scores);
    return 2;
}

static void clear_learned(void *learned) {
    fl_learned_clear(learned);
}

/* Its `edges` is a function, so that no graph is built for a job that will not fit. */
static const fl_matrix *graph_for(lua_State *L, const fl_training *job) {
    bind_finish(L, fl_reserve_ohrank(bind_begin(L), job), 0);
    lua_getfield(L, OPTIONS, "edges");
    lua_call(L, 0, 1);
    return bind_matrix(L, -1);
}

static int train(lua_State *L) {
    static const char *const NAMES[] = {"ohrank", "lsrank", "svm", "svr", "ridge", NULL};
    static const char *const COSTS[] = {"gap", "absolute", "unit", NULL};
    static fl_learner *const LEARNERS[] = {fl_train_ohrank, fl_train_lsrank, fl_train_svm,
                                           fl_train_svr, fl_train_ridge};
    fl_learner *learner = LEARNERS[luaL_checkoption(L, METHOD, NULL, NAMES)];
    const fl_matrix *x = training_rows(L);
    fl_training job = {
        .x = x,
        .labels = labels_for(L, x),
        .gram = gram_options(L),
        .cost = bind_number_field(L, OPTIONS, "C", 1),
        .epsilon = bind_number_field(L, OPTIONS, "epsilon", 0),
        .ridge = bind_number_field(L, OPTIONS, "ridge", 0),
        .softness = fmin(fmax(bind_number_field(L, OPTIONS, "softness", 0), 0), 1),
        .rank_cost = bind_choice_field(L, OPTIONS, "cost", COSTS),
        .rho = bind_number_field(L, OPTIONS, "rho", 0),
        .row_weights = bind_vector_field(L, OPTIONS, "row_weights", x->rows),
        .folds = bind_vector_field(L, OPTIONS, "folds", x->rows),
    };
    job.graph = job.rho > 0 ? graph_for(L, &job) : NULL;
    fl_learned *out = bind_guarded(L, sizeof *out, clear_learned);
    bind_finish(L, learner(bind_begin(L), &job, out), 0);
    push_expansion(L, &out->expansion);
    set_matrix(L, "labels", &out->labels);
    set_matrix(L, "sigmoids", &out->sigmoids);
    return 1;
}

static int count_votes(lua_State *L) {
    const fl_matrix *decisions = bind_matrix(L, 1);
    size_t classes = bind_count(L, 2);
    return bind_finish(L, fl_count_votes(bind_begin(L), decisions, classes, bind_new_matrix(L)), 1);
}

static int couple(lua_State *L) {
    const fl_matrix *decisions = bind_matrix(L, 1), *sigmoids = bind_matrix(L, 2);
    size_t classes = bind_count(L, 3);
    return bind_finish(
        L, fl_couple(bind_begin(L), decisions, sigmoids, classes, bind_new_matrix(L)), 1);
}

static int winners(lua_State *L) {
    const fl_matrix *votes = bind_matrix(L, 1);
    return bind_finish(L, fl_winners(bind_begin(L), votes, bind_new_matrix(L)), 1);
}

const luaL_Reg BIND_METHODS[] = {
    {"graph", graph}, {"select", select_features},  {"expand", expand}, {"project", project},
    {"train", train}, {"count_votes", count_votes}, {"couple", couple}, {"winners", winners},
    {NULL, NULL},
};
