#include "io/cell.h"

#include <float.h>
#include <math.h>
#include <string.h>

void fl_trim(const char **text, size_t *size) {
    for (; *size > 0 && g_ascii_isspace(**text); --*size)
        ++*text;
    while (*size > 0 && g_ascii_isspace((*text)[*size - 1]))
        --*size;
}

static bool spells(const char *text, size_t size, const char *word) {
    return size == strlen(word) && g_ascii_strncasecmp(text, word, size) == 0;
}

static bool is_missing(const char *text, size_t size) {
    static const char *const WORDS[] = {"",    "?",    "NA",   "N/A", "#N/A",
                                        "NaN", "-NaN", "null", "<NA>"};
    for (size_t k = 0; k < G_N_ELEMENTS(WORDS); k++)
        if (spells(text, size, WORDS[k]))
            return true;
    return false;
}

typedef struct {
    uint64_t digits;
    int count, exponent; /* of significant digits; the power of ten */
} decimal_form;

static inline const char *read_digits(const char *at, const char *end, decimal_form *form) {
    decimal_form own = *form; /* which can stay in registers */
    for (; at < end && (unsigned)(*at - '0') < 10; at++) {
        own.digits = 10 * own.digits + (uint64_t)(*at - '0');
        own.count += (own.count | (*at - '0')) != 0;
    }
    *form = own;
    return at;
}

static bool read_form(const char *at, const char *end, char decimal, decimal_form *form) {
    const char *start = at;
    at = read_digits(at, end, form);
    bool any = at > start;
    if (at < end && *at == decimal) {
        start = at + 1;
        at = read_digits(start, end, form);
        form->exponent = (int)(start - at);
        any |= at > start;
    }
    if (!any || at == end || (*at != 'e' && *at != 'E'))
        return any && at == end;
    bool negative = ++at < end && *at == '-';
    decimal_form power = {0};
    start = at + (at < end && (*at == '-' || *at == '+'));
    if (start == end || read_digits(start, end, &power) != end || power.count > 3)
        return false;
    form->exponent += negative ? -(int)power.digits : (int)power.digits;
    return true;
}

/* One operation on exact operands rounds correctly (Clinger 1990). In extended precision it still
 * does, unless the result falls next to the midpoint of two doubles. strtod is ten times slower. */
static bool convert_quickly(decimal_form form, double *value) {
    static const long double POWER[] = {1e0L,  1e1L,  1e2L,  1e3L,  1e4L,  1e5L,  1e6L,
                                        1e7L,  1e8L,  1e9L,  1e10L, 1e11L, 1e12L, 1e13L,
                                        1e14L, 1e15L, 1e16L, 1e17L, 1e18L, 1e19L, 1e20L,
                                        1e21L, 1e22L, 1e23L, 1e24L, 1e25L, 1e26L, 1e27L};
    if (form.count <= 15 && form.exponent <= 0 && form.exponent >= -22) {
        *value = (double)(int64_t)form.digits / (double)POWER[-form.exponent];
        return true;
    }
    if (LDBL_MANT_DIG < 64 || form.count > 19 || ABS(form.exponent) > 27)
        return false;
    long double digits = form.digits, exact = form.exponent < 0 ? digits / POWER[-form.exponent]
                                                                : digits * POWER[form.exponent];
    *value = (double)(exact * (1 + 0x1p-62L));
    return *value == (double)(exact * (1 - 0x1p-62L));
}

static double convert_slowly(const char *text, size_t size) {
    g_autofree char *copy = g_strndup(text, size);
    return g_ascii_strtod(g_strdelimit(copy, ",", '.'), NULL);
}

fl_cell_kind fl_read_cell(const char *text, size_t size, char decimal, double *value) {
    fl_trim(&text, &size);
    size_t sign =
        size > 0 ? (*text == '-') | (*text == '+') : 0; /* a branch on it would be a coin's toss */
    decimal_form form = {0};
    if (read_form(text + sign, text + size, decimal, &form)) {
        if (!convert_quickly(form, value))
            *value = convert_slowly(text + sign, size - sign);
    } else if (spells(text + sign, size - sign, "inf") ||
               spells(text + sign, size - sign, "infinity")) {
        *value = INFINITY;
    } else {
        *value = NAN;
        return is_missing(text, size) ? FL_MISSING : FL_WORD;
    }
    *value = copysign(*value, (double)(1 - 2 * (*text == '-')));
    return FL_NUMBER;
}

bool fl_needs_guard(const char *text, size_t size) {
    for (; size > 0 && *text == '\''; size--)
        text++;
    fl_trim(&text, &size);
    return size > 0 && (strchr("=+-@", *text) || is_missing(text, size));
}

void fl_append_number(GString *out, double value) {
    char text[G_ASCII_DTOSTR_BUF_SIZE];
    double back = 0;
    if (isnan(value))
        return;
    g_ascii_formatd(text, sizeof text, "%.15g", value);
    fl_read_cell(text, strlen(text), '.', &back);
    g_string_append(out, back == value ? text : g_ascii_formatd(text, sizeof text, "%.17g", value));
}
