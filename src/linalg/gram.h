/* The kernel matrix K of the training rows, which every kernel method starts from.
 *
 * It is held in full, or as a factor Z with K = Z Z': the features themselves under a linear
 * kernel, or Nystrom's approximation. A function of the rows is then a row of *weights*: one for
 * each training row if K is full, one for each column of Z if it is factored. The methods work
 * through the products below, so each serves every kernel and both forms. */
#pragma once

#include "linalg/expansion.h"

typedef struct {
    fl_kernel kernel;
    size_t landmarks; /* Nystrom's sample size; 0 for the exact matrix */
    bool single;      /* single precision is wanted, where it is safe */
    bool factored;    /* a factor is wanted, even of the exact matrix */
    bool whole;       /* K will be read by rows, not just multiplied by */
} fl_gram_options;

typedef struct {
    fl_kernel kernel;
    const fl_matrix *x;
    bool factored;
    fl_symmetric full;   /* K, unless it is factored */
    fl_block values;     /* full.whole, or Z less its mean row */
    double *mean;        /* that mean row */
    double *centre;      /* what a linear kernel took from every row of x */
    fl_matrix landmarks; /* for a factor of landmarks: Z = k(x, landmarks) whitening' */
    fl_matrix whitening;
    fl_pool pool;
    fl_pool bulk; /* holds `values`, which fl_gram_expansion does not need */
} fl_gram;

/* `x` must outlive it. Refuses at once if the matrix would not fit in memory. */
fl_status fl_gram_new(fl_context *ctx, const fl_matrix *x, const fl_gram_options *options,
                      fl_gram *out);
void fl_gram_clear(fl_gram *gram);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(fl_gram, fl_gram_clear)

/* The weights of sum_i a_i k(., x_i), for each row a of `duals`. */
fl_status fl_gram_weights(fl_context *ctx, const fl_gram *gram, const fl_matrix *duals,
                          const fl_matrix *weights);

/* For each row of weights, its function's values on the training rows. */
fl_status fl_gram_values(fl_context *ctx, const fl_gram *gram, const fl_matrix *weights,
                         const fl_matrix *values);

/* K a for each row a. */
fl_status fl_gram_product(fl_context *ctx, const fl_gram *gram, const fl_matrix *duals,
                          const fl_matrix *out);

/* The model that gives those functions, plus `offset`, on any rows. Training rows with no weight
 * are left out of it. */
fl_status fl_gram_expansion(fl_context *ctx, const fl_gram *gram, const fl_matrix *weights,
                            const double *offset, fl_expansion *out);
