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

static int is(const char *fault)
{
    return strcmp(name, fault) == 0;
}

static void restore_badly(void *state)
{
    static int calls;
    struct solver *s = state;
    if (!is("forgetful") || calls++ < 2)
        restore(state);
    if (is("scribbler"))
        ((double *)s->set->contacts->nx.data)[0] += 1e-12;
}

static const char *solve_badly(void *state, int sweeps)
{
    static int calls;
    struct solver *s = state;
    if (is("crash"))
        abort();
    if (is("quitter"))
        exit(0);
    while (is("hang"))
        pause();
    if (is("failing") || (is("late") && ++calls > 2))
        return "no\033[0m luck";
    if (is("noisy"))
        printf("solving %d\n", fesetround(FE_UPWARD));
    if (!strstr(name, "idle"))
        solve(state, sweeps);
    struct contact *c = s->contacts;
    if (strstr(name, "gain"))
        set_impulse(c, c->jn + 1e3, c->jt);
    if (is("pull"))
        set_impulse(c, -1, 0);
    if (is("rough"))
        set_impulse(c, c->jn + 0.01, c->jt);
    c->a->vx += strstr(name, "nan") ? NAN : is("unbalanced");
    return NULL;
}

static void answer_badly(void *state)
{
    const struct solver *s = state;
    if (!is("silent"))
        answer(state);
    for (size_t k = 0; s->set->shapes && k < s->set->bodies->count; k++) {
        PUT(shapes, out_x, GET(shapes, x));
        PUT(shapes, out_y, GET(shapes, y) + (is("engine_rising") - is("engine_falling")) * 1e3);
        PUT(shapes, out_angle, GET(shapes, angle));
    }
}

static size_t touching(void *state)
{
    return ((struct solver *)state)->set->contacts->count;
}

/* The library itself, as a plug-in that takes steps. */
struct stepper {
    const carom_plugin_set *set;
    carom_solver *solver;
};

static const char *open_stepper(const carom_plugin_set *set, void **state)
{
    struct stepper *s = *state = calloc(1, sizeof *s);
    s->set = set;
    return carom_create(&s->solver) || carom_set_threads(s->solver, set->threads) ||
                   carom_plan(s->solver, set->bodies, set->contacts)
               ? "it cannot plan"
               : NULL;
}

static void do_nothing(void *state)
{
    (void)state;
}

static const char *no_sweeps(void *state, int sweeps)
{
    (void)state;
    (void)sweeps;
    return NULL;
}

static void step(void *state)
{
    const struct stepper *s = state;
    carom_step(s->solver, s->set->bodies, s->set->contacts, s->set->dt, NULL, NULL);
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
    api->takes |= strstr(name, "engine") || strstr(name, "step") ? CAROM_PLUGIN_STEP : 0;
    api->touching = strstr(name, "engine") ? touching : NULL;
    if (is("stepper"))
        *api = (carom_plugin){sizeof *api,
                              CAROM_PLUGIN_VERSION,
                              name,
                              CAROM_PLUGIN_2D | CAROM_PLUGIN_STEP,
                              CAROM_PLUGIN_THREADED,
                              CAROM_FLOAT,
                              open_stepper,
                              do_nothing,
                              no_sweeps,
                              step,
                              close_stepper,
                              NULL,
                              NULL};
}
