/* Local binary patterns (Ojala, Pietikainen and Maenpaa 2002), numbered as scikit-image's
 * "nri_uniform". A pixel's pattern says which of 8 points on a circle are at least as bright as it.
 * The 58 patterns with at most two changes have a bin each, and all others share one. The features
 * are their counts in each block. Beyond the edge the image is black. */
#include "base/simd.h"
#include "face/describe.h"

enum { POINTS = 8, BINS = 59, CORNERS = 4 };

typedef struct {
    fl_describing o;
    int margin, span, stride, across, down;
    uint8_t bin[1 << POINTS];
    int offset[POINTS][CORNERS]; /* of the pixels round each point */
    float weight[POINTS][CORNERS];
} plan;

static void number_patterns(uint8_t *bin) {
    for (int pattern = 0; pattern < 1 << POINTS; pattern++)
        bin[pattern] = pattern == 0 ? 0 : pattern == UINT8_MAX ? BINS - 2 : BINS - 1;
    for (int ones = 1; ones < POINTS; ones++)
        for (int turn = 0, run = (1 << ones) - 1; turn < POINTS; turn++)
            bin[(run >> turn | run << (POINTS - turn)) & UINT8_MAX] =
                (uint8_t)(1 + (ones - 1) * POINTS + turn);
}

static void place_points(plan *p) {
    for (int k = 0; k < POINTS; k++) {
        double x = round(1e5 * p->o.radius * cos(2 * G_PI * k / POINTS)) / 1e5;
        double y = round(-1e5 * p->o.radius * sin(2 * G_PI * k / POINTS)) / 1e5;
        for (int corner = 0; corner < CORNERS; corner++) {
            double left = floor(x) + (corner & 1), top = floor(y) + (corner >> 1);
            p->offset[k][corner] = (int)top * p->stride + (int)left;
            p->weight[k][corner] = (float)((1 - fabs(x - left)) * (1 - fabs(y - top)));
        }
    }
}

/* Differences are interpolated, not pixels, so equal pixels give exactly 0. The allowance lets
 * differences that cancel count as equal too. */
static FL_INLINE void find_patterns(const plan *p, const float *row, int32_t *patterns) {
    for (int x = 0; x < p->span; x += FL_LANES) {
        fl_floats centre = *(const fl_floats *)(row + x);
        fl_ints pattern = {0};
#pragma GCC unroll 8
        for (int k = 0; k < POINTS; k++) {
            fl_floats excess = {0};
#pragma GCC unroll 4
            for (int corner = 0; corner < CORNERS; corner++)
                excess += p->weight[k][corner] *
                          (*(const fl_floats *)(row + x + p->offset[k][corner]) - centre);
            pattern |= (excess > -5e-5F) & (1 << k);
        }
        *(fl_ints *)(patterns + x) = pattern;
    }
}

FL_VECTORISED static void describe(const void *data, const uint8_t *pixels, void *scratch,
                                   double *features) {
    const plan *p = data;
    int32_t *patterns = scratch, *counts = patterns + p->span;
    size_t length = (size_t)p->across * BINS;
    float *image = (float *)(counts + length) + (size_t)p->margin * p->stride + p->margin;
    for (size_t y = 0; y < (size_t)p->o.height; y++)
#pragma omp simd
        for (int x = 0; x < p->o.width; x++)
            image[y * p->stride + x] = pixels[y * p->o.width + x];
    for (int row = 0, block = p->o.block; row < p->down; row++, features += length) {
        for (int y = row * block; y < (row + 1) * block; y++) {
            find_patterns(p, image + (size_t)y * p->stride, patterns);
            for (int x = 0; x < block;
                 x++) /* across the blocks, so that no count waits on itself */
                for (int column = 0, across = p->across; column < across; column++)
                    counts[column * BINS + p->bin[patterns[column * block + x]]]++;
        }
#pragma omp simd
        for (size_t k = 0; k < length; k++) {
            features[k] = counts[k];
            counts[k] = 0;
        }
    }
}

static void name(const void *data, int feature, char text[FL_NAME_SIZE]) {
    const plan *p = data;
    int block = feature / BINS, side = p->o.block;
    g_snprintf(text, FL_NAME_SIZE, "lbp_p%d_x%d_y%d", feature % BINS,
               block % p->across * side + side / 2, block / p->across * side + side / 2);
}

fl_status fl_plan_lbp(fl_pool *pool, const fl_describing *options, fl_descriptor *out) {
    FL_TRY(fl_require_crop_size(pool->ctx, options, options->block));
    plan *p = FL_NEW(pool, plan, 1);
    FL_TRY(fl_check(pool->ctx));
    int margin = (int)options->radius + 2,
        span = (options->width + FL_LANES - 1) / FL_LANES * FL_LANES;
    *p = (plan){.o = *options,
                .margin = margin,
                .span = span,
                .stride = span + 2 * margin,
                .across = options->width / options->block,
                .down = options->height / options->block};
    number_patterns(p->bin);
    place_points(p);
    size_t scratch = sizeof(float) *
                     (span + p->across * BINS + (size_t)p->stride * (options->height + 2 * margin));
    *out = (fl_descriptor){(size_t)p->across * p->down * BINS, scratch, p, describe, name, NULL};
    return FL_OK;
}
