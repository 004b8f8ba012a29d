#include "project/project.h"

#include <math.h>

void fl_projection_clear(fl_projection *projection) {
    fl_expansion_clear(&projection->expansion);
    fl_matrix_clear(&projection->scores);
    fl_matrix_clear(&projection->eigenvalues);
}

/* Shifts, scales and turns one component, and returns its offset. */
static double settle(double *scores, size_t n, double *weights, size_t count,
                     fl_score_scale scale) {
    double mean = 0, variance = 0, extreme = 0;
    for (size_t i = 0; i < n && scale != FL_AS_FOUND; i++)
        mean += scores[i] / (double)n;
    for (size_t i = 0; i < n; i++) {
        scores[i] -= mean;
        variance += scores[i] * scores[i] / (double)n;
        if (fabs(scores[i]) > fabs(extreme) * (1 + 1e-9))
            extreme = scores[i];
    }
    double factor =
        copysign(scale == FL_STANDARDISED && variance > 0 ? 1 / sqrt(variance) : 1, extreme);
    for (size_t i = 0; i < n; i++)
        scores[i] *= factor;
    for (size_t j = 0; j < count; j++)
        weights[j] *= factor;
    return -mean * factor;
}

fl_status fl_project_with(fl_context *ctx, const fl_projecting *job, bool single, fl_method *method,
                          fl_score_scale scale, fl_projection *out) {
    g_auto(fl_gram) gram = {0};
    g_auto(fl_matrix) weights = {0};
    fl_gram_options options = job->gram;
    for (bool trusted = false; !trusted; single = false) {
        fl_gram_clear(&gram);
        fl_matrix_clear(&weights);
        fl_matrix_clear(&out->eigenvalues);
        options.single = single;
        FL_TRY(fl_gram_new(ctx, job->x, &options, &gram));
        FL_TRY(method(ctx, job, &gram, &weights, &out->eigenvalues, &trusted));
        trusted |= !gram.values.single;
    }
    if (weights.rows == 0)
        return fl_fail(ctx, FL_INVALID, "there is no component to find: the rows%s do not vary",
                       job->labels ? ", or their labels," : "");
    FL_POOL(pool, ctx);
    fl_matrix scores = fl_scratch(&pool, weights.rows, job->x->rows);
    double *offsets = FL_NEW(&pool, double, weights.rows);
    FL_TRY(fl_check(ctx));
    FL_TRY(fl_gram_values(ctx, &gram, &weights, &scores));
    for (size_t c = 0; c < weights.rows; c++)
        offsets[c] =
            settle(fl_row(&scores, c), scores.cols, fl_row(&weights, c), weights.cols, scale);
    fl_pool_clear(&gram.bulk); /* before the training rows are copied into the model */
    FL_TRY(fl_gram_expansion(ctx, &gram, &weights, offsets, &out->expansion));
    return fl_transpose(ctx, &scores, &out->scores);
}
