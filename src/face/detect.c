/* The detector sees upright faces of 80 pixels or more, and takes time in proportion to the area.
 * So a picture is searched small first, where its largest face shows, and then larger or tilted
 * only if need be. A margin lets it see a face that fills the frame. */
#include "face/detect.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    MOST_FACES = 256,
    FIELDS = 2 + FL_SHAPE_SIZE,
    FINEST = 1600,
    PORTRAIT = 256,
    PORTRAIT_FACE = 150
};

typedef struct {
    int side; /* that the picture's longer side is brought to */
    double tilt, threshold;
} attempt;

static const attempt FOR_LARGEST[] = {{200, 0, 0.2},   {400, 0, 0},   {200, 0.45, 0},
                                      {200, -0.45, 0}, {800, 0, 0.1}, {FINEST, 0, 0.2},
                                      {280, 0, -0.3}};
static const attempt FOR_EVERY[] = {
    {FINEST, 0, 0.1}, {400, 0, 0}, {200, 0.45, 0}, {200, -0.45, 0}, {280, 0, -0.3}};

/* A face in the picture: its centre, and its width as the length and its tilt as the angle of
 * `extent`. */
typedef struct {
    double complex centre, extent;
} sighting;

typedef struct {
    fl_context *ctx;
    const fl_dlib *dlib;
    fl_image image;
    sighting faces[MOST_FACES];
    int count;
} search;

static fl_status no_memory(fl_context *ctx) {
    return fl_fail(ctx, FL_NO_MEMORY, "out of memory while looking for faces");
}

static int larger_first(const void *left, const void *right) {
    double a = cabs(((const sighting *)left)->extent), b = cabs(((const sighting *)right)->extent);
    return (a < b) - (a > b);
}

static fl_status look(search *s, attempt how) {
    const fl_image *image = &s->image;
    int longer = MAX(image->full_width, image->full_height);
    double scale = (double)longer / MIN(how.side, MAX(2 * longer, 200));
    int margin = 48, width = (int)(image->full_width / scale) + margin,
        height = (int)(image->full_height / scale) + margin;
    fl_placement place = fl_centred_on(((image->full_width - 1) + (image->full_height - 1) * I) / 2,
                                       scale * cexp(how.tilt * I), width, height);
    FL_POOL(pool, s->ctx);
    uint8_t *view = FL_NEW(&pool, uint8_t, (size_t)width * height);
    FL_TRY(fl_check(s->ctx));
    FL_TRY(fl_resample(s->ctx, image, place, width, height, view));
    fl_face_box boxes[MOST_FACES];
    s->count = s->dlib->find(view, width, height, how.threshold, boxes,
                             how.threshold < 0 ? 1 : MOST_FACES);
    if (s->count < 0)
        return no_memory(s->ctx);
    for (int k = 0; k < s->count; k++) {
        double complex centre =
            boxes[k].left + boxes[k].top * I + (boxes[k].side - 1) / 2 * (1 + I);
        s->faces[k] = (sighting){place.scale * centre + place.shift, place.scale * boxes[k].side};
    }
    qsort(s->faces, s->count, sizeof *s->faces, larger_first);
    return FL_OK;
}

/* Marks the face on a portrait cut round it. */
static fl_status mark(const search *s, sighting face, double *shape) {
    uint8_t portrait[PORTRAIT * PORTRAIT];
    fl_placement place =
        fl_centred_on(face.centre, face.extent / PORTRAIT_FACE, PORTRAIT, PORTRAIT);
    fl_face_box box = {(PORTRAIT - PORTRAIT_FACE) / 2.0, (PORTRAIT - PORTRAIT_FACE) / 2.0,
                       PORTRAIT_FACE, 0};
    FL_TRY(fl_resample(s->ctx, &s->image, place, PORTRAIT, PORTRAIT, portrait));
    if (s->dlib->mark(portrait, PORTRAIT, PORTRAIT, &box, shape) < 0)
        return no_memory(s->ctx);
    for (size_t k = 0; k < FL_LANDMARKS; k++)
        fl_set_landmark(shape, k, place.scale * fl_landmark(shape, k) + place.shift);
    return FL_OK;
}

/* The detector's boxes are coarse and upright, so the first landmarks frame the face again, level.
 */
static fl_status mark_twice(const search *s, sighting face, double *shape) {
    FL_TRY(mark(s, face, shape));
    double complex eyes[2];
    fl_eyes(shape, FL_IBUG, eyes);
    double complex between = (eyes[0] + eyes[1]) / 2,
                   mouth = (fl_landmark(shape, 51) + fl_landmark(shape, 57)) / 2;
    double width = 1.2 * cabs(eyes[1] - eyes[0]) + 1.15 * cabs(mouth - between);
    face =
        (sighting){between + 0.42 * (mouth - between), width * cexp(carg(eyes[1] - eyes[0]) * I)};
    return mark(s, face, shape);
}

static fl_status find_faces(fl_pool *pool, search *s, const fl_picture *picture, bool every) {
    const attempt *attempts = every ? FOR_EVERY : FOR_LARGEST;
    size_t count = every ? G_N_ELEMENTS(FOR_EVERY) : G_N_ELEMENTS(FOR_LARGEST);
    for (size_t k = 0; k < count && s->count == 0; k++) {
        int needed = MAX(attempts[k].side, 480);
        if (k == 0 || (s->image.shrink > 1 && MAX(s->image.width, s->image.height) < needed))
            FL_TRY(fl_open_picture(pool, picture, needed, 8, &s->image));
        FL_TRY(look(s, attempts[k]));
    }
    return FL_OK;
}

static fl_status detect_one(fl_context *ctx, const fl_dlib *dlib, const fl_picture *picture,
                            size_t number, bool every, fl_matrix *out) {
    FL_POOL(pool, ctx);
    search s = {.ctx = ctx, .dlib = dlib};
    if (picture->path || picture->pixels)
        FL_TRY(find_faces(&pool, &s, picture, every));
    FL_TRY(fl_matrix_new(ctx, every ? MAX(s.count, 1) : 1, FIELDS, out));
    for (size_t k = 0; k < out->rows; k++) {
        double *row = fl_row(out, k);
        for (size_t field = 0; field < FIELDS; field++)
            row[field] = field == 0 ? (double)number : NAN;
        if (s.count == 0)
            break;
        row[1] = cabs(s.faces[k].extent) / MIN(s.image.full_width, s.image.full_height);
        FL_TRY(mark_twice(&s, s.faces[k], row + 2));
    }
    return FL_OK;
}

fl_status fl_detect(fl_context *ctx, const fl_dlib *dlib, const fl_picture *pictures, size_t count,
                    bool every, fl_matrix *faces) {
    const char *problem = dlib->load();
    if (problem)
        return fl_fail(ctx, FL_SYSTEM, "%s", problem);
    if (count == 0)
        return fl_matrix_new(ctx, 0, FIELDS, faces);
    FL_POOL(pool, ctx);
    fl_matrix *found = FL_NEW(&pool, fl_matrix, count);
    FL_TRY(fl_check(ctx));
#pragma omp parallel for schedule(dynamic) if (count > 1)
    for (size_t i = 0; i < count; i++)
        if (fl_proceed(ctx, i, count))
            detect_one(ctx, dlib, &pictures[i], i + 1, every, &found[i]);
    if (fl_check(ctx) == FL_OK)
        fl_join(ctx, found, NULL, count, true, faces);
    for (size_t i = 0; i < count; i++)
        fl_matrix_clear(&found[i]);
    return fl_check(ctx);
}
