/* Histograms of oriented gradients (Dalal and Triggs 2005), as scikit-image computes them. Each
 * pixel adds its gradient's length to one unsigned orientation of its cell. Every 2 by 2 block of
 * cells is then scaled to length 1, clipped at 0.2 and scaled again (L2-Hys). */
#include <string.h>

#include "base/simd.h"
#include "face/describe.h"

enum { MOST_ORIENTATIONS = 64 };

typedef struct {
    fl_describing o;
    int span, across, down; /* the width in whole vectors; the cells */
    float cosine[MOST_ORIENTATIONS], sine[MOST_ORIENTATIONS];
} plan;

/* Central differences; 0 across the edge. */
static FL_INLINE void find_gradients(const plan *p, const uint8_t *pixels, int y, float *dx,
                                     float *dy) {
    int width = p->o.width, reach = y > 0 && y + 1 < p->o.height ? width : 0;
    const uint8_t *row = pixels + (size_t)y * width;
#pragma omp simd
    for (int x = 0; x < width; x++)
        dy[x] = (float)(row[x + reach] - row[x - reach]);
#pragma omp simd
    for (int x = 1; x < width - 1; x++)
        dx[x] = (float)(row[x + 1] - row[x - 1]);
}

/* With the gradient turned to point downwards, its bin is the count of boundaries that it has
 * passed. */
static FL_INLINE void find_bins(const plan *p, const float *dx, const float *dy, int32_t *bins,
                                float *lengths) {
    for (int x = 0; x < p->span; x += FL_LANES) {
        fl_ints turn = *(const fl_ints *)(dy + x) & INT32_MIN, bin = {0};
        fl_floats across = (fl_floats)(*(const fl_ints *)(dx + x) ^ turn),
                  down = (fl_floats)(*(const fl_ints *)(dy + x) ^ turn);
        for (int k = 1; k < p->o.orientations; k++)
            bin -= down * p->cosine[k] + 5e-5F > across * p->sine[k];
        *(fl_ints *)(bins + x) = bin & (down > 0);
    }
#pragma omp simd
    for (int x = 0; x < p->span; x++)
        lengths[x] = sqrtf(dx[x] * dx[x] + dy[x] * dy[x]);
}

static FL_INLINE float clip(float *block, int size, float scale, float most) {
    float squares = 1e-10F;
#pragma omp simd reduction(+ : squares)
    for (int k = 0; k < size; k++) {
        block[k] = MIN(block[k] * scale, most);
        squares += block[k] * block[k];
    }
    return 1 / sqrtf(squares);
}

static FL_INLINE void normalise_blocks(const plan *p, const float *cells, double *features) {
    int half = 2 * p->o.orientations, padded = (2 * half + FL_LANES - 1) / FL_LANES * FL_LANES;
    float block[4 * MOST_ORIENTATIONS] = {0},
                    unit = 1.0F / (255.0F * (float)(p->o.cell * p->o.cell));
    for (size_t row = 0; row + 1 < (size_t)p->down; row++)
        for (size_t column = 0; column + 1 < (size_t)p->across;
             column++, features += 2 * (size_t)half) {
            memcpy(block, cells + (row * p->across + column) * p->o.orientations,
                   half * sizeof(float));
            memcpy(block + half, cells + ((row + 1) * p->across + column) * p->o.orientations,
                   half * sizeof(float));
            float scale = clip(block, padded, clip(block, padded, unit, INFINITY), 0.2F);
#pragma omp simd
            for (int k = 0; k < 2 * half; k++)
                features[k] = block[k] * scale;
        }
}

FL_VECTORISED static void describe(const void *data, const uint8_t *pixels, void *scratch,
                                   double *features) {
    const plan *p = data;
    int32_t *bins = scratch;
    float *dx = (float *)scratch + p->span, *dy = dx + p->span, *lengths = dy + p->span,
          *cells = lengths + p->span;
    int cell = p->o.cell, orientations = p->o.orientations, across = p->across;
    memset(cells, 0, sizeof(float) * across * p->down * orientations);
    for (int y = 0; y < p->down * cell; y++) {
        float *histograms = cells + (size_t)(y / cell) * across * orientations;
        find_gradients(p, pixels, y, dx, dy);
        find_bins(p, dx, dy, bins, lengths);
        for (int x = 0; x < cell; x++) /* across the cells, so that no sum waits on itself */
            for (int column = 0; column < across; column++)
                histograms[column * orientations + bins[column * cell + x]] +=
                    lengths[column * cell + x];
    }
    normalise_blocks(p, cells, features);
}

static void name(const void *data, int feature, char text[FL_NAME_SIZE]) {
    const plan *p = data;
    int corner = feature / p->o.orientations % 4, block = feature / p->o.orientations / 4,
        side = p->o.cell;
    g_snprintf(text, FL_NAME_SIZE, "hog_o%d_c%d_x%d_y%d", feature % p->o.orientations + 1,
               corner + 1, (block % (p->across - 1) + corner % 2) * side + side / 2,
               (block / (p->across - 1) + corner / 2) * side + side / 2);
}

fl_status fl_plan_hog(fl_pool *pool, const fl_describing *options, fl_descriptor *out) {
    if (options->orientations < 1 || options->orientations > MOST_ORIENTATIONS)
        return fl_fail(pool->ctx, FL_INVALID, "HOG takes 1 to %d orientations", MOST_ORIENTATIONS);
    FL_TRY(fl_require_crop_size(pool->ctx, options, 2 * options->cell));
    plan *p = FL_NEW(pool, plan, 1);
    FL_TRY(fl_check(pool->ctx));
    *p = (plan){.o = *options,
                .span = (options->width + FL_LANES - 1) / FL_LANES * FL_LANES,
                .across = options->width / options->cell,
                .down = options->height / options->cell};
    for (int k = 0; k < options->orientations; k++) {
        p->cosine[k] = (float)cos(G_PI * k / options->orientations);
        p->sine[k] = (float)sin(G_PI * k / options->orientations);
    }
    size_t length = (size_t)(p->across - 1) * (p->down - 1) * 4 * options->orientations;
    size_t scratch =
        sizeof(float) * (4 * (size_t)p->span + (size_t)p->across * p->down * options->orientations);
    *out = (fl_descriptor){length, scratch, p, describe, name, NULL};
    return FL_OK;
}
