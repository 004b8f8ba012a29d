/* Vector code, written once and chosen for the processor at run time. */
#pragma once

#include <math.h>
#include <stdint.h>

#if defined(__x86_64__) && !defined(__clang__)
/* glibc has vector forms of these in libmvec, but announces them only under -ffast-math. */
__attribute__((simd("notinbranch"))) double exp(double);
__attribute__((simd("notinbranch"))) double log(double);
__attribute__((simd("notinbranch"))) float expf(float);
#endif

/* FL_NO_CLONES leaves the plain x86-64 code alone, so that it gets tested too. */
#if defined(__x86_64__) && !defined(__clang__) && !defined(FL_NO_CLONES)
#define FL_VECTORISED __attribute__((target_clones("default", "arch=x86-64-v3", "arch=x86-64-v4")))
#else
#define FL_VECTORISED
#endif

/* For helpers of FL_VECTORISED functions, so that each clone gets its own copy. */
#define FL_INLINE __attribute__((always_inline)) inline

enum { FL_LANES = 8 };
typedef float fl_floats __attribute__((vector_size(32), aligned(4), may_alias));
typedef int32_t fl_ints __attribute__((vector_size(32), aligned(4), may_alias));
typedef int8_t fl_bytes __attribute__((vector_size(32), aligned(1), may_alias));

static FL_INLINE int fl_any(const fl_ints *mask) {
    typedef int64_t wide __attribute__((vector_size(32), aligned(4), may_alias));
    wide lanes = *(const wide *)mask;
    return (lanes[0] | lanes[1] | lanes[2] | lanes[3]) != 0;
}
