#include "face/canvas.h"

#include <math.h>

static void blend(float *pixel, fl_paint paint, double cover) {
    *pixel += (float)(CLAMP(cover, 0, 1) * paint.opacity * (paint.shade - *pixel));
}

/* The squared distance from (x, y) to the segment from a to b. */
static double distance_to(double complex a, double complex b, double x, double y) {
    double dx = creal(b - a), dy = cimag(b - a), px = x - creal(a), py = y - cimag(a);
    double along = (px * dx + py * dy) / (dx * dx + dy * dy + 1e-9);
    along = CLAMP(along, 0, 1);
    return (px - along * dx) * (px - along * dx) + (py - along * dy) * (py - along * dy);
}

void fl_stroke(fl_canvas *canvas, const double complex *points, int count, double radius,
               fl_paint paint) {
    double left = INFINITY, top = INFINITY, right = -INFINITY, bottom = -INFINITY;
    for (int k = 0; k < count; k++) {
        left = fmin(left, creal(points[k]) - radius);
        right = fmax(right, creal(points[k]) + radius);
        top = fmin(top, cimag(points[k]) - radius);
        bottom = fmax(bottom, cimag(points[k]) + radius);
    }
    for (int y = (int)fmax(top, 0); y <= MIN(bottom, FL_CANVAS_HEIGHT - 1); y++)
        for (int x = (int)fmax(left, 0); x <= MIN(right, FL_CANVAS_WIDTH - 1); x++) {
            double nearest = INFINITY;
            for (int k = count > 1; k < count; k++) {
                double square = distance_to(points[MAX(k - 1, 0)], points[k], x, y);
                nearest = MIN(nearest, square);
            }
            blend(&canvas->shade[y][x], paint, 1 - nearest / (radius * radius));
        }
}

void fl_fill(fl_canvas *canvas, const double complex *points, int count, fl_paint paint) {
    for (int y = 0; y < FL_CANVAS_HEIGHT; y++) {
        double left = INFINITY, right = -INFINITY;
        for (int k = 0; k < count; k++) {
            double complex a = points[k], b = points[(k + 1) % count];
            if ((cimag(a) <= y) == (cimag(b) <= y))
                continue;
            double x = creal(a) + creal(b - a) * (y - cimag(a)) / cimag(b - a);
            left = fmin(left, x);
            right = fmax(right, x);
        }
        for (int x = (int)CLAMP(left, 0, FL_CANVAS_WIDTH); x <= MIN(right + 1, FL_CANVAS_WIDTH - 1);
             x++)
            blend(&canvas->shade[y][x], paint, MIN(x - left, right - x) + 0.5);
    }
}
