#pragma once

#include "base/context.h"

typedef struct {
    GBytes *output, *errors;
    bool succeeded;
} fl_outcome;

/* Runs a program found on the PATH, with `input` on its standard input, and collects what it
 * prints. It has a process group of its own, so Ctrl-C reaches it only as this call's cancellation.
 */
fl_status fl_run(fl_context *ctx, const char *const *arguments, const char *input, size_t size,
                 fl_outcome *out);

void fl_outcome_clear(fl_outcome *outcome);
