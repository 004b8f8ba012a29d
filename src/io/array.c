#include "io/array.h"

#include <math.h>
#include <string.h>

static void clear_borrowed(void *data) {
    fl_array *array = data;
    g_free(array->name);
    g_clear_pointer(&array->texts, g_ptr_array_unref);
    g_clear_pointer(&array->bytes, g_bytes_unref);
}

static void clear_owned(void *data) {
    clear_borrowed(data);
    fl_matrix_clear(&((fl_array *)data)->numbers);
}

GArray *fl_arrays_new(bool owning) {
    GArray *arrays = g_array_new(FALSE, TRUE, sizeof(fl_array));
    g_array_set_clear_func(arrays, owning ? clear_owned : clear_borrowed);
    return arrays;
}

fl_array *fl_add_array(GArray *arrays, const char *name) {
    fl_array array = {.name = g_strdup(name)};
    g_array_append_val(arrays, array);
    return &g_array_index(arrays, fl_array, arrays->len - 1);
}

bool fl_number_type_known(fl_number_type type) {
    bool whole = type.kind == 'b' || type.kind == 'i' || type.kind == 'u';
    return (whole && type.size == 1) ||
           ((whole || type.kind == 'f') && (type.size == 2 || type.size == 4 || type.size == 8));
}

static double from_half(uint64_t bits) {
    int exponent = (int)(bits >> 10 & 31);
    double fraction = (double)(bits & 1023), sign = bits >> 15 ? -1 : 1;
    if (exponent == 31)
        return fraction > 0 ? NAN : sign * INFINITY;
    return sign * ldexp(exponent ? 1024 + fraction : 2 * fraction, exponent - 25);
}

static inline double from_bits(char kind, size_t size, uint64_t bits) {
    union {
        uint64_t bits;
        double value;
    } wide = {bits};
    union {
        uint32_t bits;
        float value;
    } narrow = {(uint32_t)bits};
    if (kind == 'f')
        return size == 8 ? wide.value : size == 4 ? narrow.value : from_half(bits);
    return kind == 'i' ? (double)((int64_t)(bits << (64 - 8 * size)) >> (64 - 8 * size))
                       : (double)bits;
}

static inline void widen_sized(fl_number_type type, size_t size, const char *stored, size_t count,
                               double *out) {
    for (size_t k = 0; k < count; k++) {
        uint64_t bits = 0;
        memcpy(&bits, stored + k * size, size);
        out[k] = from_bits(type.kind, size,
                           type.swapped ? GUINT64_SWAP_LE_BE(bits) >> (64 - 8 * size) : bits);
    }
}

/* A loop for each size, so that its copy is one instruction. */
void fl_widen(fl_number_type type, const void *stored, size_t count, double *out) {
    G_STATIC_ASSERT(G_BYTE_ORDER == G_LITTLE_ENDIAN);
    if (type.size == 8)
        widen_sized(type, 8, stored, count, out);
    else if (type.size == 4)
        widen_sized(type, 4, stored, count, out);
    else if (type.size == 2)
        widen_sized(type, 2, stored, count, out);
    else
        widen_sized(type, 1, stored, count, out);
}
