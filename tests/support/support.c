#include "support.h"

#ifdef HAVE_SIMDE
extern const struct kernel kernel_avx512_simde;
#endif

carom_solver *shared_solver(void)
{
    static carom_solver *solver;
    if (!solver)
        CHECK(carom_create(&solver) == CAROM_OK);
    return solver;
}

const struct kernel *kernel_at(size_t index, bool exact_only)
{
    for (const struct kernel *const *kernel = kernel_table; *kernel; kernel++)
        if (!kernel_obstacle(*kernel) && !(exact_only && (*kernel)->inexact) && index-- == 0)
            return *kernel;
#ifdef HAVE_SIMDE
    if (index == 0)
        return &kernel_avx512_simde;
#endif
    return NULL;
}

const struct kind_loops *loops_of(const struct kernel *kernel, enum model_index model,
                                  const struct kind *kind)
{
    return kernel->loops->of[PRECISION_SINGLE][model][kind_index(kind)];
}

struct kind_loops *own_loops(struct kernel *copy, enum model_index model, const struct kind *kind)
{
    static struct kernel_loops table;
    static struct kind_loops loops[MOST_KINDS];
    const size_t index = kind_index(kind);
    table = *copy->loops;
    loops[index] = *loops_of(copy, model, kind);
    table.of[PRECISION_SINGLE][model][index] = &loops[index];
    copy->loops = &table;
    return &loops[index];
}

static bool arrange_as_asked(struct plan *plan, size_t threads, size_t tile)
{
    return (tile ? plan_arrange_by_tile : schedule_tiled.arrange)(plan, threads, tile);
}

const struct schedule *forced_tiles(void)
{
    static struct schedule forced;
    forced = schedule_tiled;
    forced.suits = NULL;
    forced.arrange = arrange_as_asked;
    return &forced;
}

static void reserve(struct set *set, size_t bodies, size_t contacts, bool general, bool simple)
{
    const unsigned radii = COLUMN(CONTACT_RA) | COLUMN(CONTACT_RB);
    const unsigned arms =
        COLUMN(CONTACT_RAX) | COLUMN(CONTACT_RAY) | COLUMN(CONTACT_RBX) | COLUMN(CONTACT_RBY);
    const unsigned columns =
        COLUMN(simple ? CONTACT_TANGENTIAL_RESTITUTION : RIGID_CONTACT_COLUMNS) - 1;
    *set = (struct set){.label = "test", .bodies = bodies, .contacts = contacts};
    CHECK(set_reserve_bodies(set, bodies, 0, simple ? 0 : COLUMN(BODY_COLUMNS_2D) - 1));
    CHECK(set_reserve_contacts(set, contacts, columns & ~(general ? radii : arms)));
}

static void put(const struct reals *columns, size_t count, size_t row, const float *values)
{
    for (size_t k = 0; k < count; k++)
        if (columns[k].singles)
            columns[k].singles[row] = values[k];
}

void set_from_specs(struct set *set, const struct body_spec *bodies, size_t body_count,
                    const struct contact_spec *contacts, size_t contact_count, bool general)
{
    reserve(set, body_count, contact_count, general, false);
    for (size_t k = 0; k < body_count; k++) {
        const struct body_spec *b = &bodies[k];
        put(set->body, BODY_COLUMNS_2D, k,
            (float[BODY_COLUMNS_2D]){b->vx, b->vy, b->omega, 1 / b->mass, 1 / b->inertia, 0,
                                     b->kick_y});
    }
    for (size_t k = 0; k < contact_count; k++) {
        const struct contact_spec *c = &contacts[k];
        set->a[k] = c->a;
        set->b[k] = c->b;
        put(set->contact, RIGID_CONTACT_COLUMNS, k,
            (float[RIGID_CONTACT_COLUMNS]){c->nx, c->ny, c->ra, c->rb, c->rax - c->ra * c->nx,
                                           c->ray - c->ra * c->ny, c->rb * c->nx, c->rb * c->ny,
                                           c->friction, c->restitution, c->beta, c->bias});
    }
}

/* One value in eight is a zero of either sign. */
static float draw(struct random *random, double low, double high)
{
    uint32_t kind = random_below(random, 16);
    return kind == 0 ? 0.0f : kind == 1 ? -0.0f : (float)random_between(random, low, high);
}

static void draw_rows(struct set *set, struct random *random, bool all_move)
{
    for (size_t row = 0; row < set->bodies; row++) {
        float values[BODY_COLUMNS_2D];
        for (size_t k = 0; k < BODY_COLUMNS_2D; k++) {
            bool is_mass = k == BODY_INV_MASS || k == BODY_INV_INERTIA;
            values[k] = !is_mass   ? draw(random, -2, 2)
                        : all_move ? (float)random_between(random, 0.1, 4)
                                   : draw(random, 0.1, 4);
        }
        if (!all_move && random_below(random, 10) == 0)
            values[BODY_INV_MASS] = values[BODY_INV_INERTIA] = 0;
        put(set->body, BODY_COLUMNS_2D, row, values);
    }
    for (size_t row = 0; row < set->contacts; row++) {
        float values[RIGID_CONTACT_COLUMNS];
        for (size_t k = 0; k < RIGID_CONTACT_COLUMNS; k++)
            values[k] = draw(
                random, k >= CONTACT_FRICTION && k != CONTACT_BIAS && k != CONTACT_JT ? 0 : -1, 1);
        double x = values[CONTACT_NX], y = x == 0 ? 1 : values[CONTACT_NY],
               length = sqrt(x * x + y * y);
        values[CONTACT_NX] = (float)(x / length);
        values[CONTACT_NY] = (float)(y / length);
        if (random_below(random, 20) == 0)
            values[CONTACT_FRICTION] = INFINITY;
        put(set->contact, RIGID_CONTACT_COLUMNS, row, values);
    }
}

void random_network(struct set *set, uint64_t seed, size_t bodies, size_t contacts, bool general)
{
    struct random random = {seed};
    reserve(set, bodies, contacts, general, false);
    draw_rows(set, &random, false);
    /* Odd seeds give a narrow graph, and one seed in four gives body 0 enough to overflow. */
    const size_t span = seed % 2 && bodies > 8 ? 6 : bodies - 1;
    for (size_t row = 0; row < contacts; row++) {
        size_t a = seed % 4 == 0 && row % 2 ? 0 : random_below(&random, bodies),
               apart = 1 + random_below(&random, span);
        set->a[row] = (uint32_t)a;
        set->b[row] = (uint32_t)(a + apart < bodies  ? a + apart
                                 : span < bodies - 1 ? a - apart
                                                     : a + apart - bodies);
    }
}

void random_pairs(struct set *set, uint64_t seed, size_t contacts, bool general, bool simple)
{
    struct random random = {seed};
    reserve(set, 2 * contacts, contacts, general, simple);
    draw_rows(set, &random, simple && seed % 2);
    for (size_t row = 0; row < contacts; row++) {
        set->a[row] = (uint32_t)row;
        set->b[row] = (uint32_t)(contacts + row);
    }
    CHECK(set_mark_as_pairs(set) == SIZE_MAX);
}

void mix_kinds(struct set *set, uint64_t seed, unsigned percent)
{
    struct random random = {seed};
    CHECK(set_reserve_contacts(set, set->contacts, ROUND_COLUMNS));
    for (size_t row = 0; row < set->contacts; row++) {
        if (random_below(&random, 100) >= percent)
            continue;
        EACH_COLUMN (k, ARM_COLUMNS & set_space(set)->contact_columns)
            reals_put(set->contact[k], row, 0);
        reals_put(set->contact[CONTACT_RA], row, random_between(&random, 0.1, 1));
        reals_put(set->contact[CONTACT_RB], row, random_below(&random, 4) * 0.25);
    }
}

void generate_or_fail(struct set *set, const char *recipe)
{
    struct failure failure;
    EXPECT(generate(set, recipe, &failure), "%s", failure.text);
}

struct measured_solve solve_or_fail(const struct kernel *kernel, const struct set *set,
                                    struct settings settings, struct solution *solution)
{
    struct failure failure;
    struct measured_solve measured;
    CHECK(solution_create(solution, set));
    EXPECT(kernel ? solve_and_measure(shared_solver(), set, settings,
                                      (struct variant){.kernel = kernel}, solution, &measured,
                                      &failure)
                  : solve_and_measure_reference(set, settings, solution, &measured, &failure),
           "%s", failure.text);
    return measured;
}

struct verdict verify_or_fail(const struct set *set, struct settings settings,
                              struct variant variant)
{
    struct verifier verifier;
    struct verdict verdict;
    struct failure failure;
    EXPECT(verifier_open(&verifier, shared_solver(), set, settings, &failure) &&
               verify_variant(&verifier, variant, &verdict, &failure),
           "%s", failure.text);
    verifier_close(&verifier);
    return verdict;
}

uint64_t checksum_of(const struct set *set, struct settings settings, struct variant variant,
                     carom_outcome *outcome)
{
    struct failure failure;
    struct solution solution;
    CHECK(solution_create(&solution, set));
    EXPECT(solve_set(shared_solver(), set, settings, variant, &solution, outcome, &failure), "%s",
           failure.text);
    uint64_t checksum = solution_checksum(&solution);
    solution_release(&solution);
    return checksum;
}

struct settings with_sweeps(int sweeps)
{
    struct settings settings = default_settings();
    settings.sweeps = sweeps;
    return settings;
}
