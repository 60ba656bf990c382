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
 * The build compiles a kernel's file once for each model and precision, and names all but the first
 * in MODEL. A file in experiments/ gets KERNEL_EXPERIMENT, and only the first, without manifolds or
 * momentum. */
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
#define LOOPS_OF(model, precision) JOIN(JOIN(JOIN(KERNEL, _), model), precision)

#ifndef MODEL
#define MODEL rigid_2d
#define FIRST_MODEL
#endif

/* clang-format off */
#include TEXT_OF(passes/MODEL.h)

#include "loops/bodies.h"
#include "loops/network.h"
#include "loops/transfer.h"

_Static_assert(LANES <= MAX_LANES && (LANES & (LANES - 1)) == 0, "see struct kernel's lanes");

#define SLOT_RANGE const struct network *net, size_t begin, size_t end
#define ROW_RUN const struct network *net, const struct contact_rows *rows, const uint32_t *slots, \
                size_t count

#if HAS_SUBSTEPS
#include "loops/bounce.h"
#include "loops/substep.h"
#define DEFINE_OWN_LOOPS(name, form) \
    static bool name##_totals(SLOT_RANGE) { return totals_are_finite(form, net, begin, end); } \
    static bool name##_impacts(SLOT_RANGE, enum impact_sign impact, uint8_t *impacts) \
        { return find_impacts(form, net, begin, end, impact, impacts); } \
    static void name##_bounce(SLOT_RANGE, const uint32_t *slots, size_t sweeps) \
        { bounce_cluster(form, (struct cluster_slots){net, slots, begin, end}, sweeps); }
#define DEFINE_OWN_ROW_LOOPS(name, form)
#define OWN_LOOPS(name, rows) .totals_are_finite = name##_totals, \
    .find_impacts = name##_impacts, .bounce = name##_bounce
#define EACH_BODY_UPDATE(X) X(BODIES_WARM_START) X(BODIES_MOVE)
#else
#include "loops/pairs.h"
#include "loops/rigid.h"
#ifdef KERNEL_EXPERIMENT
#define DEFINE_MOMENTUM(name, form)
#define MOMENTUM_LOOPS(name)
#else
#define DEFINE_MOMENTUM(name, form) \
    static void name##_momentum(SLOT_RANGE) \
        { sweep_with_momentum(form, false, name##_UPDATE_SWEEP, net, begin, end); } \
    static void name##_serial_momentum(SLOT_RANGE) \
        { sweep_with_momentum(form, true, name##_serial_UPDATE_SWEEP, net, begin, end); }
#define MOMENTUM_LOOPS(name) .in_blocks[UPDATE_MOMENTUM_SWEEP] = name##_momentum, \
    .serially[UPDATE_MOMENTUM_SWEEP] = name##_serial_momentum,
#endif
#define DEFINE_OWN_LOOPS(name, form) \
    DEFINE_MOMENTUM(name, form) \
    static void name##_residuals(SLOT_RANGE, struct residuals *residuals) \
        { measure_residuals(form, net, begin, end, residuals); } \
    static double name##_approach(SLOT_RANGE) { return fastest_approach(form, net, begin, end); } \
    static struct contact_progress name##_progress(const struct network *net, size_t slot) \
        { return contact_progress(lone_point(form, net, slot)); } \
    static void name##_biases(ROW_RUN) { change_biases(form, net, rows, slots, count); }
#define DEFINE_OWN_ROW_LOOPS(name, form) \
    static size_t name##_pairs(const struct pair_rows *rows, size_t count) \
        { return solve_pairs(form, rows, count); } \
    static inline struct contact_terms name##_terms(const struct pair_rows *row) \
        { return first_terms(form, row); }
#define OWN_LOOPS(name, rows) \
    .measure_residuals = name##_residuals, .fastest_approach = name##_approach, \
    .progress = name##_progress, .change_biases = name##_biases, MOMENTUM_LOOPS(name) \
    .terms = LANES == 1 ? rows##_terms : NULL, .solve_pairs = rows##_pairs
#define EACH_BODY_UPDATE(X) X(BODIES_EXTRAPOLATE) X(BODIES_BEGIN_REBUILD) X(BODIES_END_REBUILD)
#endif

#define DEFINE_BODY_UPDATE(update) \
    static void run_##update(SLOT_RANGE) { update_bodies(update, net, begin, end); }
#define BODY_LOOP(update) [update] = run_##update,

#define DEFINE_UPDATE(update, name, form) \
    __attribute__((noinline)) static void name##_##update(SLOT_RANGE) \
        { run_blocks(form, update, net, begin, end); } \
    __attribute__((noinline)) static void name##_serial_##update(SLOT_RANGE) \
        { run_serially(form, update, net, begin, end); }
#define UPDATE_LOOPS(update, name) \
    .in_blocks[update] = name##_##update, .serially[update] = name##_serial_##update,

/* To these a manifold's points are general contacts like any other. */
#define DEFINE_ROW_LOOPS(name, form) \
    static size_t name##_reals(size_t slots) { return layout_reals(form, slots); } \
    static bool name##_load(ROW_RUN) { return load_contacts(form, net, rows, slots, count); } \
    static void name##_store(ROW_RUN) { store_contacts(form, net, rows, slots, count); } \
    DEFINE_OWN_ROW_LOOPS(name, form)
#define DEFINE_LOOPS(name, form) \
    static void name##_clear(SLOT_RANGE) { clear_slots(form, net, begin, end); } \
    static bool name##_prepare(SLOT_RANGE) { return prepare(form, net, begin, end); } \
    EACH_UPDATE(DEFINE_UPDATE, name, form) \
    DEFINE_OWN_LOOPS(name, form)
#define LOOPS(name, rows) \
    {.storage_reals = rows##_reals, .load = rows##_load, .store = rows##_store, \
     .clear = name##_clear, .prepare = name##_prepare, \
     EACH_UPDATE(UPDATE_LOOPS, name) OWN_LOOPS(name, rows)}

EACH_BODY_UPDATE(DEFINE_BODY_UPDATE)
DEFINE_ROW_LOOPS(round, FORM_ROUND)
DEFINE_ROW_LOOPS(general, FORM_GENERAL)
DEFINE_LOOPS(round, FORM_ROUND)
DEFINE_LOOPS(general, FORM_GENERAL)
#if DIMENSIONS == 2 && !defined(KERNEL_EXPERIMENT)
DEFINE_LOOPS(manifold, FORM_MANIFOLD)
#endif

const struct model_loops LOOPS_OF(MODEL, BY_PRECISION(_single, _double)) = {
    .load_bodies = load_bodies,
    .all_in_range = all_in_range,
    .has_good_tensor = BY_DIMENSIONS(NULL, has_good_tensor),
    .store_bodies = store_bodies,
    .update_bodies = {EACH_BODY_UPDATE(BODY_LOOP)},
    .forms[FORM_ROUND] = LOOPS(round, round),
    .forms[FORM_GENERAL] = LOOPS(general, general),
#if DIMENSIONS == 2 && !defined(KERNEL_EXPERIMENT)
    .forms[FORM_MANIFOLD] = LOOPS(manifold, general),
#endif
};

#ifdef FIRST_MODEL /* the kernel itself is defined once */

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

#define DECLARE_MODEL(constant, model)                                                             \
    extern const struct model_loops LOOPS_OF(model, _single), LOOPS_OF(model, _double);
#define MODEL_ENTRY(constant, model)                                                               \
    [PRECISION_SINGLE][constant] = &LOOPS_OF(model, _single),                                      \
    [PRECISION_DOUBLE][constant] = &LOOPS_OF(model, _double),
EACH_MODEL(DECLARE_MODEL)

const struct kernel JOIN(kernel_, KERNEL) = {
    .name = TEXT_OF(KERNEL),
    .summary = KERNEL_SUMMARY,
    .lanes = LANES,
    .width = VEC_WIDTH,
    .needs = KERNEL_NEEDS,
    .inexact = KERNEL_INEXACT,
    .automatic = KERNEL_AUTOMATIC,
#ifdef KERNEL_EXPERIMENT
    .experiment = true,
    .models = {{&LOOPS_OF(MODEL, _single)}},
#else
    .models = {EACH_MODEL(MODEL_ENTRY)},
#endif
};

#endif
