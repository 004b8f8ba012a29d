/* Drawn faces. Growing up lengthens the jaw and nose and shrinks the eyes; growing old adds
 * wrinkles and greys the hair. Each person has their own proportions and rate of ageing, and each
 * picture its own pose, light and noise, so that age shows only dimly, as it does in photographs.
 *
 * Face coordinates have the eyes at x = -0.5 and 0.5, and y downwards. */
#include "face/simulate.h"

#include <math.h>

#include "base/random.h"

enum { JAW, CHIN, NOSE, NOSTRILS, MOUTH, LIPS, EYES, BROWS, SKIN, HAIR, FRINGE, AGEING, TRAITS };

typedef struct {
    double trait[TRAITS]; /* standard normal */
    double grown, worn;   /* from 0 at birth to about 1 */
    double manly;         /* from -1 to 1 in adults; near 0 in children */
    double smile, yaw;
    fl_placement pose;
    double complex point[FL_LANDMARKS]; /* on the canvas */
    GRand *random;
    fl_canvas *canvas;
} face;

static double chance(const face *f, double spread) {
    return spread * fl_random_normal(f->random);
}

/* A turn of the head shifts the middle of the face more than its sides. */
static double complex at(const face *f, double x, double y) {
    return f->pose.scale * (x + f->yaw * (1 - x * x) + y * I) + f->pose.shift;
}

static double jaw_width(const face *f) {
    return 1.06 + 0.05 * f->trait[JAW] + 0.04 * f->manly + 0.04 * f->worn;
}

static double nose_length(const face *f) {
    return 0.52 + 0.2 * f->grown + 0.05 * f->worn + 0.04 * f->trait[NOSE];
}

static void place_jaw_and_nose(face *f) {
    double chin = 1.35 + 0.42 * f->grown + 0.07 * f->trait[CHIN] + 0.05 * f->manly,
           nose = nose_length(f);
    for (int k = 0; k <= 16; k++) {
        double angle = G_PI * k / 16, fullness = 0.95 - 0.2 * f->worn - 0.1 * f->manly;
        f->point[k] = at(f, -jaw_width(f) * cos(angle),
                         0.05 + (chin - 0.05) * pow(fabs(sin(angle)), fullness));
    }
    for (int k = 0; k < 4; k++)
        f->point[27 + k] = at(f, 0, (nose - 0.12) * k / 3);
    for (int k = -2; k <= 2; k++)
        f->point[33 + k] =
            at(f, k * (0.1 + 0.02 * f->grown + 0.012 * f->trait[NOSTRILS] + 0.008 * f->manly),
               nose + 0.04 - 0.012 * k * k);
}

static void place_eyes_and_brows(face *f) {
    double wide = 0.24 - 0.03 * f->grown + 0.012 * f->trait[EYES];
    double open =
        0.135 - 0.035 * f->grown - 0.025 * f->worn + 0.01 * f->trait[EYES] + chance(f, 0.012);
    double brow = -0.33 + 0.03 * f->trait[BROWS] + 0.04 * f->manly + chance(f, 0.02);
    for (int side = 0; side < 2; side++) {
        for (int k = 0; k < 6; k++)
            f->point[36 + 6 * side + k] =
                at(f, side - 0.5 - wide * cos(G_PI * k / 3), -open * sin(G_PI * k / 3));
        for (int k = -2; k <= 2; k++)
            f->point[19 + 5 * side + k] =
                at(f, 1.08 * (side - 0.5) + 0.15 * k, brow + (0.022 - 0.008 * f->manly) * k * k);
    }
}

static void place_mouth(face *f) {
    double level = nose_length(f) + 0.3 + 0.08 * f->grown + 0.04 * f->worn;
    double wide = 0.32 + 0.08 * f->grown + 0.03 * f->trait[MOUTH] + 0.08 * f->smile;
    double lips = 0.11 - 0.04 * f->worn + 0.015 * f->trait[LIPS] - 0.012 * f->manly;
    for (int k = 0; k < 20; k++) {
        double angle = k < 12 ? G_PI * k / 6 : G_PI * (k - 12) / 4, across = cos(angle);
        f->point[48 + k] = at(f, -(k < 12 ? wide : 0.85 * wide) * across,
                              level - (k < 12 ? lips : 0.015 + 0.04 * f->smile) * sin(angle) -
                                  0.09 * f->smile * across * across);
    }
}

static void paint_head(const face *f, double skin, double hair) {
    enum { ARC = 17 };
    double complex outline[2 * ARC];
    for (int k = 0; k < 2 * ARC; k++)
        outline[k] = at(f, (jaw_width(f) + 0.2) * cos(G_PI * k / ARC),
                        -0.2 - 0.2 * f->manly + (1.3 - 0.3 * f->manly) * sin(G_PI * k / ARC));
    fl_fill(f->canvas, outline, 2 * ARC, (fl_paint){hair, 1});
    for (int k = 0; k < ARC; k++) {
        outline[k] = f->point[k];
        outline[ARC + k] = at(f, jaw_width(f) * cos(G_PI * k / 16),
                              -(1.0 + 0.1 * f->trait[FRINGE] + 0.1 * f->worn) * sin(G_PI * k / 16));
    }
    fl_fill(f->canvas, outline, 2 * ARC, (fl_paint){skin, 1});
    fl_stroke(f->canvas, f->point + 5, 7, 9,
              (fl_paint){hair, 0.25 * fmax(f->manly, 0) * g_rand_double(f->random)});
}

static void paint_wrinkles(const face *f, double skin) {
    double nose = nose_length(f);
    for (int side = -1; side <= 1; side += 2) {
        double complex fold[] = {at(f, side * 0.28, nose - 0.05), at(f, side * 0.48, nose + 0.2),
                                 at(f, side * 0.56, nose + 0.45)};
        double complex bag[] = {at(f, side * 0.3, 0.16), at(f, side * 0.52, 0.25),
                                at(f, side * 0.75, 0.18)};
        fl_stroke(f->canvas, fold, 3, 1.8, (fl_paint){skin / 3, 0.4 * f->worn + 0.15 * f->smile});
        fl_stroke(f->canvas, bag, 3, 1.5,
                  (fl_paint){skin / 3, 0.35 * f->worn * g_rand_double_range(f->random, 0.4, 1.2)});
    }
    for (int line = 0; line < (int)(24 * f->worn * f->worn); line++) {
        double x = g_rand_double_range(f->random, -0.75, 0.75),
               y = g_rand_double_range(f->random, -0.8, 1.1);
        double complex crease[] = {at(f, x - 0.15, y),
                                   at(f, x + 0.15, y + chance(f, y < 0 ? 0.02 : 0.12))};
        fl_stroke(f->canvas, crease, 2, 1.1, (fl_paint){skin / 3, 0.22});
    }
}

static void paint_features(const face *f, double skin, double hair) {
    for (size_t side = 0; side < 2; side++) {
        const double complex *eye = f->point + 36 + 6 * side;
        double complex pupil = (eye[0] + eye[3]) / 2 + chance(f, 0.6);
        fl_fill(f->canvas, eye, 6, (fl_paint){0.9, 0.8});
        fl_stroke(f->canvas, &pupil, 1, 0.13 * cabs(f->pose.scale), (fl_paint){0.05, 1});
        fl_stroke(f->canvas, eye, 4, 1.3, (fl_paint){0.1, 0.7 - 0.15 * f->manly});
        fl_stroke(f->canvas, f->point + 17 + 5 * side, 5, 1.7 + 0.6 * f->grown + 0.5 * f->manly,
                  (fl_paint){hair, 0.35 + 0.45 * f->grown});
    }
    fl_stroke(f->canvas, f->point + 27, 4, 2.5, (fl_paint){1, 0.12 + 0.1 * f->grown});
    fl_stroke(f->canvas, f->point + 31, 5, 1.8, (fl_paint){skin / 3, 0.6});
    fl_fill(f->canvas, f->point + 48, 12, (fl_paint){skin * (0.68 + 0.08 * f->manly), 1});
    fl_stroke(f->canvas, f->point + 60, 5, 1.3, (fl_paint){0.1, 0.7});
}

/* Light from one side, a camera's contrast, and grain. */
static void photograph(const face *f, uint8_t *pixels) {
    double across = chance(f, 0.004), down = chance(f, 0.002),
           contrast = g_rand_double_range(f->random, 0.7, 1.1);
    double grain = g_rand_double_range(f->random, 0.02, 0.12), level = 0.5 + chance(f, 0.05);
    for (int y = 0; y < FL_CANVAS_HEIGHT; y++)
        for (int x = 0; x < FL_CANVAS_WIDTH; x++) {
            double light =
                1 + across * (x - FL_CANVAS_WIDTH / 2.0) + down * (y - FL_CANVAS_HEIGHT / 2.0);
            double value = level + contrast * (f->canvas->shade[y][x] * light - 0.5) +
                           grain * ((double)g_rand_int(f->random) / UINT32_MAX - 0.5);
            *pixels++ = (uint8_t)(255 * CLAMP(value, 0, 1));
        }
}

static void draw(face *f, double age, bool male, uint8_t *pixels, double *shape) {
    double seeming = age * exp(0.13 * f->trait[AGEING] + chance(f, 0.08));
    f->grown = 1 - exp(-seeming / 8);
    f->worn = CLAMP((seeming - 15) / 55, 0, 1.2);
    f->manly = (male ? 1 : -1) * (0.15 + 0.85 * f->grown * f->grown);
    f->smile = g_rand_double(f->random);
    f->yaw = chance(f, 0.06);
    f->pose.scale = g_rand_double_range(f->random, 29, 34);
    f->pose.scale *= cexp(chance(f, 0.08) * I);
    f->pose.shift = FL_CANVAS_WIDTH / 2.0 + chance(f, 2);
    f->pose.shift += (45 + chance(f, 2)) * I;
    place_jaw_and_nose(f);
    place_eyes_and_brows(f);
    place_mouth(f);

    double skin = 0.62 + 0.1 * tanh(f->trait[SKIN]),
           hair = 0.2 + 0.1 * tanh(f->trait[HAIR]) + 0.35 * f->worn * f->worn;
    double complex frame[] = {-1 - I, FL_CANVAS_WIDTH - I, FL_CANVAS_WIDTH + FL_CANVAS_HEIGHT * I,
                              -1 + FL_CANVAS_HEIGHT * I};
    fl_fill(f->canvas, frame, 4, (fl_paint){g_rand_double_range(f->random, 0.2, 0.9), 1});
    paint_head(f, skin, hair);
    paint_wrinkles(f, skin);
    paint_features(f, skin, hair);
    photograph(f, pixels);
    for (size_t k = 0; k < FL_SHAPE_SIZE; k++) /* as marked by an unsteady hand */
        shape[k] = (k % 2 ? cimag(f->point[k / 2]) : creal(f->point[k / 2])) + chance(f, 0.6);
}

static void draw_person(face *f, size_t subject, size_t each, uint8_t *pixels,
                        const fl_matrix *shapes, const fl_matrix *facts) {
    for (int k = 0; k < TRAITS; k++)
        f->trait[k] = chance(f, 1);
    double oldest = g_rand_double_range(f->random, 18, 70),
           youngest = oldest * g_rand_double_range(f->random, 0, 0.25);
    for (size_t k = 0, i = subject * each; k < each; k++, i++) {
        double *fact = fl_row(facts, i);
        fact[0] = (double)subject + 1;
        fact[1] =
            floor(youngest + (oldest - youngest) *
                                 pow(((double)k + g_rand_double(f->random)) / (double)each, 1.3));
        fact[2] = (double)(subject % 2) + 1;
        draw(f, fact[1] + 0.5, fact[2] == 2, pixels + i * FL_CANVAS_WIDTH * FL_CANVAS_HEIGHT,
             fl_row(shapes, i));
    }
}

fl_status fl_simulate_faces(fl_context *ctx, size_t subjects, size_t each, uint8_t *pixels,
                            fl_matrix *shapes, fl_matrix *facts) {
    FL_TRY(fl_matrix_new(ctx, subjects * each, FL_SHAPE_SIZE, shapes));
    FL_TRY(fl_matrix_new(ctx, subjects * each, 3, facts));
#pragma omp parallel for schedule(dynamic)
    for (size_t subject = 0; subject < subjects; subject++) {
        fl_canvas canvas = {0};
        g_autoptr(GRand) random = fl_random_stream(ctx, (uint32_t)subject);
        face f = {.random = random, .canvas = &canvas};
        if (fl_proceed(ctx, subject, subjects))
            draw_person(&f, subject, each, pixels, shapes, facts);
    }
    return fl_check(ctx);
}
