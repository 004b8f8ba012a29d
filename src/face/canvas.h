/* Soft-edged painting, for the simulated faces. */
#pragma once

#include "face/image.h"

enum { FL_CANVAS_WIDTH = 96, FL_CANVAS_HEIGHT = 116 };

typedef struct {
    float shade[FL_CANVAS_HEIGHT][FL_CANVAS_WIDTH]; /* from 0 to 1 */
} fl_canvas;

typedef struct {
    double shade, opacity;
} fl_paint;

/* A line through the points that fades out at `radius` from them. */
void fl_stroke(fl_canvas *canvas, const double complex *points, int count, double radius,
               fl_paint paint);

/* A polygon that each row of pixels crosses once. */
void fl_fill(fl_canvas *canvas, const double complex *points, int count, fl_paint paint);
