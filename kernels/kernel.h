/* Makes a kernel. Include an instruction set from isa/, define these, then include this file.
 *
 *   KERNEL            its name
 *   KERNEL_SUMMARY    a line for `carom info`
 *   KERNEL_AUTOMATIC  true if the solver may choose it unasked             default false
 *   KERNEL_EXPERIMENT true if `carom run` should leave it out              default false
 *   KERNEL_INEXACT    true if its bits may differ from scalar's            default false
 *   KERNEL_PARTS      vectors in a block                                   default 1
 *   KERNEL_LAYOUT     the header that lays out the contacts                default blocks
 *   KERNEL_GATHER     what fetches bodies, with vec_gather's signature     default vec_gather */
#ifndef KERNEL_AUTOMATIC
#define KERNEL_AUTOMATIC false
#endif
#ifndef KERNEL_EXPERIMENT
#define KERNEL_EXPERIMENT false
#endif
#ifndef KERNEL_INEXACT
#define KERNEL_INEXACT false
#endif
#ifndef KERNEL_PARTS
#define KERNEL_PARTS 1
#endif
#ifndef KERNEL_LAYOUT
#define KERNEL_LAYOUT "layout/blocks.h"
#endif
#ifndef KERNEL_GATHER
#define KERNEL_GATHER vec_gather
#endif

#include <math.h>
#include <string.h>

#include "layout/fields.h"

#include KERNEL_LAYOUT

#include "loops/network.h"
#include "loops/pairs.h"

_Static_assert(LANES <= MAX_LANES && (LANES & (LANES - 1)) == 0, "see struct kernel's lanes");

/* clang-format off */
#define SLOT_RANGE const struct network *net, size_t begin, size_t end
#define ROW_RUN const struct network *net, const struct contact_rows *rows, const uint32_t *slots, \
                size_t count
#define DEFINE_LOOPS(name, form) \
    static size_t name##_floats(size_t slots) { return layout_floats(form, slots); } \
    static void name##_clear(SLOT_RANGE) { clear_slots(form, net, begin, end); } \
    static bool name##_load(ROW_RUN) { return load_contacts(form, net, rows, slots, count); } \
    static bool name##_prepare(SLOT_RANGE) { return prepare(form, net, begin, end); } \
    static void name##_warm(SLOT_RANGE) { run_blocks(form, PASS_WARM_START, net, begin, end); } \
    static void name##_sweep(SLOT_RANGE) { run_blocks(form, PASS_SWEEP, net, begin, end); } \
    static void name##_warm_serially(SLOT_RANGE) \
        { run_serially(form, PASS_WARM_START, net, begin, end); } \
    static void name##_sweep_serially(SLOT_RANGE) \
        { run_serially(form, PASS_SWEEP, net, begin, end); } \
    static float name##_residual(SLOT_RANGE) { return largest_residual(form, net, begin, end); } \
    static void name##_store(ROW_RUN) { store_contacts(form, net, rows, slots, count); } \
    static size_t name##_pairs(const struct pair_rows *rows, size_t count) \
        { return solve_pairs(form, rows, count); }
#define LOOPS(name) \
    {name##_floats, name##_clear, name##_load, name##_prepare, name##_warm, name##_sweep, \
     name##_warm_serially, name##_sweep_serially, name##_residual, name##_store, name##_pairs}

DEFINE_LOOPS(round, FORM_ROUND)
DEFINE_LOOPS(general, FORM_GENERAL)

/* The flags that this file was compiled with say what the processor must have. */
enum { KERNEL_NEEDS = 0
#ifdef __AVX__
    | NEEDS_AVX2
#endif
#ifdef __FMA__
    | NEEDS_FMA
#endif
#ifdef __AVX512F__
    | NEEDS_AVX512
#endif
};
/* clang-format on */

#define PASTE(a, b) a##b
#define QUOTE(a) #a
#define SYMBOL_OF(name) PASTE(kernel_, name)
#define TEXT_OF(name) QUOTE(name)

const struct kernel SYMBOL_OF(KERNEL) = {
    .name = TEXT_OF(KERNEL),
    .summary = KERNEL_SUMMARY,
    .lanes = LANES,
    .width = VEC_WIDTH,
    .needs = KERNEL_NEEDS,
    .inexact = KERNEL_INEXACT,
    .experiment = KERNEL_EXPERIMENT,
    .automatic = KERNEL_AUTOMATIC,
    .load_bodies = load_bodies,
    .all_finite = all_finite,
    .store_bodies = store_bodies,
    .forms = {[FORM_ROUND] = LOOPS(round), [FORM_GENERAL] = LOOPS(general)},
};
