#pragma once

#include "base/context.h"

typedef struct {
    GBytes *output, *errors;
    bool succeeded;
} fl_outcome;

/* The three streams are files in memory, so neither side can block the other. Starts zeroed. */
enum { FL_STREAMS = 3 };
typedef struct {
    GPid child;
    int stream[FL_STREAMS], orders[2];
} fl_process;

typedef struct {
    const char *const *arguments; /* the first is found on the PATH */
    const char *input;
    size_t size;
    const char *order; /* if set, a short text for the program to read from descriptor 3 */
} fl_errand;

/* Runs a program with `input` on its standard input, and collects what it prints. It has a process
 * group of its own, so Ctrl-C reaches it only as this call's cancellation.
 *
 * A program that was given an order can finish by ending its errors with the line "\4". It then
 * stays in `process` for the next errand, until it is dismissed. */
fl_status fl_run(fl_context *ctx, fl_process *process, const fl_errand *errand, fl_outcome *out);

void fl_dismiss(fl_process *process);
void fl_outcome_clear(fl_outcome *outcome);
