/* The floating-point mode that the same bits need: round to nearest, subnormals kept, traps
 * masked. Every thread enters it for the length of a call, and gives the caller's mode back. */
#ifndef CAROM_LIB_MACHINE_FLOAT_MODE_H
#define CAROM_LIB_MACHINE_FLOAT_MODE_H

#if defined(__x86_64__)
typedef unsigned float_mode;
#else
#include <fenv.h>
typedef fenv_t float_mode;
#endif

/* These are not inline, so that the compiler cannot move loads and stores across them. */
void float_mode_enter(float_mode *saved);
void float_mode_leave(const float_mode *saved);

#endif
