#include "io/pts.h"

#include <math.h>
#include <string.h>

#include "io/cell.h"

fl_status fl_parse_pts(fl_context *ctx, const fl_text *text, double *shape) {
    const char *at = memchr(text->start, '{', (size_t)(text->end - text->start));
    const char *end = at ? memchr(at, '}', (size_t)(text->end - at)) : NULL;
    if (!end)
        return fl_fail(ctx, FL_INVALID, "%s is cut short, or has no points between { and }",
                       text->path);
    size_t count = 0;
    for (const char *start = ++at; start < end; start = ++at) {
        double value = 0;
        while (at < end && !g_ascii_isspace(*at))
            at++;
        if (at == start)
            continue;
        if (fl_read_cell(start, (size_t)(at - start), '.', &value) != FL_NUMBER ||
            fabs(value) > 1e6)
            return fl_fail(ctx, FL_INVALID, "%s: point %zu has '%.*s' for a coordinate", text->path,
                           count / 2 + 1, (int)MIN(at - start, 40), start);
        if (count < FL_SHAPE_SIZE)
            shape[count] = value;
        count++;
    }
    if (count != FL_SHAPE_SIZE)
        return fl_fail(ctx, FL_INVALID, "%s has %g points, not %d", text->path, (double)count / 2,
                       FL_LANDMARKS);
    return FL_OK;
}

static fl_status read_shape(fl_context *ctx, const char *path, double *shape) {
    g_autoptr(GError) error = NULL;
    g_autofree char *bytes = NULL;
    size_t size = 0;
    if (!g_file_get_contents(path, &bytes, &size, &error))
        return fl_fail(ctx, FL_SYSTEM, "%s", error->message);
    fl_text text = fl_text_over(path, bytes, size);
    return fl_parse_pts(ctx, &text, shape);
}

static fl_status find_layout(fl_context *ctx, const char *const *paths, const fl_matrix *shapes,
                             fl_layout *layout) {
    const char *first = NULL;
    for (size_t i = 0; i < shapes->rows; i++) {
        if (!paths[i])
            continue;
        fl_layout own = fl_layout_of(fl_row(shapes, i));
        if (own == FL_UNKNOWN_LAYOUT)
            return fl_fail(ctx, FL_INVALID,
                           "%s: its points are in neither FG-NET's nor iBUG's order", paths[i]);
        if (first && own != *layout)
            return fl_fail(ctx, FL_INVALID, "%s and %s mix FG-NET's and iBUG's landmarks", first,
                           paths[i]);
        first = first ? first : paths[i];
        *layout = own;
    }
    return FL_OK;
}

fl_status fl_read_shapes(fl_context *ctx, const char *const *paths, size_t count, fl_matrix *shapes,
                         fl_layout *layout) {
    FL_TRY(fl_matrix_new(ctx, count, FL_SHAPE_SIZE, shapes));
#pragma omp parallel for schedule(dynamic, 16) if (count > 16)
    for (size_t i = 0; i < count; i++) {
        for (size_t k = 0; k < FL_SHAPE_SIZE; k++)
            fl_row(shapes, i)[k] = NAN;
        if (paths[i] && fl_proceed(ctx, i, count))
            read_shape(ctx, paths[i], fl_row(shapes, i));
    }
    FL_TRY(fl_check(ctx));
    return find_layout(ctx, paths, shapes, layout);
}
