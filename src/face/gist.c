/* GIST (Oliva and Torralba 2001). The log of the image, mirrored out to a square, is whitened and
 * divided by its local contrast, with G a Gaussian low-pass filter at 4 cycles an image:
 *
 *     u = log(1 + pixel),   v = u - G u,   w = v / (0.2 + sqrt(G v^2))
 *
 * The features are the mean magnitudes, on a grid, of w's responses to one-sided Gabor filters:
 *
 *     exp(-3.5 (f / f_s - 1)^2 - 2 pi (orientations / 8)^2 (angle + angle_o)^2)
 *
 * at the frequencies f_s = 0.3 / 1.85^s. */
#include <complex.h>

#include <fftw3.h>
#include <string.h>

#include "base/simd.h"
#include "face/describe.h"

enum { MARGIN = 12, MOST_SCALES = 8 };

typedef struct {
    fl_describing o;
    int side;
    size_t area;
    float *low_pass,
        *filters; /* each over the area, divided by it as the inverse transform needs */
    fftwf_plan forward, backward;
} plan;

typedef struct {
    float complex *image, *spectrum, *product, *response;
    float *columns;
} workspace;

static double frequency(const plan *p, size_t index) {
    return (double)index - (2 * index < (size_t)p->side ? 0 : p->side);
}

/* A filter is the product of a ring and a wedge. The floor keeps that clear of subnormal numbers.
 */
static void fill_filters(const plan *p, size_t k) {
    double complex f = frequency(p, k % p->side) + frequency(p, k / p->side) * I;
    double cycles = cabs(f), direction = carg(f), peak = 0.3 * p->side, ring[MOST_SCALES];
    double narrowness = 2 * G_PI * p->o.orientations * p->o.orientations / 64;
    p->low_pass[k] = (float)(exp(-fmin(cycles * cycles * G_LN2 / 16, 40)) / (double)p->area);
    for (int scale = 0; scale < p->o.scales; scale++) {
        ring[scale] = exp(-fmin(3.5 * (cycles / peak - 1) * (cycles / peak - 1), 40));
        peak /= 1.85;
    }
    for (int turn = 0; turn < p->o.orientations; turn++) {
        double angle = direction + G_PI * turn / p->o.orientations;
        angle -= angle > G_PI ? 2 * G_PI : 0;
        double wedge = exp(-fmin(narrowness * angle * angle, 40));
        for (size_t scale = 0; scale < (size_t)p->o.scales; scale++)
            p->filters[(scale * p->o.orientations + turn) * p->area + k] =
                (float)(MAX(ring[scale] * wedge, 4e-18) / (double)p->area);
    }
}

/* The edge pixel is repeated. */
static int mirror(int at, int length) {
    while (at < 0 || at >= length)
        at = at < 0 ? -at - 1 : 2 * length - 1 - at;
    return at;
}

FL_VECTORISED static void apply_filter(const plan *p, const workspace *w, const float *filter) {
    const float *spectrum = (const float *)w->spectrum;
    float *product = (float *)w->product;
#pragma omp simd
    for (size_t k = 0; k < p->area; k++) {
        product[2 * k] = spectrum[2 * k] * filter[k];
        product[2 * k + 1] = spectrum[2 * k + 1] * filter[k];
    }
    fftwf_execute_dft(p->backward, w->product, w->response);
}

static void prefilter(const plan *p, const workspace *w, const uint8_t *pixels) {
    int left = (p->side - p->o.width) / 2, top = (p->side - p->o.height) / 2;
    for (int y = 0, k = 0; y < p->side; y++)
        for (int x = 0; x < p->side; x++)
            w->image[k++] = logf(1.0F + (float)pixels[mirror(y - top, p->o.height) * p->o.width +
                                                      mirror(x - left, p->o.width)]);
    fftwf_execute_dft(p->forward, w->image, w->spectrum);
    apply_filter(p, w, p->low_pass);
    for (size_t k = 0; k < p->area; k++) {
        w->image[k] = crealf(w->image[k]) - crealf(w->response[k]);
        w->product[k] = crealf(w->image[k]) * crealf(w->image[k]);
    }
    fftwf_execute_dft(p->forward, w->product, w->spectrum);
    apply_filter(p, w, p->low_pass);
    for (size_t k = 0; k < p->area; k++)
        w->image[k] = crealf(w->image[k]) / (0.2F + sqrtf(fabsf(crealf(w->response[k]))));
    fftwf_execute_dft(p->forward, w->image, w->spectrum);
}

FL_VECTORISED static void pool_grid(const plan *p, const workspace *w, double *features) {
    int width = p->o.width, height = p->o.height, grid = p->o.grid;
    const float complex *corner =
        w->response + (size_t)(p->side - height) / 2 * p->side + (p->side - width) / 2;
    for (int row = 0; row < grid; row++) {
        int top = row * height / grid, bottom = (row + 1) * height / grid;
        memset(w->columns, 0, width * sizeof *w->columns);
        for (size_t y = top; y < (size_t)bottom; y++) {
            const float *parts = (const float *)(corner + y * p->side);
#pragma omp simd
            for (size_t x = 0; x < (size_t)width; x++)
                w->columns[x] +=
                    sqrtf(parts[2 * x] * parts[2 * x] + parts[2 * x + 1] * parts[2 * x + 1]);
        }
        for (int column = 0; column < grid; column++) {
            int left = column * width / grid, right = (column + 1) * width / grid;
            double sum = 0;
            for (int x = left; x < right; x++)
                sum += w->columns[x];
            *features++ = sum / ((right - left) * (bottom - top));
        }
    }
}

static void describe(const void *data, const uint8_t *pixels, void *scratch, double *features) {
    const plan *p = data;
    float complex *arrays = scratch;
    workspace w = {arrays, arrays + p->area, arrays + 2 * p->area, arrays + 3 * p->area,
                   (float *)(arrays + 4 * p->area)};
    prefilter(p, &w, pixels);
    for (size_t filter = 0; filter < (size_t)p->o.scales * p->o.orientations; filter++) {
        apply_filter(p, &w, p->filters + filter * p->area);
        pool_grid(p, &w, features + filter * p->o.grid * p->o.grid);
    }
}

static void name(const void *data, int feature, char text[FL_NAME_SIZE]) {
    const fl_describing *o = &((const plan *)data)->o;
    int filter = feature / (o->grid * o->grid), row = feature / o->grid % o->grid,
        column = feature % o->grid;
    g_snprintf(text, FL_NAME_SIZE, "gist_s%d_o%d_x%d_y%d", filter / o->orientations + 1,
               filter % o->orientations + 1, (2 * column + 1) * o->width / (2 * o->grid),
               (2 * row + 1) * o->height / (2 * o->grid));
}

static void finish(void *data) {
    const plan *p = data;
    fftwf_destroy_plan(p->forward);
    fftwf_destroy_plan(p->backward);
}

fl_status fl_plan_gist(fl_pool *pool, const fl_describing *options, fl_descriptor *out) {
    if (options->scales > MOST_SCALES)
        return fl_fail(pool->ctx, FL_INVALID, "GIST takes up to %d scales", MOST_SCALES);
    FL_TRY(fl_require_crop_size(pool->ctx, options, options->grid));
    int side = (MAX(options->width, options->height) + 2 * MARGIN + 15) / 16 * 16;
    size_t area = (size_t)side * side, filters = (size_t)options->scales * options->orientations;
    plan *p = FL_NEW(pool, plan, 1);
    float *transfer = FL_NEW(pool, float, (filters + 1) * area);
    float complex *example = FL_NEW(pool, float complex, 2 * area);
    FL_TRY(fl_check(pool->ctx));
    *p = (plan){
        *options,
        side,
        area,
        transfer,
        transfer + area, /* estimated plans are the same on every run */
        fftwf_plan_dft_2d(side, side, example, example + area, FFTW_FORWARD, FFTW_ESTIMATE),
        fftwf_plan_dft_2d(side, side, example, example + area, FFTW_BACKWARD, FFTW_ESTIMATE)};
#pragma omp parallel for
    for (size_t k = 0; k < area; k++)
        fill_filters(p, k);
    *out = (fl_descriptor){filters * options->grid * options->grid,
                           sizeof(float) * (8 * area + side),
                           p,
                           describe,
                           name,
                           finish};
    return FL_OK;
}
