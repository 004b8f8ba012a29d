/* Biologically inspired features (Guo et al. 2009), as OpenCV computes them.
 *
 * For each rotation and band: the greater of two Gabor responses at every pixel, pooled by its
 * standard deviation (or maximum) over cells that overlap by half. A cell is four *patches*, and
 * each patch is summed once. */
#include <string.h>

#include "base/simd.h"
#include "face/describe.h"
#include "face/gabor.h"

typedef struct {
    fl_describing o;
    fl_gabor_bank *bank;
    int span, stride;             /* the width in whole strips; that plus the margins */
    int start[FL_MOST_BANDS + 1]; /* of each band among one rotation's features */
    size_t maps;                  /* rotations x bands */
} plan;

/* Pooling keeps two numbers: the sum and the sum of squares, or the maximum and nothing. */
typedef struct {
    void *gabor;
    double
        *columns; /* for each map, two rows: what the rows since the last patch ended add up to */
    double *patches; /* laid out as the features are, two numbers each */
    float *responses, *padded;
} workspace;

static int patch_side(int band) {
    return 3 + band;
}

static int patches_along(int length, int band) {
    return (length + patch_side(band) - 1) / patch_side(band);
}

/* Where each of a workspace's arrays starts, in bytes, and where the last ends. */
typedef struct {
    size_t responses, columns, patches, padded, end;
} layout;

static layout lay_out(const plan *p) {
    layout at = {.responses = fl_gabor_scratch()};
    at.columns = at.responses + sizeof(float) * p->maps * p->span;
    at.patches = at.columns + sizeof(double) * 2 * p->maps * p->span;
    at.padded = at.patches + sizeof(double) * 2 * p->o.rotations * p->start[p->o.bands];
    at.end = at.padded + sizeof(float) * p->stride * (p->o.height + 2 * FL_GABOR_REACH);
    return at;
}

/* Reflects about the edge pixel, as often as it takes. */
static int reflect(int at, int length) {
    while (at < 0 || at >= length)
        at = at < 0 ? -at : 2 * length - 2 - at;
    return at;
}

static void pad(const plan *p, const uint8_t *pixels, float *padded) {
    for (int y = -FL_GABOR_REACH; y < p->o.height + FL_GABOR_REACH; y++) {
        const uint8_t *row = pixels + (size_t)reflect(y, p->o.height) * p->o.width;
        for (int x = -FL_GABOR_REACH; x < p->span + FL_GABOR_REACH; x++)
            *padded++ = (float)row[reflect(x, p->o.width)] * (1.0F / 255);
    }
}

static FL_INLINE void add_to_columns(const plan *p, const float *response, bool fresh, double *sums,
                                     double *squares) {
    if (p->o.pool_by_maximum) {
        for (int x = 0; x < p->span; x++)
            sums[x] = fresh || response[x] > sums[x] ? response[x] : sums[x];
        return;
    }
    double kept = !fresh;
#pragma omp simd
    for (int x = 0; x < p->span; x++) {
        sums[x] = kept * sums[x] + response[x];
        squares[x] = kept * squares[x] + (double)response[x] * response[x];
    }
}

static FL_INLINE void merge(const plan *p, double *pooled, double sum, double squares) {
    pooled[0] = p->o.pool_by_maximum ? MAX(pooled[0], sum) : pooled[0] + sum;
    pooled[1] += squares;
}

static FL_INLINE void end_patches(const plan *p, const double *sums, int side, double *patch) {
    for (int left = 0; left < p->o.width; left += side, patch += 2) {
        double pooled[2] = {sums[left], sums[p->span + left]};
        for (int x = left + 1, right = MIN(left + side, p->o.width); x < right; x++)
            merge(p, pooled, sums[x], sums[p->span + x]);
        memcpy(patch, pooled, sizeof pooled);
    }
}

FL_VECTORISED static void pool_row(const plan *p, const workspace *w, int y) {
    for (int band = 0; band < p->o.bands; band++) {
        int side = patch_side(band),
            first = p->start[band] + y / side * patches_along(p->o.width, band);
        bool fresh = y % side == 0, last = (y + 1) % side == 0 || y + 1 == p->o.height;
        for (size_t rotation = 0; rotation < (size_t)p->o.rotations; rotation++) {
            size_t map = rotation * p->o.bands + band;
            double *sums = w->columns + 2 * map * p->span;
            add_to_columns(p, w->responses + map * p->span, fresh, sums, sums + p->span);
            if (last)
                end_patches(p, sums, side,
                            w->patches + 2 * (rotation * p->start[p->o.bands] + first));
        }
    }
}

/* Cell (row, column) is that patch and those above and to the left of it. */
static void pool_cells(const plan *p, int band, const double *patches, double *features) {
    int side = patch_side(band), across = patches_along(p->o.width, band),
        down = patches_along(p->o.height, band);
    for (int row = 0; row < down; row++)
        for (int column = 0; column < across; column++) {
            int top = MAX(row - 1, 0), left = MAX(column - 1, 0);
            double pooled[2] = {p->o.pool_by_maximum ? -INFINITY : 0, 0};
            for (size_t r = top; r <= (size_t)row; r++)
                for (size_t c = left; c <= (size_t)column; c++)
                    merge(p, pooled, patches[2 * (r * across + c)],
                          patches[2 * (r * across + c) + 1]);
            double area = (MIN((row + 1) * side, p->o.height) - top * side) *
                          (MIN((column + 1) * side, p->o.width) - left * side);
            double excess =
                pooled[1] * area - pooled[0] * pooled[0]; /* rounding alone, on a flat patch */
            *features++ = p->o.pool_by_maximum                ? pooled[0]
                          : excess > 1e-13 * pooled[1] * area ? sqrt(excess) / area
                                                              : 0;
        }
}

static void describe(const void *data, const uint8_t *pixels, void *scratch, double *features) {
    const plan *p = data;
    char *memory = scratch;
    layout at = lay_out(p);
    workspace w = {memory, (double *)(memory + at.columns), (double *)(memory + at.patches),
                   (float *)(memory + at.responses), (float *)(memory + at.padded)};
    pad(p, pixels, w.padded);
    for (int y = 0; y < p->o.height; y++) {
        const float *row = w.padded + (size_t)(y + FL_GABOR_REACH) * p->stride + FL_GABOR_REACH;
        for (int x = 0; x < p->span; x += FL_STRIP)
            fl_gabor_strip(p->bank, row + x, p->stride, w.gabor, w.responses + x, p->span);
        pool_row(p, &w, y);
    }
    for (size_t map = 0; map < p->maps; map++) {
        size_t first = map / p->o.bands * p->start[p->o.bands] + p->start[map % p->o.bands];
        pool_cells(p, (int)(map % p->o.bands), w.patches + 2 * first, features + first);
    }
}

static void name(const void *data, int feature, char text[FL_NAME_SIZE]) {
    const plan *p = data;
    int within = feature % p->start[p->o.bands], band = 0;
    while (within >= p->start[band + 1])
        band++;
    int cell = within - p->start[band], across = patches_along(p->o.width, band);
    g_snprintf(text, FL_NAME_SIZE, "bif_r%d_b%d_x%d_y%d", feature / p->start[p->o.bands] + 1,
               band + 1, cell % across * patch_side(band), cell / across * patch_side(band));
}

fl_status fl_plan_bif(fl_pool *pool, const fl_describing *options, fl_descriptor *out) {
    if (options->bands < 1 || options->bands > FL_MOST_BANDS || options->rotations < 1 ||
        options->rotations > FL_MOST_ROTATIONS)
        return fl_fail(pool->ctx, FL_INVALID, "BIF takes 1 to %d bands and 1 to %d rotations",
                       FL_MOST_BANDS, FL_MOST_ROTATIONS);
    FL_TRY(fl_require_crop_size(pool->ctx, options, 2 * patch_side(options->bands - 1)));
    plan *p = FL_NEW(pool, plan, 1);
    fl_gabor_bank *bank =
        fl_gabor_bank_new(pool, options->bands, options->rotations, options->aspect);
    FL_TRY(fl_check(pool->ctx));
    int span = (options->width + FL_STRIP - 1) / FL_STRIP * FL_STRIP;
    *p = (plan){*options, bank,
                span,     span + 2 * FL_GABOR_REACH,
                {0},      (size_t)options->rotations * options->bands};
    for (int band = 0; band < options->bands; band++)
        p->start[band + 1] = p->start[band] + patches_along(options->width, band) *
                                                  patches_along(options->height, band);
    *out = (fl_descriptor){(size_t)options->rotations * p->start[options->bands],
                           lay_out(p).end,
                           p,
                           describe,
                           name,
                           NULL};
    return FL_OK;
}
