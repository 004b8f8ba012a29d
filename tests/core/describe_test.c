/* BIF and GIST against their definitions, computed the slow way. */
#include "face/describe.h"
#include "support.h"

enum { WIDTH = 23, HEIGHT = 21 };

static uint8_t pixels[HEIGHT][WIDTH];

static void describe(fl_planner *planner, fl_describing options, fl_matrix *features) {
    SCENE;
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    g_autoptr(GString) names = g_string_new("");
    for (int k = 0; k < WIDTH * HEIGHT; k++)
        pixels[k / WIDTH][k % WIDTH] =
            (uint8_t)(5 * (k % WIDTH) + g_rand_int_range(random, 0, 120));
    options.width = WIDTH;
    options.height = HEIGHT;
    assert_ok(fl_describe(ctx, planner, &options,
                          &(fl_picture){NULL, pixels[0], WIDTH, HEIGHT, false}, 1, features,
                          names));
}

static double gabor_response(int filter, double angle, double aspect, int x, int y) {
    const double sigma[] = {2, 2.8, 3.6, 4.5, 5.4, 6.3},
                 wavelength[] = {2.5, 3.5, 4.6, 5.6, 6.8, 7.9};
    double sum = 0, spread = 2 * sigma[filter] * sigma[filter];
    for (int dy = -filter - 2; dy <= filter + 2; dy++)
        for (int dx = -filter - 2; dx <= filter + 2; dx++) {
            double u = dx * cos(angle) + dy * sin(angle), v = -dx * sin(angle) + dy * cos(angle);
            int row = HEIGHT - 1 - ABS(HEIGHT - 1 - ABS(y + dy)),
                column = WIDTH - 1 - ABS(WIDTH - 1 - ABS(x + dx));
            sum += pixels[row][column] / 255.0 * exp(-(u * u + aspect * aspect * v * v) / spread) *
                   cos(2 * G_PI * u / wavelength[filter]);
        }
    return sum * aspect / spread;
}

static double pooled_cell(const fl_describing *o, int rotation, int band, int left, int top) {
    double sum = 0, squares = 0, count = 0, most = -INFINITY,
           angle = G_PI * rotation / o->rotations;
    for (int y = MAX(top - band - 3, 0); y < MIN(top + band + 3, HEIGHT); y++)
        for (int x = MAX(left - band - 3, 0); x < MIN(left + band + 3, WIDTH); x++) {
            double response = fmax(gabor_response(2 * band, angle, o->aspect, x, y),
                                   gabor_response(2 * band + 1, angle, o->aspect, x, y));
            sum += response;
            squares += response * response;
            most = fmax(most, response);
            count++;
        }
    return o->pool_by_maximum ? most : sqrt(squares / count - pow(sum / count, 2));
}

static void bif_matches_direct_convolution_for_any_rotations(void **state G_GNUC_UNUSED) {
    const int rotations[] = {1, 2, 3, 6, 8};
    for (size_t k = 0; k < G_N_ELEMENTS(rotations); k++) {
        fl_describing o = {.bands = k == 1 ? 3 : 1,
                           .rotations = rotations[k],
                           .aspect = 0.3 + 0.1 * (double)k,
                           .pool_by_maximum = k % 2};
        g_auto(fl_matrix) features = {0};
        describe(fl_plan_bif, o, &features);
        size_t next = 0;
        for (int map = 0; map < o.rotations * o.bands; map++)
            for (int y = 0, half = map % o.bands + 3; y < HEIGHT; y += half)
                for (int x = 0; x < WIDTH; x += half)
                    assert_near(features.data[next++],
                                pooled_cell(&o, map / o.bands, map % o.bands, x, y), 1e-6);
        assert_int_equal(next, features.cols);
    }
}

enum { SIDE = 48, LEFT = (SIDE - WIDTH) / 2, TOP = (SIDE - HEIGHT) / 2 };
typedef double complex plane[SIDE][SIDE];

/* A discrete Fourier transform of the rows and then the columns, as sums. */
static void transform(plane values, int sign) {
    for (int pass = 0; pass < 2; pass++) {
        plane turned = {0};
        for (int k = 0; k < SIDE; k++)
            for (int j = 0; j < SIDE; j++) {
                double complex wave = cexp(sign * 2 * G_PI * I * j * k / SIDE) / sqrt(SIDE);
                for (int i = 0; i < SIDE; i++)
                    turned[k][i] += values[i][j] * wave;
            }
        for (int k = 0; k < SIDE * SIDE; k++)
            values[k / SIDE][k % SIDE] = turned[k / SIDE][k % SIDE];
    }
}

/* With the low-pass filter if `scale` is negative. */
static void filter(plane in, int scale, int orientation, plane out) {
    for (int k = 0; k < SIDE * SIDE; k++)
        out[k / SIDE][k % SIDE] = in[k / SIDE][k % SIDE];
    transform(out, -1);
    for (int y = 0; y < SIDE; y++)
        for (int x = 0; x < SIDE; x++) {
            double fx = (x + SIDE / 2) % SIDE - SIDE / 2.0, fy = (y + SIDE / 2) % SIDE - SIDE / 2.0,
                   f = hypot(fx, fy);
            double angle = carg(cexp(I * (atan2(fy, fx) + G_PI * orientation / 4)));
            out[y][x] *= scale < 0 ? exp(-f * f / pow(4 / sqrt(log(2)), 2))
                                   : exp(-3.5 * pow(f / SIDE / (0.3 / pow(1.85, scale)) - 1, 2) -
                                         2 * G_PI * angle * angle / 4);
        }
    transform(out, 1);
}

static int mirrored(int at, int length) {
    return at < 0 ? -at - 1 : at >= length ? 2 * length - 1 - at : at;
}

static void gist_matches_its_definition(void **state G_GNUC_UNUSED) {
    g_auto(fl_matrix) features = {0};
    describe(fl_plan_gist, (fl_describing){.scales = 2, .orientations = 4, .grid = 2}, &features);
    static plane image, smooth, squares;
    for (int k = 0; k < SIDE * SIDE; k++)
        image[k / SIDE][k % SIDE] =
            log1p(pixels[mirrored(k / SIDE - TOP, HEIGHT)][mirrored(k % SIDE - LEFT, WIDTH)]);
    filter(image, -1, 0, smooth);
    for (int k = 0; k < SIDE * SIDE; k++)
        squares[k / SIDE][k % SIDE] =
            pow(creal(image[k / SIDE][k % SIDE] -= creal(smooth[k / SIDE][k % SIDE])), 2);
    filter(squares, -1, 0, smooth);
    for (int k = 0; k < SIDE * SIDE; k++)
        image[k / SIDE][k % SIDE] /= 0.2 + sqrt(cabs(smooth[k / SIDE][k % SIDE]));
    for (int which = 0; which < 8; which++) {
        double sum[4] = {0}, count[4] = {0};
        filter(image, which / 4, which % 4, smooth);
        for (int y = 0; y < HEIGHT; y++)
            for (int x = 0; x < WIDTH; x++) {
                sum[2 * (y >= HEIGHT / 2) + (x >= WIDTH / 2)] += cabs(smooth[TOP + y][LEFT + x]);
                count[2 * (y >= HEIGHT / 2) + (x >= WIDTH / 2)]++;
            }
        for (int cell = 0; cell < 4; cell++)
            assert_near(features.data[4 * which + cell], sum[cell] / count[cell], 1e-5);
    }
}

/* Of the stretch from `low`, kept inside the image, the part that covers a pixel. */
static double share_of(int pixel, double low, double side, int length) {
    double from = CLAMP(low, 0, length - 1), to = CLAMP(low + side, 1, length);
    return fmax(fmin(to, pixel + 1) - fmax(from, pixel), 0) / (to - from);
}

static void resampling_is_the_mean_of_each_box(void **state G_GNUC_UNUSED) {
    enum { WIDE = 83, HIGH = 61, ACROSS = 70, DOWN = 3 };
    uint8_t pixels[HIGH * WIDE], crop[DOWN * ACROSS];
    for (int k = 0; k < HIGH * WIDE; k++)
        pixels[k] = (uint8_t)(k * k % 251);
    const double complex scales[] = {0.4, 1, 0.9 + 0.7 * I, 3.3, 8, -17.2 + 2 * I};
    for (size_t s = 0; s < G_N_ELEMENTS(scales); s++) {
        SCENE;
        fl_placement place = fl_centred_on(40.2 + 31 * I, scales[s], ACROSS, DOWN);
        assert_ok(fl_resample(ctx, &(fl_image){pixels, WIDE, HIGH, 1, WIDE, HIGH}, place, ACROSS,
                              DOWN, crop));
        for (int k = 0; k < DOWN * ACROSS; k++) {
            int row = k / ACROSS;
            double side = fmax(cabs(scales[s]), 1), mean = 0;
            double complex corner =
                place.scale * (k % ACROSS + row * I) + place.shift + (1 - side) / 2 * (1 + I);
            for (int p = 0; p < HIGH * WIDE; p++)
                mean += pixels[p] * share_of(p % WIDE, creal(corner), side, WIDE) *
                        share_of(p / WIDE, cimag(corner), side, HIGH);
            assert_near(crop[k], mean, 0.501);
        }
    }
}

SUITE(DESCRIPTORS, cmocka_unit_test(resampling_is_the_mean_of_each_box),
      cmocka_unit_test(bif_matches_direct_convolution_for_any_rotations),
      cmocka_unit_test(gist_matches_its_definition));
