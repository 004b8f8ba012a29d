#include "face/gabor.h"

#include <string.h>

#include "base/simd.h"

enum {
    FILTERS = 2 * FL_MOST_BANDS,
    CHANNELS = 4,
    AT_ONCE = 4, /* filters that share a pass over a channel */
    HALF = FL_STRIP / 2,
    TAPS =
        (FL_GABOR_REACH + 1) * (FL_GABOR_REACH + 2) / 2, /* offsets with a >= b >= 0, by rising a */
};

static const double SIGMA[FILTERS] = {2,   2.8,  3.6,  4.5,  5.4,  6.3,  7.3,  8.2,
                                      9.2, 10.2, 11.3, 12.3, 13.4, 14.6, 15.8, 17};
static const double WAVELENGTH[FILTERS] = {2.5,  3.5,  4.6,  5.6,  6.8,  7.9,  9.1,  10.3,
                                           11.5, 12.7, 14.1, 15.4, 16.8, 18.2, 19.7, 21.2};
static const float HADAMARD[CHANNELS][CHANNELS] = {
    {1, 1, 1, 1}, {1, 1, -1, -1}, {1, -1, 1, -1}, {1, -1, -1, 1}};

/* The filters at one angle from 0 to 45 degrees, and which rotations are its four images. */
typedef struct {
    int rotation[CHANNELS]; /* -1 for an image that is not wanted, or is a repeat */
    bool needed[CHANNELS];  /* at 0 and 45 degrees, two channels vanish */
    float coefficients[CHANNELS][FILTERS / AT_ONCE][TAPS][AT_ONCE];
} family;

struct fl_gabor_bank {
    int bands, passes, family_count;
    family *families;
};

typedef struct {
    float channel[CHANNELS][TAPS][FL_STRIP];
    float part[CHANNELS][FILTERS][FL_STRIP];
} workspace;

size_t fl_gabor_scratch(void) {
    return sizeof(workspace);
}

static int reach_of(int filter) {
    return filter + 2; /* sizes 5, 7, ... 35 */
}

static int taps_within(int reach) {
    return (reach + 1) * (reach + 2) / 2;
}

static double gabor(int filter, double angle, double aspect, int x, int y) {
    double along = x * cos(angle) + y * sin(angle), across = y * cos(angle) - x * sin(angle);
    double spread = 2 * SIGMA[filter] * SIGMA[filter];
    return exp(-(along * along + aspect * aspect * across * across) / spread) *
           cos(2 * G_PI * along / WAVELENGTH[filter]) * aspect / spread;
}

static void fill_filter(family *f, int filter, double angle, double aspect) {
    for (int a = 0, tap = 0; a <= reach_of(filter); a++)
        for (int b = 0; b <= a; b++, tap++) {
            double value[] = {
                gabor(filter, angle, aspect, a, b), gabor(filter, angle, aspect, -a, b),
                gabor(filter, angle, aspect, b, a), gabor(filter, angle, aspect, -b, a)};
            double repeats = a == 0 ? 8 : b == 0 || b == a ? 2 : 1; /* of a pixel among the eight */
            for (int c = 0; c < CHANNELS; c++) {
                double sum = 0;
                for (int k = 0; k < CHANNELS; k++)
                    sum += HADAMARD[c][k] * value[k];
                f->needed[c] |= fabs(sum) > 1e-12;
                f->coefficients[c][filter / AT_ONCE][tap][filter % AT_ONCE] =
                    fabs(sum) > 1e-20 ? (float)(sum / (4 * repeats)) : 0;
            }
        }
}

/* Angles are counted in halves of the step between rotations, so a half turn is 2 x rotations. */
static bool assign_rotations(family *f, int angle, int rotations) {
    int images[] = {angle, (2 * rotations - angle) % (2 * rotations), rotations - angle,
                    rotations + angle};
    bool any = false;
    for (int k = 0; k < CHANNELS; k++) {
        f->rotation[k] = images[k] % 2 == 0 ? images[k] / 2 : -1;
        for (int earlier = 0; earlier < k; earlier++)
            if (images[earlier] == images[k])
                f->rotation[k] = -1;
        any |= f->rotation[k] >= 0;
    }
    return any;
}

fl_gabor_bank *fl_gabor_bank_new(fl_pool *pool, int bands, int rotations, double aspect) {
    fl_gabor_bank *bank = FL_NEW(pool, fl_gabor_bank, 1);
    family *families = FL_NEW(pool, family, rotations / 2 + 1);
    if (!bank || !families)
        return NULL;
    *bank = (fl_gabor_bank){bands, (2 * bands + AT_ONCE - 1) / AT_ONCE, 0, families};
    for (int angle = 0; 2 * angle <= rotations; angle++) {
        family *f = &families[bank->family_count];
        if (!assign_rotations(f, angle, rotations))
            continue;
        for (int filter = 0; filter < 2 * bands; filter++)
            fill_filter(f, filter, G_PI * angle / (2 * rotations), aspect);
        bank->family_count++;
    }
    return bank;
}

static FL_INLINE void fold(const float *centre, ptrdiff_t stride, int reach, workspace *w) {
    for (ptrdiff_t a = 0, tap = 0; a <= reach; a++)
        for (ptrdiff_t b = 0; b <= a; b++, tap++) {
            ptrdiff_t p = b * stride + a, q = b * stride - a, r = a * stride + b,
                      s = a * stride - b;
#pragma omp simd
            for (int x = 0; x < FL_STRIP; x++) {
                const float *at = centre + x;
                float first = at[p] + at[-p], second = at[q] + at[-q], third = at[r] + at[-r],
                      fourth = at[s] + at[-s];
                w->channel[0][tap][x] = (first + second) + (third + fourth);
                w->channel[1][tap][x] = (first + second) - (third + fourth);
                w->channel[2][tap][x] = (first - second) + (third - fourth);
                w->channel[3][tap][x] = (first - second) - (third - fourth);
            }
        }
}

/* The two halves of the strip go side by side, to fill the pipeline. */
static FL_INLINE void filter_channel(const family *f, int c, int pass, workspace *w) {
    int taps = f->needed[c] ? taps_within(reach_of(AT_ONCE * pass + AT_ONCE - 1)) : 0;
    const float(*by)[AT_ONCE] = f->coefficients[c][pass];
    float(*in)[FL_STRIP] = w->channel[c], (*out)[FL_STRIP] = w->part[c] + AT_ONCE * pass;
    if (taps <= 0) {
        memset(out, 0, AT_ONCE * sizeof *out);
        return;
    }
#pragma omp simd
    for (int x = 0; x < HALF; x++) {
        float a0 = 0, a1 = 0, a2 = 0, a3 = 0, b0 = 0, b1 = 0, b2 = 0, b3 = 0;
        for (int tap = 0; tap < taps; tap++) {
            float a = in[tap][x], b = in[tap][x + HALF];
            a0 += by[tap][0] * a, b0 += by[tap][0] * b;
            a1 += by[tap][1] * a, b1 += by[tap][1] * b;
            a2 += by[tap][2] * a, b2 += by[tap][2] * b;
            a3 += by[tap][3] * a, b3 += by[tap][3] * b;
        }
        out[0][x] = a0, out[0][x + HALF] = b0;
        out[1][x] = a1, out[1][x + HALF] = b1;
        out[2][x] = a2, out[2][x + HALF] = b2;
        out[3][x] = a3, out[3][x + HALF] = b3;
    }
}

static FL_INLINE void combine_band(const workspace *w, const float *sign, int band, float *out) {
#pragma omp simd
    for (int x = 0; x < FL_STRIP; x++) {
        float response[2] = {0};
#pragma GCC unroll 8
        for (int k = 0; k < 2 * CHANNELS; k++)
            response[k % 2] += sign[k / 2] * w->part[k / 2][2 * band + k % 2][x];
        out[x] = MAX(response[0], response[1]);
    }
}

FL_VECTORISED void fl_gabor_strip(const fl_gabor_bank *bank, const float *centre, ptrdiff_t stride,
                                  void *scratch, float *out, size_t out_stride) {
    workspace *w = scratch;
    fold(centre, stride, reach_of(AT_ONCE * bank->passes - 1), w);
    for (const family *f = bank->families; f < bank->families + bank->family_count; f++) {
        for (int c = 0; c < CHANNELS; c++)
            for (int pass = 0; pass < bank->passes; pass++)
                filter_channel(f, c, pass, w);
        for (int k = 0; k < CHANNELS; k++)
            for (int band = 0; f->rotation[k] >= 0 && band < bank->bands; band++)
                combine_band(w, HADAMARD[k], band,
                             out + (f->rotation[k] * bank->bands + band) * out_stride);
    }
}
