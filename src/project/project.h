/* Projections (Kempfert et al. 2019, section 3). PCA, LDA, PLS and CCA are the same with a linear
 * kernel. Each gives as many components as exist, up to `dims`; the first d do not depend on
 * `dims`. */
#pragma once

#include "linalg/gram.h"

typedef enum { FL_LINK_MODIFIED, FL_LINK_INDICATOR, FL_LINK_RBF } fl_link;

typedef struct {
    const fl_matrix *x;
    const fl_matrix *labels; /* one row for each row of x: a class or target, or several columns */
    fl_gram_options gram;
    size_t dims;
    double ridge;
    fl_link link;
    double link_gamma; /* of the link's own RBF kernel */
} fl_projecting;

typedef struct {
    fl_expansion expansion;
    fl_matrix scores;      /* of the training rows */
    fl_matrix eigenvalues; /* a column, in the components' order */
} fl_projection;

typedef fl_status fl_projector(fl_context *ctx, const fl_projecting *job, fl_projection *out);

fl_projector fl_project_kpca, fl_project_skpca, fl_project_kcca, fl_project_kpls;

void fl_projection_clear(fl_projection *projection);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(fl_projection, fl_projection_clear)

/* What follows is shared by the projections themselves. */

typedef enum { FL_AS_FOUND, FL_CENTRED, FL_STANDARDISED } fl_score_scale;

/* A method fills one row of weights (see gram.h) and one eigenvalue for each component. It sets
 * `trusted` false if a single-precision matrix was too coarse, and is then run again in double. */
typedef fl_status fl_method(fl_context *ctx, const fl_projecting *job, const fl_gram *gram,
                            fl_matrix *weights, fl_matrix *eigenvalues, bool *trusted);

/* Builds the kernel matrix, runs the method, and makes each component's largest score positive. */
fl_status fl_project_with(fl_context *ctx, const fl_projecting *job, bool single, fl_method *method,
                          fl_score_scale scale, fl_projection *out);

/* Whether single precision is worth trying: few features make small eigenvalues. */
static inline bool fl_spectrum_suits_single(const fl_matrix *x) {
    return x->rows > 1000 && x->cols >= 32;
}

/* The relative error of a product with the matrix. */
static inline double fl_gram_precision(const fl_gram *gram) {
    return gram->values.single ? 1e-8 : 1e-14;
}
