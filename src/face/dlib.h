/* What facelab asks of dlib. It is a module of its own, loaded at first use, because it is optional
 * and slow to start. No call throws. */
#pragma once

#include <stdint.h>

typedef struct {
    double left, top, side, confidence;
} fl_face_box;

typedef struct {
    /* Reads the landmark model, once. Returns NULL, or what went wrong. */
    const char *(*load)(void);
    /* Finds up to `most` faces at least 80 pixels wide. Returns their count, or -1 without memory.
     */
    int (*find)(const uint8_t *pixels, int width, int height, double threshold, fl_face_box *boxes,
                int most);
    /* Fills 68 pairs of coordinates. Returns 0, or -1 without memory. */
    int (*mark)(const uint8_t *pixels, int width, int height, const fl_face_box *box,
                double *shape);
} fl_dlib;
