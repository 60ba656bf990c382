/* Makes a kernel. Include an instruction set from isa/, define these, then include this file.
 *
 *   KERNEL            its name
 *   KERNEL_SUMMARY    a line for `carom info`
 *   KERNEL_AUTOMATIC  true if the solver may choose it unasked             default false
 *   KERNEL_INEXACT    true if its bits may differ from scalar's            default false
 *   KERNEL_PARTS      vectors in a block                                   default 1
 *   KERNEL_LAYOUT     its header in layout/                                default blocks
 *   KERNEL_GATHER     what fetches bodies, with vec_gather's signature     default vec_gather
 *
 * The build compiles a kernel's file once for each kind of contact, model and precision, which it
 * names in KIND, MODEL and REAL_IS_DOUBLE, and once more without them for the kernel's own struct.
 * A local model also gets IS_LOCAL, and a file in experiments/ KERNEL_EXPERIMENT. */
#ifndef KERNEL_AUTOMATIC
#define KERNEL_AUTOMATIC false
#endif
#ifndef KERNEL_INEXACT
#define KERNEL_INEXACT false
#endif
#ifndef KERNEL_PARTS
#define KERNEL_PARTS 1
#endif
#ifndef KERNEL_LAYOUT
#define KERNEL_LAYOUT "blocks.h"
#endif
#ifndef KERNEL_GATHER
#define KERNEL_GATHER vec_gather
#endif

#define PASTE(a, b) a##b
#define JOIN(a, b) PASTE(a, b)
#define QUOTE(a) #a
#define TEXT_OF(name) QUOTE(name)

#define LANES ((size_t)KERNEL_PARTS * VEC_WIDTH)

#ifdef IS_LOCAL

#include "local/loops.h"

#elif defined(KIND)

/* clang-format off */
#define MODEL_PASSES TEXT_OF(../passes/MODEL.h)
#include TEXT_OF(kind/KIND.h)
/* clang-format on */

#include "loops/loops.h"

#else

#include "traits.h"

_Static_assert(LANES <= MAX_LANES && (LANES & (LANES - 1)) == 0, "see struct kernel's lanes");

extern const struct kernel_loops JOIN(loops_of_, KERNEL);

const struct kernel JOIN(kernel_, KERNEL) = {
    .name = TEXT_OF(KERNEL),
    .summary = KERNEL_SUMMARY,
    .lanes = LANES,
    .width = VEC_WIDTH,
    /* The flags that this file was compiled with say what the processor must have. */
    .needs = 0
#ifdef __AVX__
             | NEEDS_AVX2
#endif
#ifdef __FMA__
             | NEEDS_FMA
#endif
#ifdef __AVX512F__
             | NEEDS_AVX512
#endif
    ,
    .inexact = KERNEL_INEXACT,
    .automatic = KERNEL_AUTOMATIC,
#ifdef KERNEL_EXPERIMENT
    .experiment = true,
#endif
    .loops = &JOIN(loops_of_, KERNEL),
};

#endif
