/* The example, with the one fault or other change that its file is named for: nan.so, crash.so. */
#define carom_this_plugin example
#include "../../examples/plugin.c" /* NOLINT(bugprone-suspicious-include) */
#undef carom_this_plugin

#include <dlfcn.h>
#include <fenv.h>
#include <math.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

carom_plugin carom_this_plugin;
static char name[64];
static int solves; /* since the latest restore */

static int is(const char *fault)
{
    return strcmp(name, fault) == 0;
}

static int has(const char *fault)
{
    return strstr(name, fault) != NULL;
}

static void restore_badly(void *state)
{
    static int calls;
    struct solver *s = state;
    solves = 0;
    if (!is("forgetful") || calls++ < 3)
        restore(state);
    for (size_t k = 0; has("frictionless") && k < s->set->contacts->count; k++)
        s->contacts[k].mu = 0;
    if (is("scribbler"))
        ((double *)s->set->contacts->nx.data)[0] += 1e-12;
}

/* No fault: damped Jacobi, which converges far more slowly. */
static void solve_by_jacobi(const struct solver *s, int sweeps)
{
    const size_t count = s->set->contacts->count;
    double(*next)[2] = calloc(count, sizeof *next);
    for (int sweep = 0; next && sweep < sweeps; sweep++) {
        for (size_t k = 0; k < count; k++) {
            const struct contact *c = &s->contacts[k];
            const double jn = larger(c->jn - 0.15 * c->mn * (normal_speed(c) + c->wn), 0),
                         jt = c->jt - 0.15 * c->mt * (sliding_speed(c) + c->wt);
            next[k][0] = jn;
            next[k][1] = smaller(larger(jt, -c->mu * jn), c->mu * jn);
        }
        for (size_t k = 0; k < count; k++)
            set_impulse(&s->contacts[k], next[k][0], next[k][1]);
    }
    free(next);
}

static const char *solve_badly(void *state, int sweeps)
{
    static int calls;
    struct solver *s = state;
    solves++;
    if (is("crash"))
        abort();
    if (is("quitter"))
        exit(0);
    while (is("hang"))
        pause();
    if (is("failing") || (is("late") && ++calls > 3))
        return "no\033[0m luck";
    if (is("noisy"))
        printf("solving %d\n", fesetround(FE_UPWARD));
    if (has("jacobi"))
        solve_by_jacobi(s, sweeps);
    else if (!has("idle"))
        solve(state, sweeps);
    struct contact *c = s->contacts;
    for (size_t k = 0; has("scaled") && k < s->set->contacts->count; k++)
        set_impulse(&c[k], 0.15 * c[k].jn, 0.15 * c[k].jt);
    if (has("gain"))
        set_impulse(c, c->jn + 1e3, c->jt);
    if (is("pull"))
        set_impulse(c, -1, 0);
    if (is("rough"))
        set_impulse(c, c->jn + 0.01, c->jt);
    c->a->vx += has("nan") ? NAN : is("unbalanced");
    return NULL;
}

static void place_badly(const carom_plugin_set *set)
{
    const carom_plugin_shapes *shapes = set->shapes;
    const double rise = has("rising") ? 1e3 : has("falling") ? -1e3 : has("clocked") ? -1e-3 : 0;
    for (size_t k = 0; shapes && k < set->bodies->count; k++) {
        carom_plugin_put(shapes->out_x, k, carom_plugin_get(shapes->x, k) + (has("far") ? 1e6 : 0));
        carom_plugin_put(shapes->out_y, k,
                         carom_plugin_get(shapes->y, k) + (shapes->z.data ? 0 : rise));
        carom_plugin_put(shapes->out_z, k, carom_plugin_get(shapes->z, k) + rise);
        carom_plugin_put(shapes->out_angle, k, carom_plugin_get(shapes->angle, k));
    }
}

static void answer_badly(void *state)
{
    if (!is("silent"))
        answer(state);
    place_badly(((struct solver *)state)->set);
}

static double a_microsecond_for_each_solve(void *state)
{
    (void)state;
    return 1e-6 * solves;
}

static size_t touching(void *state)
{
    return (*(const carom_plugin_set **)state)->contacts->count; /* both states begin with it */
}

/* The library itself, as a plug-in that takes steps, or any set in 3D. */
struct stepper {
    const carom_plugin_set *set;
    carom_solver *solver;
    int sweeps;
};

static const char *open_stepper(const carom_plugin_set *set, void **state)
{
    struct stepper *s = *state = calloc(1, sizeof *s);
    s->set = set;
    return carom_create(&s->solver) || carom_set_threads(s->solver, set->threads) ||
                   (set->local ? carom_plan_local(s->solver, set->local)
                               : carom_plan(s->solver, set->bodies, set->contacts))
               ? "it cannot plan"
               : NULL;
}

static void forget_sweeps(void *state)
{
    ((struct stepper *)state)->sweeps = 0;
}

static const char *count_sweeps(void *state, int sweeps)
{
    ((struct stepper *)state)->sweeps += sweeps;
    return NULL;
}

static void add_to_first(carom_output column, double amount)
{
    *(float *)column.data += (float)amount;
}

static void scale_impulses(const carom_plugin_set *set, int sweeps)
{
    const carom_contacts *c = set->contacts;
    const carom_column warm[] = {c->jn, c->jt, c->jt_x, c->jt_y, c->jt_z};
    const carom_output out[] = {c->out_jn, c->out_jt, c->out_jt_x, c->out_jt_y, c->out_jt_z};
    const double share = has("scaled") ? 0.15 : 0.9, substeps = set->dt > 0 ? sweeps : 1;
    for (size_t axis = 0; axis < sizeof out / sizeof *out; axis++)
        for (size_t k = 0; out[axis].data && k < c->count; k++)
            carom_plugin_put(out[axis], k,
                             has("lazy") ? substeps * carom_plugin_get(warm[axis], k)
                                         : share * ((float *)out[axis].data)[k]);
}

static void answer_by_library(void *state)
{
    const struct stepper *s = state;
    const carom_plugin_set *set = s->set;
    carom_contacts contacts = *set->contacts;
    if (is("spatial_flat"))
        contacts.out_jt_z.data = NULL;
    carom_set_sweeps(s->solver, is("spatial_idle") ? 0 : s->sweeps);
    if (set->kind & CAROM_PLUGIN_STEP)
        carom_step(s->solver, set->bodies, &contacts, set->dt, NULL, NULL);
    else if (set->local)
        carom_solve_local(s->solver, set->local, NULL);
    else
        carom_solve(s->solver, set->bodies, &contacts, NULL);
    if (is("spatial_spinning"))
        add_to_first(set->bodies->out_omega_x, 1);
    if (is("spatial_rough"))
        add_to_first(contacts.out_jt_y, 100);
    if (carom_this_plugin.traits & CAROM_PLUGIN_IMPULSES_ONLY && !has("impulses"))
        scale_impulses(set, s->sweeps);
    if (has("wild"))
        add_to_first(set->bodies->out_dx, 1e6);
    for (size_t k = 0; has("hasty") && k < set->bodies->count; k++)
        ((float *)set->bodies->out_dy.data)[k] *= 2;
    if (has("hot"))
        add_to_first(contacts.out_warm_jn, 1e6);
    place_badly(set);
}

static void close_stepper(void *state)
{
    carom_destroy(((struct stepper *)state)->solver);
    free(state);
}

__attribute__((constructor)) static void choose_fault(void)
{
    Dl_info self;
    dladdr(name, &self);
    sscanf(strrchr(self.dli_fname, '/') + 1, "%63[^.]", name);
    if (is("stillborn"))
        abort();
    carom_plugin *api = &carom_this_plugin;
    *api = example;
    api->name = name;
    api->version += is("future");
    api->restore = restore_badly;
    api->solve = is("hollow") ? NULL : solve_badly;
    api->answer = answer_badly;
    api->takes ^= is("solid") ? CAROM_PLUGIN_2D | CAROM_PLUGIN_3D : 0;
    api->takes |= has("engine") || has("step") ? CAROM_PLUGIN_STEP : 0;
    api->touching = has("engine") ? touching : NULL;
    api->seconds = has("clocked") ? a_microsecond_for_each_solve : NULL;
    const unsigned kinds = CAROM_PLUGIN_NETWORK | CAROM_PLUGIN_TOLERANCE | CAROM_PLUGIN_PAIRS;
    if (has("stepper") || has("spatial"))
        *api = (carom_plugin){
            sizeof *api,
            CAROM_PLUGIN_VERSION,
            name,
            CAROM_PLUGIN_STEP | (has("stepper") ? CAROM_PLUGIN_2D : CAROM_PLUGIN_3D | kinds),
            CAROM_PLUGIN_THREADED | (has("lazy") || has("scaled") || has("short") || has("impulses")
                                         ? CAROM_PLUGIN_IMPULSES_ONLY
                                         : 0),
            CAROM_FLOAT,
            open_stepper,
            forget_sweeps,
            count_sweeps,
            answer_by_library,
            close_stepper,
            api->touching,
            NULL};
    api->takes |= has("any_law") ? CAROM_PLUGIN_COMPLIANCE | CAROM_PLUGIN_LOCAL : 0;
}
