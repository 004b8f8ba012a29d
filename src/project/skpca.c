/* Supervised kernel PCA (Barshan et al. 2011, with Wang et al.'s link), reconstructed:
 *
 *     K H L H K v = lambda K v,   v'K v = 1,   scores k(x, X).v
 *
 * H L H K is self-adjoint in the K inner product, so Lanczos needs only products with K and L. For
 * a factor Z that inner product is singular, so the weights Z'v are found instead, as the
 * eigenvectors of Z'H L H Z. The links between classes are 0, so L is held as one block for each.
 */
#include "base/classes.h"
#include "linalg/eigen.h"
#include "linalg/ridge.h"
#include "project/project.h"

typedef struct {
    const fl_gram *gram;
    fl_classes classes; /* the rbf link has one, of every row */
    fl_matrix *members;
    fl_gram *blocks; /* NULL for the indicator link, whose blocks are all ones */
} links;

static void links_clear(links *l) {
    for (size_t c = 0; l->blocks && c < l->classes.count; c++)
        fl_gram_clear(&l->blocks[c]);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(links, links_clear)

static fl_status build_links(fl_pool *pool, const fl_projecting *job, links *l) {
    size_t n = job->x->rows;
    double *class = FL_NEW(pool, double, n);
    FL_TRY(fl_check(pool->ctx));
    for (size_t i = 0; i < n && job->link != FL_LINK_RBF; i++)
        class[i] = fl_row(job->labels, i)[0];
    FL_TRY(fl_find_classes(pool, class, n, false, &l->classes));
    if (job->link == FL_LINK_INDICATOR)
        return FL_OK;
    l->members = FL_NEW(pool, fl_matrix, l->classes.count);
    l->blocks = FL_NEW(pool, fl_gram, l->classes.count);
    FL_TRY(fl_check(pool->ctx));
    fl_gram_options options = {.kernel = {FL_RBF, job->link_gamma, 0, 0},
                               .landmarks = job->gram.landmarks,
                               .single = l->gram->values.single};
    for (size_t c = 0; c < l->classes.count; c++) {
        l->members[c] =
            fl_view_rows(pool, job->link == FL_LINK_RBF ? job->labels : job->x,
                         l->classes.rows + l->classes.start[c], fl_class_size(&l->classes, c));
        FL_TRY(fl_check(pool->ctx));
        FL_TRY(fl_gram_new(pool->ctx, &l->members[c], &options, &l->blocks[c]));
    }
    return FL_OK;
}

/* Multiplies the columns of one class, in place, by its block. */
static fl_status times_block(fl_context *ctx, const links *l, size_t c, const fl_matrix *vectors) {
    FL_POOL(pool, ctx);
    const uint32_t *rows = l->classes.rows + l->classes.start[c];
    size_t size = fl_class_size(&l->classes, c);
    fl_matrix in = fl_scratch(&pool, vectors->rows, size),
              out = fl_scratch(&pool, vectors->rows, size);
    FL_TRY(fl_check(ctx));
    for (size_t v = 0; v < vectors->rows; v++)
        for (size_t k = 0; k < size; k++) {
            fl_row(&in, v)[k] = fl_row(vectors, v)[rows[k]];
            fl_row(&out, v)[0] += fl_row(&in, v)[k];
        }
    if (l->blocks)
        FL_TRY(fl_gram_product(ctx, &l->blocks[c], &in, &out));
    for (size_t v = 0; v < vectors->rows; v++)
        for (size_t k = 0; k < size; k++)
            fl_row(vectors, v)[rows[k]] = fl_row(&out, v)[l->blocks ? k : 0];
    return FL_OK;
}

static fl_status times_centred_link(fl_context *ctx, const void *data, const fl_matrix *in,
                                    const fl_matrix *out) {
    const links *l = data;
    fl_matrix_assign(out, in);
    fl_centre_rows(out);
    for (size_t c = 0; c < l->classes.count; c++)
        FL_TRY(times_block(ctx, l, c, out));
    fl_centre_rows(out);
    return FL_OK;
}

static fl_status times_kernel(fl_context *ctx, const void *data, const fl_matrix *in,
                              const fl_matrix *out) {
    return fl_centred_product(ctx, ((const links *)data)->gram, in, out);
}

static fl_status times_linked_scatter(fl_context *ctx, const void *data, const fl_matrix *in,
                                      const fl_matrix *out) {
    const links *l = data;
    FL_POOL(pool, ctx);
    fl_matrix scores = fl_scratch(&pool, in->rows, l->gram->values.rows),
              linked = fl_scratch(&pool, in->rows, l->gram->values.rows);
    FL_TRY(fl_check(ctx));
    FL_TRY(fl_gram_values(ctx, l->gram, in, &scores));
    FL_TRY(times_centred_link(ctx, l, &scores, &linked));
    return fl_gram_weights(ctx, l->gram, &linked, out);
}

static fl_status dependent_axes(fl_context *ctx, const fl_projecting *job, const fl_gram *gram,
                                fl_matrix *weights, fl_matrix *eigenvalues, bool *trusted) {
    FL_POOL(pool, ctx);
    g_auto(links) l = {.gram = gram};
    g_auto(fl_matrix) duals = {0};
    FL_TRY(build_links(&pool, job, &l));
    size_t dims = job->link == FL_LINK_INDICATOR ? MIN(job->dims, l.classes.count - 1) : job->dims;
    *trusted = true;
    if (gram->factored) {
        fl_eigenproblem smaller = {gram->values.cols, times_linked_scatter, NULL, &l,
                                   fl_gram_precision(gram)};
        return fl_leading_eigen(ctx, &smaller, dims, eigenvalues, weights);
    }
    fl_eigenproblem problem = {job->x->rows, times_centred_link, times_kernel, &l,
                               fl_gram_precision(gram)};
    FL_TRY(fl_leading_eigen(ctx, &problem, dims, eigenvalues, &duals));
    *trusted =
        dims > 0 && duals.rows == dims && eigenvalues->data[dims - 1] > 3e-6 * eigenvalues->data[0];
    fl_centre_rows(&duals);
    FL_TRY(fl_matrix_new(ctx, duals.rows, gram->values.cols, weights));
    return fl_gram_weights(ctx, gram, &duals, weights);
}

/* A kernel on one target has few eigenvalues that single precision could resolve. */
fl_status fl_project_skpca(fl_context *ctx, const fl_projecting *job, fl_projection *out) {
    bool single = fl_spectrum_suits_single(job->x) && job->link != FL_LINK_RBF;
    return fl_project_with(ctx, job, single, dependent_axes, FL_AS_FOUND, out);
}
