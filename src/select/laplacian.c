#include "select/laplacian.h"

#include "base/simd.h"
#include "linalg/graph.h"
#include "select/picks.h"

enum { BAND = 128 };

FL_VECTORISED static void add_squared_gaps(const double *a, const double *b, double weight,
                                           size_t count, double *sum) {
#pragma omp simd
    for (size_t j = 0; j < count; j++)
        sum[j] += weight * (a[j] - b[j]) * (a[j] - b[j]);
}

/* The mean is built as an offset from one connected row, so a constant feature has exactly no
 * variance. */
static void score_band(const fl_matrix *band, const fl_matrix *graph, const double *degree,
                       double volume, double *scores) {
    double mean[BAND] = {0}, variance[BAND] = {0}, roughness[BAND] = {0};
    size_t anchor = 0;
    while (anchor + 1 < band->rows && degree[anchor] == 0)
        anchor++;
    const double *origin = fl_row(band, anchor);
    for (size_t i = 0; i < band->rows; i++) {
        const double *x = fl_row(band, i);
#pragma omp simd
        for (size_t j = 0; j < band->cols; j++)
            mean[j] += degree[i] * (x[j] - origin[j]);
    }
    for (size_t j = 0; j < band->cols; j++)
        mean[j] = origin[j] + mean[j] / volume;
    for (size_t i = 0; i < band->rows; i++)
        add_squared_gaps(fl_row(band, i), mean, degree[i], band->cols, variance);
    for (size_t e = 0; e < graph->rows; e++)
        add_squared_gaps(fl_row(band, fl_edge_end(graph, e, FL_FROM)),
                         fl_row(band, fl_edge_end(graph, e, FL_TO)),
                         2 * fl_row(graph, e)[FL_WEIGHT], band->cols, roughness);
    for (size_t j = 0; j < band->cols; j++)
        scores[j] = variance[j] > 0 ? roughness[j] / variance[j] : NAN;
}

fl_status fl_laplacian_scores(fl_context *ctx, const fl_matrix *x, const fl_matrix *graph,
                              double *scores) {
    FL_TRY(fl_check_graph(ctx, graph, x->rows));
    FL_POOL(pool, ctx);
    double *degree = FL_NEW(&pool, double, x->rows), volume = 0;
    FL_TRY(fl_check(ctx));
    for (size_t e = 0; e < graph->rows; e++)
        for (int end = FL_FROM; end <= FL_TO; end++) {
            degree[fl_edge_end(graph, e, end)] += fl_row(graph, e)[FL_WEIGHT];
            volume += fl_row(graph, e)[FL_WEIGHT];
        }
#pragma omp parallel for schedule(dynamic)
    for (size_t first = 0; first < x->cols; first += BAND) {
        fl_matrix band = fl_column_range(x, first, MIN(BAND, x->cols - first));
        if (fl_check(ctx) == FL_OK)
            score_band(&band, graph, degree, volume, scores + first);
    }
    return fl_check(ctx);
}

fl_status fl_select_laplacian(fl_context *ctx, const fl_selection *job, fl_matrix *picks) {
    FL_POOL(pool, ctx);
    fl_picker picker;
    FL_TRY(fl_picker_new(&pool, job, picks, &picker));
    FL_TRY(fl_laplacian_scores(ctx, job->x, job->graph, picker.merit));
    for (size_t u = 0; u < picker.features; u++)
        picker.merit[u] *= -1;
    while (fl_picking(ctx, &picker)) {
        size_t best = fl_best_feature(&picker);
        fl_pick(&picker, best, -picker.merit[best]);
    }
    return fl_check(ctx);
}
