/* The list of picks that every selector builds. */
#pragma once

#include "select/select.h"

typedef struct {
    fl_matrix *out; /* its rows grow to `wanted` */
    size_t wanted, features;
    bool *taken;
    double *merit; /* for the selector to fill before fl_pick_best; NaN comes last */
} fl_picker;

fl_status fl_picker_new(fl_pool *pool, const fl_selection *job, fl_matrix *out, fl_picker *picker);

/* Whether more picks are wanted and the work may go on. Reports progress. */
bool fl_picking(fl_context *ctx, const fl_picker *picker);

/* The untaken feature of greatest merit. */
size_t fl_best_feature(const fl_picker *picker);

void fl_pick(fl_picker *picker, size_t feature, double score);

/* Takes the best feature, with its merit as its score. */
size_t fl_pick_best(fl_picker *picker);

/* Fills the rest of the list by merit alone. */
fl_status fl_pick_by_merit(fl_context *ctx, fl_picker *picker);
