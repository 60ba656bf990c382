#include "generate.h"

#include "builder.h"
#include "suite/util/text.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const struct {
    const char *name;
    void (*build)(struct builder *builder);
    const char *why_no_rest; /* null for a network */
} generators[] = {
    {"pairs", build_pairs, "pairs are impacts, and rest on nothing"},
    {"hex", build_hex, NULL},
    {"pile", build_pile, NULL},
    {"bricks", build_bricks, NULL},
    {"chain", build_chain, NULL},
    {"islands", build_islands, NULL},
    {"drum", build_drum, NULL},
    {"heavy", build_heavy, NULL},
    {"pyramid", build_pyramid, "pyramid is a soft step, and stands under gravity already"},
    {"heap", build_heap, "heap is a soft step, and stands under gravity already"},
};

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
    if (strcmp(setting, "state=rest") == 0) {
        recipe->at_rest = true;
        return true;
    }
    recipe->shuffle = strcmp(setting, "shuffle=1") == 0;
    return recipe->shuffle || strcmp(setting, "shuffle=0") == 0;
}

bool recipe_parse(struct recipe *recipe, const char *text, struct failure *failure)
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
    if (contacts > MOST_GENERATED)
        return FAIL(failure, "%s: the limit is %dM contacts", text, MOST_GENERATED / 1000000);
    recipe->contacts = (size_t)contacts;
    snprintf(recipe->size, sizeof recipe->size, "%s", size);
    for (const char *setting; (setting = strsep(&rest, ","));)
        if (!parse_setting(recipe, setting))
            return FAIL(failure,
                        "%s: \"%s\" is not a setting; there are seed=N, shuffle=1 and state=rest",
                        text, setting);
    const char *reason = generators[recipe->kind].why_no_rest;
    return !recipe->at_rest || !reason ||
           FAIL(failure, "%s: state=rest is for a network, such as hex or pile; %s", text, reason);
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

/* The two points of a manifold stay together, and a last row with no partner stays last. */
static void order_contacts(const struct set *set, struct random *random, uint32_t *order)
{
    const bool in_twos = joins_manifolds(set->capture.settings);
    random_order(random, order, in_twos ? set->contacts / 2 : set->contacts);
    for (size_t row = set->contacts; in_twos && row-- > 0;)
        order[row] =
            (uint32_t)(row / 2 < set->contacts / 2 ? 2 * (size_t)order[row / 2] + row % 2 : row);
}

static bool shuffle(struct set *set, struct random *random)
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
        order_contacts(set, random, order);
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

bool recipe_build(const struct recipe *recipe, struct set *set, struct failure *failure)
{
    const char *name = generators[recipe->kind].name;
    *set = (struct set){.bodies = 0};
    struct builder builder = {.set = set,
                              .random = {recipe->seed},
                              .wanted = recipe->contacts,
                              .at_rest = recipe->at_rest};
    generators[recipe->kind].build(&builder);
    if (recipe->at_rest)
        bring_to_rest(&builder);
    /* Pairs are in random order already. */
    if (builder.failed || (recipe->shuffle && !set->pair_step && !shuffle(set, &builder.random)))
        return FAIL(failure, "%s:%s: out of memory", name, recipe->size);
    append(set->label, sizeof set->label, "%s%s/%s", name, recipe->shuffle ? "-shuffled" : "",
           recipe->size);
    if (recipe->seed != DEFAULT_SEED)
        append(set->suffix, sizeof set->suffix, "/seed:%" PRIu64, recipe->seed);
    if (recipe->at_rest)
        append(set->suffix, sizeof set->suffix, "/state:rest");
    return true;
}

bool generate(struct set *set, const char *text, struct failure *failure)
{
    struct recipe recipe;
    *set = (struct set){.bodies = 0};
    return recipe_parse(&recipe, text, failure) && recipe_build(&recipe, set, failure);
}

void shake(struct set *set, double speed, uint64_t seed)
{
    struct random random = {scramble(seed)};
    for (size_t body = 0; body < set->bodies; body++) {
        double m = set_body_value(set, BODY_INV_MASS, body),
               i = set_body_value(set, BODY_INV_INERTIA, body);
        /* The spin that carries as much energy as the speed does. */
        const double most[VELOCITIES] = {speed, speed, m > 0 ? speed * sqrt(i / m) : 0};
        for (size_t k = 0; k < VELOCITIES; k++) {
            double change = random_between(&random, -most[k], most[k]);
            if (m > 0)
                reals_put(set->body[k], body, set_body_value(set, k, body) + change);
        }
    }
}
