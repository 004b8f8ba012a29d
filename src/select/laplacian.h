#pragma once

#include "base/matrix.h"

/* Laplacian score (He, Cai and Niyogi 2005): how much a feature varies between neighbours,
 * relative to how much it varies at all. Smaller is smoother.
 *
 *     L = sum_ij A_ij (p_i - p_j)^2 / sum_i D_ii (p_i - mean)^2
 *
 * NaN for a feature that is constant on the connected rows. Time O(edges x features). */
fl_status fl_laplacian_scores(fl_context *ctx, const fl_matrix *x, const fl_matrix *graph,
                              double *scores);
