#include "float_mode.h"

#include <float.h>

#if FLT_EVAL_METHOD != 0 && FLT_EVAL_METHOD != 16
#error "Carom needs float arithmetic without excess precision; on 32-bit x86 use -mfpmath=sse"
#endif
#if defined(__FAST_MATH__) || (defined(__FINITE_MATH_ONLY__) && __FINITE_MATH_ONLY__)
#error "Carom cannot keep its bits or catch NaN under -ffast-math"
#endif

#if defined(__x86_64__)
#include <xmmintrin.h>

/* fegetenv would save the x87 unit too, which costs as much as a small solve. */
enum { MXCSR_DEFAULT = 0x1f80, MXCSR_FLAGS = 0x3f };

void float_mode_enter(float_mode *saved)
{
    *saved = _mm_getcsr();
    if ((*saved & ~(unsigned)MXCSR_FLAGS) != MXCSR_DEFAULT)
        _mm_setcsr(MXCSR_DEFAULT);
}

void float_mode_leave(const float_mode *saved)
{
    _mm_setcsr(*saved);
}

#else

void float_mode_enter(float_mode *saved)
{
    fegetenv(saved);
    fesetenv(FE_DFL_ENV);
}

void float_mode_leave(const float_mode *saved)
{
    fesetenv(saved);
}

#endif
