/* MATLAB's .mat files, through matio. Real matrices of any numeric class, dense or sparse, and
 * lists of text are read; structures and the like are passed over. */
#include <errno.h>
#include <matio.h>
#include <stdio.h>
#include <string.h>

#include "io/array.h"

G_DEFINE_AUTOPTR_CLEANUP_FUNC(mat_t, Mat_Close)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(matvar_t, Mat_VarFree)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(FILE, fclose) // NOLINT(cert-err33-c): it is only read

static _Thread_local bool complained; /* matio reports some damage only to its log */

static void note_complaint(int level, char *message G_GNUC_UNUSED) {
    complained |= level <= MATIO_LOG_LEVEL_CRITICAL;
}

static fl_status damaged(fl_context *ctx, const char *path) {
    return fl_fail(ctx, FL_INVALID, "%s is damaged or cut short, or is not a MAT file", path);
}

/* matio reads a cut version 5 file as if it were whole. Its elements' lengths must end where it
 * does. */
static bool is_whole(const char *path) {
    g_autoptr(FILE) file = fopen(path, "rb");
    char header[128];
    if (!file || fread(header, sizeof header, 1, file) != 1 || fseek(file, 0, SEEK_END) != 0)
        return false;
    long size = ftell(file), at = sizeof header;
    for (uint32_t tag[2]; at < size;
         at += (long)sizeof tag + (header[126] == 'I' ? tag[1] : GUINT32_SWAP_LE_BE(tag[1])))
        if (fseek(file, at, SEEK_SET) != 0 || fread(tag, sizeof tag, 1, file) != 1)
            return false;
    return at == size;
}

static fl_number_type type_of(const matvar_t *variable) {
    enum matio_types type = variable->data_type;
    bool is_signed =
        type == MAT_T_INT8 || type == MAT_T_INT16 || type == MAT_T_INT32 || type == MAT_T_INT64;
    char kind = (char)(type == MAT_T_DOUBLE || type == MAT_T_SINGLE ? 'f' : is_signed ? 'i' : 'u');
    return (fl_number_type){kind,
                            type == MAT_T_UTF8    ? 1
                            : type == MAT_T_UTF16 ? 2
                                                  : Mat_SizeOf(type),
                            false};
}

static size_t columns_of(const matvar_t *variable) {
    double count = 1;
    for (int k = 1; k < variable->rank; k++)
        count *= (double)variable->dims[k];
    return (size_t)MIN(count, 1e15);
}

static bool holds_all(const matvar_t *variable, size_t size) {
    return variable->rank >= 2 && (variable->data || variable->nbytes == 0) &&
           (double)variable->nbytes >=
               (double)variable->dims[0] * (double)columns_of(variable) * (double)size;
}

static fl_status read_dense(fl_context *ctx, const char *path, const matvar_t *variable,
                            fl_matrix *out) {
    fl_number_type type = type_of(variable);
    if (!fl_number_type_known(type) || !holds_all(variable, type.size))
        return damaged(ctx, path);
    g_auto(fl_matrix) widened = {0};
    fl_matrix turned = fl_matrix_over(variable->data, columns_of(variable), variable->dims[0]);
    if (variable->data_type != MAT_T_DOUBLE) {
        FL_TRY(fl_matrix_to_fill(ctx, turned.rows, turned.cols, &widened));
        fl_widen(type, variable->data, turned.rows * turned.cols, widened.data);
        turned = widened;
    }
    return fl_transpose(ctx, &turned, out);
}

static bool is_plain_doubles(mat_t *file, const matvar_t *variable) {
    return Mat_GetVersion(file) == MAT_FT_MAT5 && variable->class_type == MAT_C_DOUBLE &&
           variable->rank == 2 && !variable->isComplex &&
           variable->compression == MAT_COMPRESSION_NONE && variable->dims[0] > 1 &&
           variable->dims[1] > 1;
}

/* Into our own memory, whose huge pages fill several times faster than matio's. */
static fl_status read_plain_doubles(fl_context *ctx, const char *path, mat_t *file,
                                    matvar_t *variable, fl_matrix *out) {
    g_auto(fl_matrix) turned = {0};
    FL_TRY(fl_matrix_new(ctx, variable->dims[1], variable->dims[0], &turned));
    if (Mat_VarReadData(file, variable, turned.data, (int[]){0, 0}, (int[]){1, 1},
                        (int[]){(int)turned.cols, (int)turned.rows}) != 0)
        return damaged(ctx, path);
    return fl_transpose(ctx, &turned, out);
}

static fl_status read_sparse(fl_context *ctx, const char *path, const matvar_t *variable,
                             fl_matrix *out) {
    const mat_sparse_t *sparse = variable->data;
    fl_number_type type = type_of(variable);
    if (!sparse || !fl_number_type_known(type) || sparse->njc != variable->dims[1] + 1)
        return damaged(ctx, path);
    FL_TRY(fl_matrix_new(ctx, variable->dims[0], variable->dims[1], out));
    for (size_t j = 0; j < out->cols; j++)
        for (size_t k = sparse->jc[j]; k < sparse->jc[j + 1]; k++) {
            if (k >= sparse->nir || k >= sparse->ndata || sparse->ir[k] >= out->rows)
                return damaged(ctx, path);
            fl_widen(type, (const char *)sparse->data + k * type.size, 1,
                     fl_row(out, sparse->ir[k]) + j);
        }
    return FL_OK;
}

/* One row of a character matrix, without its padding. A single row of bytes is UTF-8 already. */
static char *text_of(const matvar_t *variable, size_t row) {
    if (!variable || variable->class_type != MAT_C_CHAR || !variable->data)
        return g_strdup("");
    fl_number_type type = type_of(variable);
    if (!fl_number_type_known(type) || !holds_all(variable, type.size) || row >= variable->dims[0])
        return g_strdup("");
    if (type.size == 1 && variable->dims[0] == 1)
        return g_strndup(variable->data, variable->nbytes);
    GString *text = g_string_new("");
    for (size_t j = 0; j < columns_of(variable); j++) {
        double unit = 0;
        fl_widen(type, (const char *)variable->data + (j * variable->dims[0] + row) * type.size, 1,
                 &unit);
        g_string_append_unichar(text, (gunichar)CLAMP(unit, 0, 0x10FFFF));
    }
    return g_strchomp(g_string_free(text, FALSE));
}

static fl_status read_variable(fl_context *ctx, const char *path, mat_t *file, matvar_t *variable,
                               GArray *arrays) {
    if (is_plain_doubles(file, variable))
        return read_plain_doubles(ctx, path, file, variable,
                                  &fl_add_array(arrays, variable->name)->numbers);
    if (Mat_VarReadDataAll(file, variable) != 0 || complained)
        return damaged(ctx, path);
    enum matio_classes class = variable->class_type;
    bool numeric = class >= MAT_C_SPARSE && class <= MAT_C_UINT64, cells = class == MAT_C_CELL;
    if (!numeric && !cells && class != MAT_C_CHAR)
        return FL_OK;
    if (variable->isComplex)
        return fl_fail(ctx, FL_INVALID, "%s: %s holds complex numbers", path, variable->name);
    fl_array *array = fl_add_array(arrays, variable->name);
    if (numeric)
        return (class == MAT_C_SPARSE ? read_sparse : read_dense)(ctx, path, variable,
                                                                  &array->numbers);
    array->texts = g_ptr_array_new_with_free_func(g_free);
    for (size_t i = 0; i < variable->dims[0] * (cells ? columns_of(variable) : 1); i++)
        g_ptr_array_add(array->texts,
                        cells ? text_of(variable->data ? Mat_VarGetCell(variable, (int)i) : NULL, 0)
                              : text_of(variable, i));
    return FL_OK;
}

fl_status fl_read_mat(fl_context *ctx, const char *path, GArray *arrays) {
    Mat_LogInitFunc("facelab", note_complaint);
    complained = false;
    g_autoptr(mat_t) file = Mat_Open(path, MAT_ACC_RDONLY);
    if (!file || (Mat_GetVersion(file) == MAT_FT_MAT5 && !is_whole(path)))
        return damaged(ctx, path);
    /* All are listed first, since Mat_VarReadData loses matio's place in the file. */
    g_autoptr(GPtrArray) variables = g_ptr_array_new_with_free_func((GDestroyNotify)Mat_VarFree);
    for (matvar_t *next = NULL; fl_check(ctx) == FL_OK && (next = Mat_VarReadNextInfo(file));)
        g_ptr_array_add(variables, next);
    for (guint k = 0; k < variables->len && fl_check(ctx) == FL_OK; k++) {
        g_autoptr(matvar_t) variable = g_steal_pointer(&variables->pdata[k]);
        if (!variable->name || variable->rank < 2 || !variable->dims)
            continue;
        FL_TRY(fl_reserve(ctx,
                          16.0 * (double)variable->dims[0] * (double)MAX(columns_of(variable), 1),
                          path, "keep fewer rows or columns"));
        FL_TRY(read_variable(ctx, path, file, variable, arrays));
    }
    return complained ? damaged(ctx, path) : fl_check(ctx);
}

static matvar_t *cells_of(const fl_array *array) {
    matvar_t *cells = Mat_VarCreate(array->name, MAT_C_CELL, MAT_T_CELL, 2,
                                    (size_t[]){array->texts->len, 1}, NULL, 0);
    for (guint i = 0; cells && i < array->texts->len; i++) {
        g_autofree char *valid = g_utf8_make_valid(array->texts->pdata[i], -1);
        Mat_VarSetCell(cells, (int)i,
                       Mat_VarCreate(NULL, MAT_C_CHAR, MAT_T_UTF8, 2,
                                     (size_t[]){1, (size_t)g_utf8_strlen(valid, -1)}, valid, 0));
    }
    return cells;
}

/* matio does not notice a failed write, but the system's complaint is still in errno. */
static fl_status check_writing(fl_context *ctx, const char *path) {
    bool failed = errno == ENOSPC || errno == EDQUOT || errno == EFBIG || errno == EIO;
    return failed ? fl_fail_on_file(ctx, path) : FL_OK;
}

static fl_status write_variable(fl_context *ctx, const char *path, mat_t *file,
                                const fl_array *array) {
    size_t shape[] = {array->numbers.rows, array->numbers.cols};
    if (shape[0] * shape[1] * sizeof(double) > INT32_MAX)
        return fl_fail(ctx, FL_INVALID,
                       "%s is past the .mat format's limit of 2 GB an array; save it as .npz",
                       array->name);
    g_auto(fl_matrix) turned = {0};
    FL_TRY(fl_transpose(ctx, &array->numbers, &turned));
    g_autoptr(matvar_t) variable = array->texts
                                       ? cells_of(array)
                                       : Mat_VarCreate(array->name, MAT_C_DOUBLE, MAT_T_DOUBLE, 2,
                                                       shape, turned.data, MAT_F_DONT_COPY_DATA);
    errno = 0;
    if (!variable || Mat_VarWrite(file, variable, MAT_COMPRESSION_NONE) != 0)
        return fl_fail(ctx, FL_SYSTEM, "%s: cannot write %s", path, array->name);
    return check_writing(ctx, path);
}

static fl_status write_variables(fl_context *ctx, const char *path, const void *data) {
    const GArray *arrays = data;
    Mat_LogInitFunc("facelab", note_complaint);
    g_autoptr(mat_t) file = Mat_CreateVer(path, NULL, MAT_FT_MAT5);
    if (!file)
        return fl_fail_on_file(ctx, path);
    for (size_t k = 0; k < arrays->len; k++)
        FL_TRY(write_variable(ctx, path, file, &g_array_index(arrays, fl_array, k)));
    Mat_Close(g_steal_pointer(&file));
    FL_TRY(check_writing(ctx, path));
    return is_whole(path) ? FL_OK : fl_fail(ctx, FL_SYSTEM, "%s could not be written whole", path);
}

fl_status fl_write_mat(fl_context *ctx, const char *path, const GArray *arrays) {
    return fl_write_atomically(ctx, path, write_variables, arrays);
}
