/* Each allocation of each job fails in turn, and each poll for cancellation says yes in turn. The
 * job must report just that; under AddressSanitizer it must also leak nothing. */
#include <string.h>
#include <unistd.h>

#include "base/classes.h"
#include "face/crop.h"
#include "face/describe.h"
#include "face/procrustes.h"
#include "face/simulate.h"
#include "face/warp.h"
#include "io/array.h"
#include "io/table.h"
#include "learn/folds.h"
#include "learn/metrics.h"
#include "learn/probability.h"
#include "learn/train.h"
#include "linalg/graph.h"
#include "project/project.h"
#include "select/select.h"
#include "support.h"

enum { ROWS = 24, COLS = 5 };

typedef fl_status job(fl_context *ctx, const sample *s, int variant);

static fl_status selecting(fl_context *ctx, const sample *s, int variant) {
    fl_selector *selectors[] = {fl_select_plo,  fl_select_laplacian, fl_select_fisher,
                                fl_select_lar,  fl_select_adaboost,  fl_select_rankboost,
                                fl_select_fsed, fl_select_mrmr};
    g_auto(fl_matrix) edges = {0}, picks = {0};
    FL_TRY(fl_neighbour_graph(ctx, &s->x, 3, &edges));
    return selectors[variant](
        ctx,
        &(fl_selection){&s->x, s->labels, NULL, &edges, true, 3, 4, {1, 1, true, true, true, true}},
        &picks);
}

static fl_gram_options gram_of(int form) {
    return (fl_gram_options){.kernel = {form == 0 ? FL_LINEAR : FL_RBF, 0.2, 0, 0},
                             .landmarks = form == 2 ? 8 : 0};
}

static fl_status projecting(fl_context *ctx, const sample *s, int variant) {
    fl_projector *projectors[] = {fl_project_kpca, fl_project_skpca, fl_project_kcca,
                                  fl_project_kpls};
    fl_matrix labels = fl_matrix_over(s->labels, ROWS, 1);
    g_auto(fl_projection) projection = {0};
    g_auto(fl_matrix) scores = {0};
    FL_TRY(projectors[variant / 3](
        ctx, &(fl_projecting){&s->x, &labels, gram_of(variant % 3), 2, 1, FL_LINK_MODIFIED, 0.1},
        &projection));
    return fl_expand(ctx, &projection.expansion, &s->x, &scores);
}

/* With rows enough for Lanczos. */
static fl_status iterating(fl_context *ctx, const sample *s, int variant) {
    size_t rows = (size_t)ROWS * COLS;
    fl_matrix x = fl_matrix_over(s->x.data, rows, 1);
    g_auto(fl_projection) projection = {0};
    return (variant ? fl_project_skpca : fl_project_kpca)(
        ctx, &(fl_projecting){&x, &x, gram_of(1), 2, 1, FL_LINK_RBF, 0.1}, &projection);
}

static fl_status learning(fl_context *ctx, const sample *s, int variant) {
    fl_learner *learners[] = {fl_train_ohrank, fl_train_svr, fl_train_ridge, fl_train_lsrank,
                              fl_train_svm};
    g_auto(fl_matrix) edges = {0}, decisions = {0}, chances = {0};
    g_auto(fl_learned) learned = {0};
    double folds[ROWS];
    for (size_t i = 0; i < ROWS; i++)
        folds[i] = 1 + (i < ROWS / 2);
    FL_TRY(fl_neighbour_graph(ctx, &s->x, 3, &edges));
    fl_training training = {&s->x, s->labels,   gram_of(variant % 3),  1,      0.1,  1,
                            0.2,   FL_COST_GAP, variant < 3 ? 0.1 : 0, &edges, NULL, folds};
    FL_TRY(learners[variant / 3](ctx, &training, &learned));
    FL_TRY(fl_expand(ctx, &learned.expansion, &s->x, &decisions));
    return learned.sigmoids.data ? fl_couple(ctx, &decisions, &learned.sigmoids, 2, &chances)
                                 : FL_OK;
}

static fl_status scoring(fl_context *ctx, const sample *s, int variant) {
    const char *names[] = {"balanced_accuracy", "auc", "kendall", "spearman"};
    g_auto(fl_matrix) groups = {0}, halves = {0}, draws = {0}, curve = {0}, medians = {0},
                      strata = {0};
    fl_outcomes outcomes = {ROWS, s->labels, s->x.data, s->x.data, 1, 0};
    FL_TRY(fl_link_rows(ctx, &s->x, &groups));
    FL_TRY(fl_number_classes(ctx, s->labels, ROWS, false, &strata));
    FL_TRY(fl_choose_halves(
        ctx,
        &(fl_halving){ROWS, groups.data, strata.data, (double[]){0.5, 0.5}, 2, s->labels, ROWS},
        &halves));
    FL_TRY(fl_roc(ctx, &outcomes, &curve));
    FL_TRY(fl_column_quantiles(ctx, &s->x, 0.5, &medians));
    return fl_bootstrap_difference(ctx, names[variant], &outcomes, &outcomes, groups.data, 2,
                                   &draws);
}

static fl_status picturing(fl_context *ctx, const sample *s G_GNUC_UNUSED, int variant) {
    fl_planner *planners[] = {fl_plan_pixels, fl_plan_bif, fl_plan_lbp, fl_plan_hog, fl_plan_gist};
    static uint8_t drawn[FL_CANVAS_HEIGHT * FL_CANVAS_WIDTH], cut[16 * 16];
    fl_picture picture = {NULL, drawn, FL_CANVAS_WIDTH, FL_CANVAS_HEIGHT, false},
               crop = {NULL, cut, 16, 16, true};
    g_auto(fl_matrix) shapes = {0}, facts = {0}, placed = {0}, sizes = {0}, features = {0},
                      mean = {0}, mesh = {0};
    g_autoptr(GString) names = g_string_new("");
    FL_TRY(fl_simulate_faces(ctx, 1, 1, drawn, &shapes, &facts));
    FL_TRY(fl_crop(ctx, &(fl_cropping){&picture, 1, &shapes, FL_IBUG, 16, 16, FL_BY_EYES, 0.3, 0.3},
                   cut, &placed, &sizes));
    if (variant < 5)
        return fl_describe(ctx, planners[variant],
                           &(fl_describing){16, 16, 1, 2, 0.3, false, 1, 8, 4, 2, 1, 2}, &crop, 1,
                           &features, names);
    FL_TRY(fl_mean_shape(ctx, &placed, &mean));
    FL_TRY(fl_shape_mesh(ctx, &placed, 8, 8, &mesh));
    return fl_warp_textures(ctx, &(fl_warping){&crop, &placed, &mesh}, &features);
}

static fl_status parsing(fl_context *ctx, const sample *s G_GNUC_UNUSED, int variant) {
    fl_table_reader *readers[] = {fl_read_delimited, fl_read_arff, fl_read_libsvm};
    const char *texts[] = {"a,b\n1,x\n2,y\n",
                           "@attribute a numeric\n@attribute b {x,y}\n@data\n1,x\n",
                           "1 1:2\n0 2:1\n"};
    fl_text text = fl_text_over("text", texts[variant], strlen(texts[variant]));
    g_auto(fl_table) table = {0};
    return readers[variant](ctx, &text, &(fl_table_options){0}, &table);
}

static fl_status storing(fl_context *ctx, const sample *s, int variant) {
    g_autofree char *path = g_strdup_printf("%s/facelab-test-%d", g_get_tmp_dir(), getpid());
    g_autoptr(GArray) written = fl_arrays_new(false), read = fl_arrays_new(true);
    fl_add_array(written, "X")->numbers = s->x;
    FL_TRY((variant ? fl_write_mat : fl_write_zip)(ctx, path, written));
    fl_status status = (variant ? fl_read_mat : fl_read_npz)(ctx, path, read);
    unlink(path);
    return status;
}

static const struct {
    job *run;
    int variants;
} JOBS[] = {{selecting, 8}, {projecting, 12}, {iterating, 2}, {learning, 15},
            {scoring, 4},   {picturing, 6},   {parsing, 3},   {storing, 2}};

static bool when_due(void *polls_left) {
    return --*(atomic_long *)polls_left <= 0;
}

static void sweep(bool cancelling) {
    SCENE;
    sample s = draw_sample(&pool, ROWS, COLS, 2, 1, 1);
    for (size_t j = 0; j < G_N_ELEMENTS(JOBS); j++)
        for (int variant = 0; variant < JOBS[j].variants; variant++)
            for (long turn = 1;; turn += cancelling ? 1 + turn / 8 : 1) {
                atomic_long polls = turn;
                fl_context trial = {.host = &polls,
                                    .cancelled = cancelling ? when_due : NULL,
                                    .failing_allocation = cancelling ? 0 : turn};
                fl_status status = JOBS[j].run(&trial, &s, variant);
                bool happened = cancelling ? polls <= 0 : trial.failing_allocation <= 0;
                if (trial.status != (!happened    ? FL_OK
                                     : cancelling ? FL_CANCELLED
                                                  : FL_NO_MEMORY) ||
                    (status == FL_OK && happened && !cancelling))
                    fail_msg("job %zu, variant %d, turn %ld: status %d (%s)", j, variant, turn,
                             status, trial.message);
                if (!happened)
                    break;
            }
}

static void every_allocation_may_fail(void **state G_GNUC_UNUSED) {
    sweep(false);
}

static void work_may_be_cancelled_at_any_point(void **state G_GNUC_UNUSED) {
    sweep(true);
}

SUITE(FAILURES, cmocka_unit_test(every_allocation_may_fail),
      cmocka_unit_test(work_may_be_cancelled_at_any_point));
