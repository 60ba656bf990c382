#include "generate.h"

#include "builder.h"
#include "suite/solve/solve_set.h"
#include "suite/util/text.h"
#include "suite/verify/local_form.h"
#include "vary_further.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const struct generator {
    const char *name;
    void (*build)(struct builder *builder);
    enum space_index space;
    enum outline outline;
    enum recipe_state first, last; /* of the states that it has; the first is its default */
    bool can_be_shared;
} generators[] = {
    {"pairs", build_pairs, SPACE_2D, OUTLINE_CAPSULES, STATE_PAIRS, STATE_PAIRS, false},
    {"hex", build_hex, SPACE_2D, OUTLINE_CAPSULES, STATE_USUAL, STATE_REST, true},
    {"pile", build_pile, SPACE_2D, OUTLINE_CAPSULES, STATE_USUAL, STATE_REST, true},
    {"bricks", build_bricks, SPACE_2D, OUTLINE_BOXES, STATE_USUAL, STATE_REST, true},
    {"chain", build_chain, SPACE_2D, OUTLINE_NONE, STATE_USUAL, STATE_REST, false},
    {"islands", build_islands, SPACE_2D, OUTLINE_NONE, STATE_USUAL, STATE_REST, false},
    {"drum", build_drum, SPACE_2D, OUTLINE_NONE, STATE_USUAL, STATE_REST, false},
    {"heavy", build_heavy, SPACE_2D, OUTLINE_CAPSULES, STATE_USUAL, STATE_REST, false},
    {"pyramid", build_pyramid, SPACE_2D, OUTLINE_BOXES, STATE_STEP, STATE_STEP, true},
    {"heap", build_pile, SPACE_2D, OUTLINE_CAPSULES, STATE_STEP, STATE_STEP, true},
    {"mixed", build_mixed, SPACE_2D, OUTLINE_NONE, STATE_STEP, STATE_STEP, false},
    {"tumbler", build_tumbler, SPACE_2D, OUTLINE_BOXES, STATE_STEP, STATE_STEP, false},
    {"spheres", build_spheres, SPACE_3D, OUTLINE_SPHERES, STATE_USUAL, STATE_PAIRS, true},
    {"boxes", build_boxes, SPACE_3D, OUTLINE_BOXES, STATE_USUAL, STATE_PAIRS, true},
    {"fcc", build_fcc, SPACE_3D, OUTLINE_SPHERES, STATE_USUAL, STATE_PAIRS, true},
};

static const double dt = GENERATED_DT, gravity = 10;

static const char *const state_names[RECIPE_STATES] = {NULL, "rest", "step", "pairs"};

enum { DEFAULT_SEED = 1 };

const char *generator_name(size_t index)
{
    return index < COUNT_OF(generators) ? generators[index].name : NULL;
}

static size_t find_generator(const char *text)
{
    size_t kind = 0, length = strcspn(text, ":");
    while (kind < COUNT_OF(generators) && (strlen(generators[kind].name) != length ||
                                           strncasecmp(text, generators[kind].name, length) != 0))
        kind++;
    return kind;
}

bool names_generator(const char *text)
{
    return strchr(text, ':') && find_generator(text) < COUNT_OF(generators);
}

static bool parse_setting(struct recipe *recipe, const char *setting)
{
    if (strncmp(setting, "seed=", 5) == 0)
        return parse_whole(setting + 5, &recipe->seed);
    for (size_t k = STATE_REST; k < RECIPE_STATES && strncmp(setting, "state=", 6) == 0; k++) {
        if (strcmp(setting + 6, state_names[k]) == 0) {
            recipe->state = (enum recipe_state)k;
            return true;
        }
    }
    if (strncmp(setting, "varied=", 7) == 0 &&
        (recipe->varied_further = strcmp(setting + 7, "2") == 0))
        return recipe->varied = true;
    bool *flag = strncmp(setting, "shuffle=", 8) == 0      ? &recipe->shuffle
                 : strncmp(setting, "varied=", 7) == 0     ? &recipe->varied
                 : strncmp(setting, "arms=", 5) == 0       ? &recipe->arms
                 : strncmp(setting, "compliant=", 10) == 0 ? &recipe->compliant
                 : strncmp(setting, "local=", 6) == 0      ? &recipe->local
                                                           : NULL;
    if (!flag)
        return false;
    const char *value = strchr(setting, '=') + 1;
    *flag = strcmp(value, "1") == 0;
    return *flag || strcmp(value, "0") == 0;
}

bool recipe_parse_any_size(struct recipe *recipe, const char *text, struct failure *failure)
{
    char copy[128], *rest = copy;
    if (!names_generator(text) || strlen(text) >= sizeof copy)
        return FAIL(failure, "%.100s: not a generated set; write one as pile:100k", text);
    snprintf(copy, sizeof copy, "%s", strchr(text, ':') + 1);
    *recipe = (struct recipe){.kind = find_generator(text), .seed = DEFAULT_SEED};

    const char *size = strsep(&rest, ",");
    uint64_t contacts;
    if (!parse_count(size, &contacts) || strlen(size) >= sizeof recipe->size)
        return FAIL(failure, "%s: \"%s\" is not a count of contacts; write 500, 100k or 1.5M", text,
                    size);
    recipe->contacts = (size_t)contacts;
    snprintf(recipe->size, sizeof recipe->size, "%s", size);
    for (const char *setting; (setting = strsep(&rest, ","));)
        if (!parse_setting(recipe, setting))
            return FAIL(failure,
                        "%s: \"%s\" is not a setting; there are seed=N, shuffle=1, varied=1 or 2, "
                        "arms=1, compliant=1, local=1 and state=rest, step or pairs",
                        text, setting);
    const struct generator *generator = &generators[recipe->kind];
    if (recipe->state > STATE_REST &&
        (generator->first > STATE_USUAL || recipe->state > generator->last))
        return FAIL(failure, "%s: state=%s is for spheres and boxes; in 2D, use %s", text,
                    state_names[recipe->state],
                    recipe->state == STATE_STEP ? "heap or pyramid" : "the set pairs");
    if (recipe->arms && (recipe->state == STATE_PAIRS || generator->first == STATE_PAIRS))
        return FAIL(failure, "%s: arms=1 mixes kinds of contact, and pairs must be of one kind",
                    text);
    if ((recipe->compliant || recipe->local) &&
        (recipe->state == STATE_STEP || generator->first == STATE_STEP))
        return FAIL(failure, "%s: a soft step has no compliance and no local form", text);
    return recipe->state != STATE_REST || generator->first == STATE_USUAL ||
           FAIL(failure, "%s: state=rest is for a network, such as hex or pile; %s %s", text,
                generator->name,
                generator->first == STATE_STEP ? "is a soft step, and stands under gravity already"
                                               : "are impacts, and rest on nothing");
}

bool recipe_parse(struct recipe *recipe, const char *text, struct failure *failure)
{
    return recipe_parse_any_size(recipe, text, failure) &&
           (recipe->contacts <= MOST_GENERATED ||
            FAIL(failure, "%s: the limit is %dM contacts", text, MOST_GENERATED / 1000000));
}

/* The other settings draw numbers for every row in turn, or depend on the order of all of them. */
bool recipe_can_be_shared(const struct recipe *recipe)
{
    return generators[recipe->kind].can_be_shared && recipe->state != STATE_PAIRS &&
           !recipe->shuffle && !recipe->varied && !recipe->arms && !recipe->compliant &&
           !recipe->local;
}

/* Leaves the moving bodies a share of their velocities and no restitution, and kicks them once. */
static bool stand_under_gravity(struct set *set, double share, bool kicks_all)
{
    const enum body_column upward = upward_kick(set);
    set_drop_contact_columns(set, COLUMN(CONTACT_RESTITUTION));
    if (!set_reserve_bodies(set, set->bodies, 0, COLUMN(upward)))
        return false;
    for (size_t body = 0; body < set->bodies; body++) {
        const struct motion own =
            share > 0 ? motion_of(set, body) : (struct motion){ORIGIN, ORIGIN};
        if (share == 0 || !set_is_fixed(set, body))
            put_motion(set, body,
                       (struct motion){times(own.velocity, share), times(own.omega, share)});
        if (kicks_all || set_body_value(set, BODY_INV_MASS, body) > 0)
            reals_put(set->body[upward], body, -gravity * dt);
    }
    return true;
}

/* A soft step in metres, under gravity, and all but still. */
static bool make_standing_step(struct set *set)
{
    if (!stand_under_gravity(set, 1.0 / 1024, true) ||
        !set_reserve_contacts(set, set->contacts, COLUMN(CONTACT_SEPARATION)))
        return false;
    for (size_t row = 0; row < set->contacts; row++)
        reals_put(set->contact[CONTACT_FRICTION], row, 0.6f);
    set->capture = (struct capture){.present = true, .settings = default_settings()};
    set->capture.settings.dt = dt;
    return true;
}

/* Gives one round contact in four its arms instead. */
static bool mix_in_arms(struct set *set)
{
    if (!reals_present(set->contact[CONTACT_RA]))
        return true;
    if (!set_reserve_contacts(set, set->contacts, ARM_COLUMNS & set_space(set)->contact_columns))
        return false;
    set->outline = OUTLINE_NONE;
    for (size_t row = 1; row < set->contacts; row += 4) {
        set_give_arms(set, row);
        EACH_COLUMN (k, ROUND_COLUMNS)
            reals_put(set->contact[k], row, 0);
    }
    return true;
}

/* Moves row k to row order[k]. */
static void permute(void *column, size_t element, const uint32_t *order, size_t count,
                    char *scratch)
{
    if (!column)
        return;
    for (size_t k = 0; k < count; k++)
        memcpy(scratch + order[k] * element, (char *)column + k * element, element);
    memcpy(column, scratch, count * element);
}

/* The two points of a face stay together, and a last row with no partner stays last. `groups` has
 * room for two for each row. */
static void order_faces(const struct set *set, struct random *random, uint32_t *order,
                        uint32_t *groups)
{
    uint32_t *first = groups + set->contacts, count = 0, row = 0;
    for (; row + 1 < set->contacts;
         row += 1 + (set->a[row] == set->a[row + 1] && set->b[row] == set->b[row + 1]))
        first[count++] = row;
    first[count] = order[row] = row;
    random_order(random, order, count);
    for (uint32_t k = 0; k < count; k++)
        groups[order[k]] = k;
    for (uint32_t k = 0, next = 0; k < count; k++)
        for (row = first[groups[k]]; row < first[groups[k] + 1]; row++)
            order[row] = next++;
}

static bool shuffle(struct set *set, struct random *random, bool has_faces)
{
    size_t rows = (set->bodies > set->contacts ? set->bodies : set->contacts) + 1;
    uint32_t *order = calloc(rows, sizeof *order);
    void *scratch = malloc(rows * sizeof(double));
    bool good = order && scratch;
    if (good) {
        random_order(random, order, set->bodies);
        for (size_t k = 0; k < SHAPE_COLUMNS; k++)
            permute(set->shape[k], sizeof(double), order, set->bodies, scratch);
        for (size_t k = 0; k < BODY_COLUMNS; k++)
            permute(reals_data(set->body[k]), reals_bytes(set->body[k], 1), order, set->bodies,
                    scratch);
        for (size_t k = 0; k < set->contacts; k++) {
            set->a[k] = order[set->a[k]];
            set->b[k] = order[set->b[k]];
        }
        if (has_faces)
            order_faces(set, random, order, scratch);
        else
            random_order(random, order, set->contacts);
        for (size_t k = 0; k < CONTACT_COLUMNS; k++)
            permute(reals_data(set->contact[k]), reals_bytes(set->contact[k], 1), order,
                    set->contacts, scratch);
        permute(set->a, sizeof(uint32_t), order, set->contacts, scratch);
        permute(set->b, sizeof(uint32_t), order, set->contacts, scratch);
    }
    free(order);
    free(scratch);
    return good;
}

/* A contact's impulses are drawn as the speeds that they would give its lighter body. */
static void vary_contact(struct set *set, struct random *random, size_t row, column_mask columns)
{
    static const struct {
        column_mask columns;
        bool is_impulse;
        double least, most;
    } ranges[] = {
        {COLUMN(CONTACT_FRICTION), false, 0.1, 0.8},
        {COLUMNS(CONTACT_RESTITUTION, CONTACT_TANGENTIAL_RESTITUTION), false, 0, 0.8},
        {COLUMN(CONTACT_BIAS) | SURFACE_COLUMNS, false, -0.5, 0.5},
        {COLUMN(CONTACT_SEPARATION), false, -0.02, 0.02},
        {COLUMN(CONTACT_ROLLING_RESISTANCE), false, 0, 0.1},
        {COLUMN(CONTACT_JR) | COLUMNS(CONTACT_JR_X, CONTACT_JR_Z), true, -0.01, 0.01},
        {WARM_COLUMNS & ~COLUMN(CONTACT_JN), true, -0.02, 0.02},
        {COLUMN(CONTACT_JN), true, 0, 0.2},
    };
    const double inv_mass = fmax(set_body_value(set, BODY_INV_MASS, set->a[row]),
                                 set_body_value(set, BODY_INV_MASS, set->b[row]));
    for (size_t r = 0; r < COUNT_OF(ranges); r++) {
        const double unit = !ranges[r].is_impulse ? 1 : inv_mass > 0 ? 1 / inv_mass : 0;
        EACH_COLUMN (k, ranges[r].columns & columns) {
            /* A 0 may take another path through the law. */
            const double value = unit * random_between(random, ranges[r].least, ranges[r].most);
            reals_put(set->contact[k], row, random_below(random, 4) > 0 ? value : 0);
        }
    }
    if (columns & COLUMN(CONTACT_SEPARATION) &&
        random_below(random, 64) == 0) /* enough for the fastest push */
        reals_put(set->contact[CONTACT_SEPARATION], row, -0.5);
}

/* A normal along an axis hides the terms of the others. A manifold's two points tilt alike. */
static void tilt_normal(struct set *set, size_t row)
{
    const struct space *space = set_space(set);
    struct random random = {scramble(row / 2)};
    double n[MOST_AXES], square = 0;
    for (size_t k = 0; k < space->dimensions; k++) {
        n[k] = set_contact_value(set, space->normal[k], row) + random_between(&random, -0.3, 0.3);
        square += n[k] * n[k];
    }
    for (size_t k = 0; k < space->dimensions; k++)
        reals_put(set->contact[space->normal[k]], row, n[k] / sqrt(square));
}

/* Brings every part of the law into play. The contacts no longer follow from the shapes. */
static bool vary(struct set *set, struct random *random)
{
    const struct space *space = set_space(set);
    const struct procedure *procedure = procedure_of(set);
    const column_mask columns =
        space->contact_columns & set_model(set)->contact_columns &
        ~(NORMAL_COLUMNS | ROUND_COLUMNS | ARM_COLUMNS | COLUMN(CONTACT_COMPLIANCE));
    if (!set_reserve_bodies(set, set->bodies, 0, KICK_COLUMNS & space->body_columns) ||
        !set_reserve_contacts(set, set->contacts, columns))
        return false;
    set->outline = OUTLINE_NONE;
    shake(set, 1, random->state);
    for (size_t body = 0; body < set->bodies; body++) {
        for (size_t k = 0; k < space->velocities; k++)
            reals_put(set->body[space->kick[k]], body, random_between(random, -0.2, 0.2));
        for (size_t k = 0; k < space->dimensions && set_is_fixed(set, body); k++)
            reals_put(set->body[space->velocity[k]], body, random_between(random, -0.2, 0.2));
    }
    /* The last body takes one manifold in 8, and so overflows the colours. */
    const uint32_t hub = (uint32_t)set->bodies - 1;
    for (size_t row = 0; row < set->contacts; row++) {
        if (procedure->is_planned && row / 2 % 8 == 7 && set->a[row] != hub)
            set->b[row] = hub;
        tilt_normal(set, row);
        vary_contact(set, random, row, columns);
    }
    if (procedure->converges) {
        set->capture = (struct capture){.present = true, .settings = default_settings()};
        set->capture.settings.bounce_below = -0.25;
    }
    return true;
}

/* From a hundredth to a half of the lighter body's inverse mass. A varied set has zeros too. */
static bool give_compliance(struct set *set, struct random *random, bool has_zeros)
{
    if (!set_reserve_contacts(set, set->contacts, COLUMN(CONTACT_COMPLIANCE)))
        return false;
    set->outline = OUTLINE_NONE;
    for (size_t row = 0; row < set->contacts; row++) {
        const double inv_mass = fmax(set_body_value(set, BODY_INV_MASS, set->a[row]),
                                     set_body_value(set, BODY_INV_MASS, set->b[row]));
        if (!has_zeros || random_below(random, 4) > 0)
            reals_put(set->contact[CONTACT_COMPLIANCE], row,
                      (inv_mass > 0 ? inv_mass : 1) * random_between(random, 0.01, 0.5));
    }
    return true;
}

/* Shrinks each entry off the diagonal by a share of its own, so that W is not symmetric. */
static void skew(const struct set *set, struct random *random)
{
    const size_t d = set_space(set)->dimensions;
    const struct local_problem *w = &set->local;
    for (size_t row = 0; row < set->contacts; row++)
        for (size_t k = w->starts[row] * d * d; k < w->starts[row + 1] * d * d; k++)
            if (w->block_columns[k / (d * d)] != row || k / d % d != k % d)
                reals_put(w->entries, k, reals_at(w->entries, k) * random_between(random, 0.9, 1));
}

static bool take_out_bodies(struct set *set, struct random *random, bool skews,
                            struct failure *failure)
{
    struct set rigid = *set;
    const bool good =
        local_form_of(set, &rigid, settings_for(open_settings(), &rigid).bounce_below, failure);
    set_release(&rigid);
    if (good && skews)
        skew(set, random);
    return good;
}

bool generate(struct set *set, const char *text, struct failure *failure)
{
    return generate_in(PRECISION_SINGLE, set, text, failure);
}

bool generate_in(enum precision precision, struct set *set, const char *text,
                 struct failure *failure)
{
    return generate_share(precision, set, text, NULL, failure);
}

bool generate_share(enum precision precision, struct set *set, const char *text,
                    struct ranks *ranks, struct failure *failure)
{
    struct recipe recipe;
    *set = (struct set){.bodies = 0};
    if (!(ranks ? recipe_parse_any_size : recipe_parse)(&recipe, text, failure))
        return false;
    const struct generator *generator = &generators[recipe.kind];
    const char *name = generator->name;
    const enum recipe_state state = recipe.state ? recipe.state : generator->first;
    *set = (struct set){.space = generator->space, .outline = generator->outline};
    if (ranks)
        set->whole = (struct whole){ranks, .contacts = recipe.contacts};
    struct builder builder = {set,
                              {recipe.seed},
                              recipe.contacts,
                              .at_rest = state == STATE_REST,
                              .is_step = state == STATE_STEP};
    (state == STATE_PAIRS ? build_pairs : generator->build)(&builder);
    builder_end(&builder);
    const bool has_faces = builder.is_step && set->space == SPACE_2D && set_is_general(set);
    /* Pairs are in random order already. */
    if (builder.failed || (builder.at_rest && !stand_under_gravity(set, 0, false)) ||
        (builder.is_step && !make_standing_step(set)) || (recipe.arms && !mix_in_arms(set)) ||
        (recipe.varied && !vary(set, &builder.random)) ||
        (recipe.shuffle && state != STATE_PAIRS && !shuffle(set, &builder.random, has_faces)) ||
        (recipe.varied_further && !vary_further(set, &builder.random)) ||
        (recipe.compliant && !give_compliance(set, &builder.random, recipe.varied)) ||
        (precision == PRECISION_DOUBLE && !set_widen(set)))
        return FAIL(failure, "%s:%s: %s", name, recipe.size,
                    builder.fault ? builder.fault : "out of memory");
    append(set->label, sizeof set->label, "%s%s/%s", name, recipe.shuffle ? "-shuffled" : "",
           recipe.size);
    if (recipe.seed != DEFAULT_SEED)
        append(set->suffix, sizeof set->suffix, "/seed:%" PRIu64, recipe.seed);
    if (recipe.state != STATE_USUAL)
        append(set->suffix, sizeof set->suffix, "/state:%s", state_names[recipe.state]);
    if (recipe.arms)
        append(set->suffix, sizeof set->suffix, "/arms:1");
    if (recipe.varied)
        append(set->suffix, sizeof set->suffix, "/varied:%d", 1 + recipe.varied_further);
    if (recipe.compliant)
        append(set->suffix, sizeof set->suffix, "/compliant:1");
    if (recipe.local)
        append(set->suffix, sizeof set->suffix, "/local:1");
    return !recipe.local || take_out_bodies(set, &builder.random, recipe.varied_further, failure);
}

void shake(struct set *set, double speed, uint64_t seed)
{
    const struct space *space = set_space(set);
    struct random random = {scramble(seed)};
    for (size_t body = 0; body < set->bodies; body++) {
        const double m = set_body_value(set, BODY_INV_MASS, body);
        double tensor[TENSOR_ENTRIES], change[MOST_VELOCITIES] = {0};
        set_inv_inertia(set, body, tensor);
        const struct principal_axes axes = principal_axes_of(tensor);
        for (size_t k = 0; k < space->dimensions; k++)
            change[k] = random_between(&random, -speed, speed);
        for (size_t k = 0; k < space->spins; k++) {
            /* The spin that carries as much energy as the speed does. */
            const double most = m > 0 ? speed * sqrt(fmax(axes.value[k], 0) / m) : 0;
            const double spin = random_between(&random, -most, most);
            for (size_t axis = 0; axis < space->spins; axis++)
                change[space->dimensions + axis] += spin * axes.axis[k][axis];
        }
        for (size_t k = 0; m > 0 && k < space->velocities; k++) {
            const struct reals velocity = set->body[space->velocity[k]];
            reals_put(velocity, body, reals_at(velocity, body) + change[k]);
        }
    }
}
