/* How far two orderings of the same rows are apart, in time O(n log n). */
#pragma once

#include "base/sort.h"

/* An ordering with ties, as two permutations: rank[0] breaks ties by rising row, rank[1] by
 * falling. */
typedef struct {
    uint32_t *rank[2];
    double tied_pairs;
} fl_ranking;

/* Ranks n rows by values[order[i]], which ascend. Row order[i] is called name[order[i]], or
 * order[i] if `name` is NULL; names must ascend within ties. A direction of -1 reverses the
 * ranking, and 0 ties every row. */
void fl_rank_rows(const double *values, const uint32_t *order, const uint32_t *name, size_t n,
                  int direction, fl_ranking *out);

/* The inverse permutations: which row has each rank. */
void fl_ranking_invert(const fl_ranking *ranking, size_t n, fl_ranking *out);

/* Bytes of workspace, aligned to 8, for fl_ranking_distance. Never more than 12n. */
size_t fl_ranking_workspace(size_t n);

/* Over all pairs of rows, the sum of |sign du - sign dv| / 2: a reversed pair counts 1, and a pair
 * tied in just one ranking counts a half. `u` is given inverted. */
double fl_ranking_distance(const fl_ranking *u_inverted, const fl_ranking *v, size_t n,
                           void *workspace);

/* The pairs on which u and v strictly agree. */
double fl_concordant_pairs(const fl_ranking *u_inverted, const fl_ranking *v, size_t n,
                           void *workspace);

/* Room for one ranking of n rows. Call fl_check before using it. */
fl_ranking fl_ranking_new(fl_pool *pool, size_t n);
