/* Block Lanczos with full reorthogonalisation. The basis V grows a block at a time by
 *
 *     next block = the part of A B V_last that V does not span, made B-orthonormal,
 *
 * and the eigenpairs of the small matrix T = (B V) A (B V)' approach the leading ones. A block
 * makes every product a matrix product, and finds repeated eigenvalues. */
#include "linalg/eigen.h"

#include <math.h>
#include <string.h>

#include "base/random.h"
#include "linalg/factor.h"

enum { BLOCK = 16 };
static const double TOLERANCE = 2e-6; /* of a residual, relative to its eigenvalue */

typedef struct {
    fl_context *ctx;
    const fl_eigenproblem *problem;
    GRand *random;
    fl_matrix basis, weighted, small; /* V, B V and T, with room to grow */
    fl_matrix next, next_weighted;    /* the block being made, and B times it */
    size_t size;                      /* rows of V in use */
    double greatest;                  /* the largest Rayleigh quotient seen */
    fl_pool pool;
} lanczos;

static void lanczos_clear(lanczos *l) {
    fl_pool_clear(&l->pool);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(lanczos, lanczos_clear)

static fl_block top_rows(const fl_matrix *matrix, size_t rows) {
    return fl_block_rows(fl_block_of(matrix), 0, rows);
}

static fl_status make_room(lanczos *l, size_t rows) {
    size_t n = l->problem->order;
    g_auto(lanczos) was = *l; /* takes over the old arrays */
    l->pool.last = NULL;
    l->basis = fl_scratch(&l->pool, rows, n);
    l->weighted = l->problem->metric ? fl_scratch(&l->pool, rows, n) : l->basis;
    l->small = fl_scratch(&l->pool, rows, rows);
    FL_TRY(fl_check(l->ctx));
    was.basis.rows = was.weighted.rows = was.small.rows = was.small.cols = l->size;
    fl_matrix_assign(&l->basis, &was.basis);
    fl_matrix_assign(&l->weighted, &was.weighted);
    fl_matrix_assign(&l->small, &was.small);
    return FL_OK;
}

/* Takes the basis's span out of `rows`, and out of B times them if given. Leaves how much in
 * `shares`. */
static fl_status project_out(lanczos *l, const fl_matrix *rows, const fl_matrix *weighted,
                             fl_block shares) {
    FL_TRY(fl_multiply(l->ctx, 1, fl_block_of(rows), fl_turned(top_rows(&l->weighted, l->size)), 0,
                       shares));
    FL_TRY(fl_multiply(l->ctx, -1, shares, top_rows(&l->basis, l->size), 1, fl_block_of(rows)));
    if (!weighted || !l->problem->metric)
        return FL_OK;
    return fl_multiply(l->ctx, -1, shares, top_rows(&l->weighted, l->size), 1,
                       fl_block_of(weighted));
}

static fl_status mix_rows(fl_context *ctx, const fl_matrix *mixture, fl_matrix *rows) {
    g_auto(fl_matrix) before = {0};
    FL_TRY(fl_matrix_copy(ctx, rows, &before));
    rows->rows = mixture->rows;
    return fl_product(ctx, mixture, fl_block_of(&before), rows);
}

/* Makes the next block B-orthonormal, dropping directions shorter than `floor`. Leaves its former
 * inner products in `inner`. */
static fl_status normalise(lanczos *l, double floor, const fl_matrix *inner) {
    size_t count = l->next.rows, kept = 0;
    double squares[BLOCK], directions[BLOCK * BLOCK];
    fl_matrix products = fl_column_range(inner, 0, count),
              mixture = fl_matrix_over(directions, count, count);
    products.rows = count;
    FL_TRY(fl_product(l->ctx, &l->next, fl_turned(fl_block_of(&l->next_weighted)), &products));
    FL_TRY(fl_dense_eigen(l->ctx, &products, squares, &mixture));
    double least = fmax(floor * floor, count ? 1e-13 * squares[0] : 0);
    for (; kept < MIN(count, l->problem->order - l->size) && squares[kept] > least; kept++)
        fl_block_put(fl_block_of(&mixture), kept, fl_row(&mixture, kept), NULL,
                     1 / sqrt(squares[kept]));
    mixture.rows = kept;
    FL_TRY(mix_rows(l->ctx, &mixture, &l->next));
    if (l->problem->metric)
        return mix_rows(l->ctx, &mixture, &l->next_weighted);
    l->next_weighted = l->next;
    return FL_OK;
}

static fl_status weigh_next(lanczos *l) {
    l->next_weighted.rows = l->next.rows;
    return l->problem->metric
               ? l->problem->metric(l->ctx, l->problem->data, &l->next, &l->next_weighted)
               : FL_OK;
}

/* Once is not enough when most of a vector cancels. `remainder` gets the first inner products. */
static fl_status orthonormalise(lanczos *l, fl_block shares, double floor,
                                const fl_matrix *remainder) {
    FL_POOL(pool, l->ctx);
    fl_matrix inner = fl_scratch(&pool, BLOCK, BLOCK);
    fl_block again = fl_block_new(&pool, BLOCK, l->size, false);
    FL_TRY(fl_check(l->ctx));
    FL_TRY(project_out(l, &l->next, NULL, shares));
    for (size_t i = 0; i < shares.rows; i++)
        for (size_t j = 0; j < shares.cols; j++)
            l->greatest = fmax(l->greatest, remainder ? fl_block_at(shares, i, j) : 0);
    FL_TRY(weigh_next(l));
    FL_TRY(normalise(l, fmax(floor, remainder ? l->problem->precision * l->greatest : 0),
                     remainder ? remainder : &inner));
    FL_TRY(project_out(l, &l->next, &l->next_weighted, fl_block_rows(again, 0, l->next.rows)));
    return normalise(l, 0.3, &inner);
}

/* Starts, or starts again where the basis spans an invariant subspace, from A times random rows.
 * An empty block means that nothing of A's range is left. */
static fl_status start_block(lanczos *l) {
    FL_POOL(pool, l->ctx);
    size_t n = l->problem->order;
    fl_matrix noise = fl_scratch(&pool, BLOCK, n);
    fl_block shares = fl_block_new(&pool, BLOCK, l->size, false);
    FL_TRY(fl_check(l->ctx));
    for (size_t i = 0; i < BLOCK * n; i++)
        noise.data[i] = g_rand_double_range(l->random, -1, 1);
    l->next.rows = BLOCK;
    FL_TRY(l->problem->apply(l->ctx, l->problem->data, &noise, &l->next));
    FL_TRY(weigh_next(l));
    double squares = fl_dot(l->next.data, l->next_weighted.data, BLOCK * n);
    return orthonormalise(l, shares, 4 * l->problem->precision * sqrt(fmax(squares, 0)), NULL);
}

/* Adds the next block to the basis and makes the one after. */
static fl_status advance(lanczos *l, const fl_matrix *remainder) {
    size_t count = l->next.rows, first = l->size;
    if (first + count > l->basis.rows)
        FL_TRY(make_room(l, MIN(l->problem->order, 2 * l->basis.rows)));
    fl_matrix added = fl_row_range(&l->basis, first, count),
              weighted = fl_row_range(&l->weighted, first, count);
    fl_matrix_assign(&added, &l->next);
    fl_matrix_assign(&weighted, &l->next_weighted);
    l->size += count;
    FL_TRY(l->problem->apply(l->ctx, l->problem->data, &weighted, &l->next));
    return orthonormalise(l, fl_block_part(fl_block_of(&l->small), first, count, 0, l->size), 0,
                          remainder);
}

/* The worst squared residual, as a multiple of what is allowed. A Ritz vector's residual is its
 * last block's coordinates times what that block's product left outside the basis. */
static double worst_residual(const lanczos *l, const double *values, const fl_matrix *coordinates,
                             const fl_matrix *remainder, size_t last) {
    double worst = 0;
    for (size_t k = 0; k < coordinates->rows; k++) {
        const double *tail = fl_row(coordinates, k) + l->size - last;
        double square = 0,
               allowed = TOLERANCE * values[k] + 0.01 * l->problem->precision * values[0];
        for (size_t i = 0; i < last; i++)
            square += tail[i] * fl_dot(fl_row(remainder, i), tail, last);
        worst = fmax(worst, square / (allowed * allowed));
    }
    return worst;
}

static fl_status ritz_pairs(lanczos *l, size_t wanted, double *values, fl_matrix *coordinates) {
    fl_matrix small = fl_column_range(&l->small, 0, l->size);
    small.rows = l->size;
    fl_matrix_clear(coordinates);
    FL_TRY(fl_matrix_new(l->ctx, MIN(wanted, l->size), l->size, coordinates));
    return fl_dense_eigen(l->ctx, &small, values, coordinates);
}

/* Grows the basis until the wanted pairs converge or it spans A's range. */
static fl_status iterate(lanczos *l, size_t wanted, double *values, fl_matrix *coordinates) {
    double inner[BLOCK * BLOCK];
    fl_matrix remainder = fl_matrix_over(inner, BLOCK, BLOCK);
    size_t next_check = 3 * wanted + 2 * (size_t)BLOCK;
    FL_TRY(start_block(l));
    while (l->next.rows > 0) {
        size_t last = l->next.rows;
        FL_TRY(advance(l, &remainder));
        fl_proceed(l->ctx, l->size, MAX(l->size, 5 * wanted));
        if (l->size >= next_check && l->size < l->problem->order) {
            FL_TRY(ritz_pairs(l, wanted, values, coordinates));
            double worst = worst_residual(l, values, coordinates, &remainder, last);
            if (worst <= 1)
                return FL_OK;
            next_check = l->size + (size_t)((double)l->size * CLAMP(log10(worst) / 20, 0.08, 0.5));
        }
        if (l->next.rows == 0 && l->size < l->problem->order)
            FL_TRY(start_block(l));
    }
    return ritz_pairs(l, wanted, values, coordinates);
}

static fl_status by_lanczos(fl_context *ctx, const fl_eigenproblem *problem, fl_matrix *values,
                            fl_matrix *vectors) {
    size_t n = problem->order;
    FL_POOL(pool, ctx);
    g_autoptr(GRand) random = fl_random_stream(ctx, 1);
    g_auto(fl_matrix) coordinates = {0};
    g_auto(lanczos) l = {.ctx = ctx, .problem = problem, .random = random, .pool = {.ctx = ctx}};
    l.next = fl_scratch(&pool, BLOCK, n);
    l.next_weighted = problem->metric ? fl_scratch(&pool, BLOCK, n) : l.next;
    FL_TRY(make_room(&l, MIN(n, 7 * values->rows + 10 * (size_t)BLOCK)));
    FL_TRY(iterate(&l, values->rows, values->data, &coordinates));
    FL_TRY(fl_matrix_new(ctx, coordinates.rows, n, vectors));
    return fl_product(ctx, &coordinates, top_rows(&l.basis, l.size), vectors);
}

/* With B = R'R, the eigenpairs (lambda, y) of R A R' give v = A R'y / lambda. */
static fl_status with_metric(fl_context *ctx, const fl_eigenproblem *problem,
                             const fl_matrix *metric, fl_matrix *values, fl_matrix *vectors) {
    FL_POOL(pool, ctx);
    fl_pivoted root;
    FL_TRY(fl_pivoted_cholesky(&pool, fl_block_of(metric), problem->precision, &root));
    fl_matrix image = fl_scratch(&pool, root.rank, problem->order),
              small = fl_scratch(&pool, root.rank, root.rank),
              axes = fl_scratch(&pool, MIN(values->rows, root.rank), root.rank);
    FL_TRY(fl_check(ctx));
    FL_TRY(problem->apply(ctx, problem->data, &root.columns, &image));
    FL_TRY(fl_product(ctx, &image, fl_turned(fl_block_of(&root.columns)), &small));
    FL_TRY(fl_dense_eigen(ctx, &small, values->data, &axes));
    for (size_t k = 0; k < axes.rows; k++)
        fl_block_put(fl_block_of(&axes), k, fl_row(&axes, k), NULL, 1 / values->data[k]);
    FL_TRY(fl_matrix_new(ctx, axes.rows, problem->order, vectors));
    return fl_product(ctx, &axes, fl_block_of(&image), vectors);
}

/* Writes out A, or the metric if there is one. */
static fl_status directly(fl_context *ctx, const fl_eigenproblem *problem, fl_matrix *values,
                          fl_matrix *vectors) {
    FL_POOL(pool, ctx);
    size_t n = problem->order;
    fl_matrix identity = fl_scratch(&pool, n, n), whole = fl_scratch(&pool, n, n);
    FL_TRY(fl_check(ctx));
    for (size_t i = 0; i < n; i++)
        fl_row(&identity, i)[i] = 1;
    FL_TRY((problem->metric ? problem->metric : problem->apply)(ctx, problem->data, &identity,
                                                                &whole));
    if (problem->metric)
        return with_metric(ctx, problem, &whole, values, vectors);
    FL_TRY(fl_matrix_new(ctx, values->rows, n, vectors));
    return fl_dense_eigen(ctx, &whole, values->data, vectors);
}

fl_status fl_leading_eigen(fl_context *ctx, const fl_eigenproblem *problem, size_t wanted,
                           fl_matrix *values, fl_matrix *vectors) {
    size_t n = problem->order;
    FL_TRY(fl_matrix_new(ctx, MIN(wanted, n), 1, values));
    bool small =
        n > 0 && n <= MIN(4 * (values->rows + BLOCK), 1000); /* the basis would span it all */
    FL_TRY((small ? directly : by_lanczos)(ctx, problem, values, vectors));
    while (vectors->rows > 0 &&
           !(values->data[vectors->rows - 1] > 10 * problem->precision * values->data[0]))
        vectors->rows--;
    values->rows = vectors->rows;
    return FL_OK;
}
