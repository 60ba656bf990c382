#include "load_set.h"

#include "suite/formats/table/force_columns.h"
#include "suite/scene/collide/find.h"
#include "suite/scene/generate/generate.h"
#include "suite/scene/gravity.h"
#include "suite/scene/motion.h"
#include "suite/scene/statics/accuracy.h"
#include "suite/scene/statics/rounding.h"
#include "suite/solve/solve_set.h"
#include "suite/util/free_memory.h"
#include "suite/util/progress.h"
#include "suite/util/text.h"

#include <errno.h>
#include <limits.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define WARN(options, place, ...) warn_at((options)->read.warn, place, NO_LINE, __VA_ARGS__)

struct load_options default_load_options(void)
{
    return (struct load_options){.read.radius = NAN,
                                 .gap = NAN,
                                 .shake = NAN,
                                 .friction = NAN,
                                 .restitution = NAN,
                                 .tangential_restitution = NAN,
                                 .compliance = NAN,
                                 .wall_friction = NAN,
                                 .gravity = NAN,
                                 .dt = NAN,
                                 .walls.floor = NAN};
}

bool is_generated(const char *input)
{
    return names_generator(input) && access(input, F_OK) != 0;
}

/* Besides the set itself. The figures are peaks, measured on generated sets of 1M contacts. */
static double bytes_to_use(double bodies, double contacts, enum precision precision,
                           enum set_use use)
{
    const double width = (double)precision_bytes(precision);
    const double solving = (22 + 12 * width) * bodies + (35 + 15 * width) * contacts;
    return use == TO_BE_WRITTEN  ? 0
           : use == TO_BE_SOLVED ? solving
                                 : solving + 12.5 * width * contacts;
}

/* Until it is made, a set is taken to be like a pile. */
bool memory_allows_generating(double contacts, const char *input,
                              const struct load_options *options, struct failure *failure)
{
    const enum precision precision = precision_of_type(options->precision);
    return free_memory_allows((precision == PRECISION_DOUBLE ? 100 : 60) * contacts +
                                  bytes_to_use(contacts / 2, contacts, precision, options->use),
                              input, failure);
}

bool check_set_name(const char *input, const struct load_options *options, struct failure *failure)
{
    struct recipe recipe;
    if (is_generated(input))
        return recipe_parse(&recipe, input, failure) &&
               memory_allows_generating((double)recipe.contacts, input, options, failure);
    if (access(input, R_OK) == 0)
        return true;
    failure_write(failure, "%s: %s", input, strerror(errno));
    if (!strchr(input, '/')) {
        append(failure->text, sizeof failure->text,
               "; a generated set is NAME:SIZE, such as pile:100k, from");
        for (size_t k = 0; generator_name(k); k++)
            append(failure->text, sizeof failure->text, "%s %s", k > 0 ? "," : "",
                   generator_name(k));
    }
    return false;
}

static bool touches_fixed(const struct set *set, size_t row)
{
    return set_is_fixed(set, set->a[row]) || set_is_fixed(set, set->b[row]);
}

static bool find_with_walls(struct set *set, const struct load_options *options, size_t *coincident,
                            struct failure *failure)
{
    const char *path = set->body_origin.path;
    const bool mends = isnan(options->gap) && asks_for_forces(options);
    const double gap = mends ? gap_of_rounding(set) : isnan(options->gap) ? 0 : options->gap;
    bool is_bare = false;
    if (!find_contacts(set, gap, coincident, failure) ||
        (has_walls(options->walls) && !add_walls(set, options->walls, gap, &is_bare, failure)))
        return FAIL(failure, "%s: %s", path, failure->text);
    if (options->walls.at_faces)
        append(set->suffix, sizeof set->suffix, "/walls");
    if (!isnan(options->walls.floor))
        append(set->suffix, sizeof set->suffix, "/floor:%g", options->walls.floor);
    const size_t opened = mends ? count_opened(set) : 0;
    if (opened > 0)
        WARN(
            options, path,
            "its places have too few digits to tell whether %zu of the %zu contacts are closed, so "
            "they are taken to be, as by --gap %g; in LAMMPS, add dump_modify format float %%.17g",
            opened, set->contacts, gap);
    if (is_bare && !options->moves)
        WARN(options, path,
             "nothing touches the floor, for the bodies end at a height of %g; see --floor",
             lowest_reach(set));
    return true;
}

static bool find_among_shapes(struct set *set, const struct load_options *options,
                              struct failure *failure)
{
    static const struct {
        column_mask places;
        enum outline outline;
        const char *normal; /* between centres that coincide */
    } spaces[SPACE_COUNT] = {
        {COLUMNS(SHAPE_X, SHAPE_Y), OUTLINE_CAPSULES, "(0, 1) for discs"},
        {COLUMNS(SHAPE_X, SHAPE_Y) | COLUMN(SHAPE_Z), OUTLINE_SPHERES, "(0, 0, 1)"}};
    const char *path = set->body_origin.path;
    if (set->shape[SHAPE_LENGTH] && !set_reserve_bodies(set, set->bodies, COLUMN(SHAPE_RADIUS), 0))
        return FAIL(failure, "%s: out of memory", path); /* segments need no radius */
    EACH_COLUMN (k, spaces[set->space].places | COLUMN(SHAPE_RADIUS))
        if (!set->shape[k])
            return FAIL(failure, "%s: with no table of contacts it needs a column %s%s", path,
                        shape_column_names[k], k == SHAPE_RADIUS ? ", or --radius" : "");
    size_t coincident;
    if (!find_with_walls(set, options, &coincident, failure))
        return false;
    if (coincident > 0)
        WARN(options, path,
             "centres coincide in %zu of the contacts; their normals are chosen, as %s", coincident,
             spaces[set->space].normal);
    if (set->contacts == 0 && set->bodies > 1 && !options->moves)
        WARN(options, path, "no bodies touch; --gap sets how near counts as touching");
    set->outline = spaces[set->space].outline;
    return true;
}

/* Pairs are separate impacts, wherever they lie. A slice cannot tell what others list. */
void warn_of_unlisted(const struct set *set, const struct load_options *options)
{
    if (!options->read.warn || options->moves || options->pairs || set->capture.pairs ||
        options->read.slice)
        return;
    const struct unlisted found = find_unlisted(set);
    const struct origin *origin = &set->body_origin;
    if (found.count > 0)
        warn_at(
            options->read.warn, origin->path, origin->line[found.a],
            "this shape and the one at %u touch or overlap, with no contact in %s, so "
            "nothing holds them apart (%s%zu such pair%s); add the contacts, or give the bodies "
            "alone to have all of them found",
            origin->line[found.b], set->contact_origin.path, found.is_cut_short ? "at least " : "",
            found.count, found.count > 1 ? "s" : "");
}

static bool refuse_walls(const char *input, struct failure *failure)
{
    return FAIL(failure,
                "%s lists its contacts, and Carom adds none, so it takes no --walls or --floor; "
                "leave those out, or give the table of bodies alone",
                input);
}

static bool read_input(struct set *set, const char *input, const struct load_options *options,
                       struct failure *failure)
{
    bool has_contacts;
    if (!read_set(set, input, &options->read, options->precision, &has_contacts, failure))
        return false;
    if (has_contacts && has_walls(options->walls))
        return refuse_walls(input, failure);
    if (has_contacts && !isnan(options->gap) && !options->moves)
        WARN(options, input, "--gap is ignored, for the set lists its contacts");
    if (options->moves && set->user_data[PART_CONTACTS].column_count > 0)
        WARN(options, input,
             "its contacts are found anew, so their own columns are kept only for bodies that "
             "still touch at the end");
    if (has_contacts)
        warn_of_unlisted(set, options);
    else if (!find_among_shapes(set, options, failure))
        return false;
    /* A case's name is split at slashes, so a file's set goes by its last part alone. */
    char full[PATH_MAX];
    const char *name = realpath(input, full) ? strrchr(full, '/') + 1 : "input";
    append(set->label, sizeof set->label, "%.120s/%zu", name,
           options->read.slice ? options->read.slice->rows[PART_CONTACTS] : set->contacts);
    if (options->read.has_frame)
        append(set->suffix, sizeof set->suffix, "/frame:%d", options->read.frame);
    return true;
}

static bool generate_input(struct set *set, const char *input, const struct load_options *options,
                           struct failure *failure)
{
    const struct read_options *read = &options->read;
    if (has_walls(options->walls))
        return refuse_walls(input, failure);
    if (read->columns || !isnan(read->radius) || read->dimensions || read->has_frame ||
        read->has_box || read->has_periodic || read->mass_as || read->inertia_as)
        WARN(options, input, "it is generated, so the options for reading a file are ignored");
    return generate_share(precision_of_type(options->precision), set, input,
                          read->slice ? read->slice->ranks : NULL, failure);
}

/* A file's own column stands. A generated set takes the option's value instead of its own. */
static bool takes_column(const struct set *set, const char *input, enum contact_column column,
                         const struct load_options *options)
{
    const bool stands = reals_present(set->contact[column]) && !is_generated(input);
    if (stands)
        WARN(options, input, "it has its own %s, so the option is ignored",
             contact_column_names[column]);
    return !stands;
}

static bool fill_column(struct set *set, const char *input, enum contact_column column,
                        double value, struct failure *failure)
{
    const bool into_w = procedure_of(set)->is_local && column == CONTACT_COMPLIANCE;
    if (into_w)
        local_add_compliance(set, value);
    else if (!set_reserve_contacts(set, set->contacts, COLUMN(column)))
        return FAIL(failure, "%s: out of memory", input);
    for (size_t row = 0; !into_w && row < set->contacts; row++)
        reals_put(set->contact[column], row, value);
    append(set->suffix, sizeof set->suffix, "/%s:%g", contact_column_names[column], value);
    return true;
}

static bool fill_material(struct set *set, const char *input, const struct load_options *options,
                          struct failure *failure)
{
    const double values[] = {options->friction, options->restitution,
                             options->tangential_restitution};
    if (asks_for_forces(options) && isnan(options->friction) && !is_generated(input) &&
        !reals_present(set->contact[CONTACT_FRICTION]))
        return FAIL(failure,
                    "%s does not record the friction, on which the forces depend; give --friction, "
                    "which may be 0",
                    input);
    for (size_t k = 0; k < COUNT_OF(values); k++)
        if (!isnan(values[k]) && takes_column(set, input, CONTACT_FRICTION + k, options) &&
            !fill_column(set, input, CONTACT_FRICTION + k, values[k], failure))
            return false;
    if (isnan(options->wall_friction))
        return true;
    if (!set_reserve_contacts(set, set->contacts, COLUMN(CONTACT_FRICTION)))
        return FAIL(failure, "%s: out of memory", input);
    for (size_t row = 0; row < set->contacts; row++)
        if (touches_fixed(set, row))
            reals_put(set->contact[CONTACT_FRICTION], row, options->wall_friction);
    append(set->suffix, sizeof set->suffix, "/wall_friction:%g", options->wall_friction);
    return true;
}

static bool is_still(const struct set *set)
{
    for (size_t body = 0; body < set->bodies; body++) {
        const struct motion motion = motion_of(set, body);
        if (taxicab_norm(motion.velocity) + taxicab_norm(motion.omega) != 0)
            return false;
    }
    return true;
}

static bool fill_compliance(struct set *set, const char *input, const struct load_options *options,
                            struct failure *failure)
{
    double value = options->compliance;
    if ((isnan(value) && !options->chooses_compliance) ||
        !takes_column(set, input, CONTACT_COMPLIANCE, options))
        return true;
    set_drop_contact_columns(set, COLUMN(CONTACT_COMPLIANCE));
    const bool preloads = options->chooses_compliance && set->kick_time > 0 && is_still(set);
    return (!options->chooses_compliance ||
            choose_compliance(set, preloads ? 0.2 : 0.01, &value, failure)) &&
           fill_column(set, input, CONTACT_COMPLIANCE, value, failure) &&
           (!preloads || value == 0 || preload_contacts(set, failure));
}

static bool options_suit(const struct set *set, const char *input,
                         const struct load_options *options, struct failure *failure)
{
    const bool is_local = procedure_of(set)->is_local, is_step = procedure_of(set)->moves;
    const struct {
        bool is_wrong;
        const char *name;
    } given[] = {
        {(is_local || is_step) && !isnan(options->gravity), "gravity"},
        {(is_local || is_step) && !isnan(options->dt), "dt"},
        {is_step && (options->chooses_compliance || !isnan(options->compliance)), "compliance"},
        {is_local && options->rest, "rest"},
        {is_local && !isnan(options->wall_friction), "wall-friction"},
        {is_local && !isnan(options->restitution), "restitution"},
        {is_local && !isnan(options->tangential_restitution), "tangential-restitution"},
        {is_local && options->shake > 0, "shake"},
        {is_local && options->pairs, "pairs"}};
    if (is_local && options->moves)
        return FAIL(failure, "%s is a local problem, which has no bodies to move", input);
    for (size_t k = 0; k < COUNT_OF(given); k++)
        if (given[k].is_wrong)
            return FAIL(failure, "%s is %s, so it takes no --%s", input,
                        is_local ? "a local problem, which has no bodies" : "a soft step",
                        given[k].name);
    return true;
}

/* Without --dt, the forces are those of a packing that stands. */
static bool can_stand(const struct set *set, const char *input, struct failure *failure)
{
    bool is_held = false;
    if (!is_still(set))
        return FAIL(failure,
                    "%s: its bodies move; give --rest for the static forces, or --dt for the "
                    "time in which the forces act on that motion",
                    input);
    for (size_t row = 0; row < set->contacts && !is_held; row++)
        is_held = touches_fixed(set, row);
    if (is_held)
        return true;
    failure_write(failure, "%s: no body touches a fixed one, so all of them would fall", input);
    if (set->outline != OUTLINE_NONE && isfinite(lowest_reach(set)))
        append(failure->text, sizeof failure->text,
               "; give --walls, or --floor with its height. The bodies end at a height of %g",
               lowest_reach(set));
    return false;
}

static bool apply_gravity(struct set *set, const char *input, const struct load_options *options,
                          struct failure *failure)
{
    bool replaced;
    if (asks_for_forces(options))
        set->kick_time = isnan(options->dt) ? 1 : options->dt;
    if (isnan(options->gravity)) {
        if (options->rest && !options->moves && !(options->shake > 0) &&
            !reals_present(set->body[upward_kick(set)]))
            WARN(options, input, "it starts from rest, and has no weight; give --gravity");
        return true;
    }
    if (isnan(options->dt) && !can_stand(set, input, failure))
        return false;
    if (!kick_with_gravity(set, options->gravity, set->kick_time, &replaced, failure))
        return FAIL(failure, "%s: %s", input, failure->text);
    if (replaced && !is_generated(input))
        WARN(options, input, "its own kicks are ignored; --gravity gives them");
    append(set->suffix, sizeof set->suffix, "/gravity:%g", options->gravity);
    if (!isnan(options->dt))
        append(set->suffix, sizeof set->suffix, "/dt:%g", options->dt);
    return true;
}

bool begin_set(struct set *set, const char *input, const struct load_options *options,
               struct failure *failure)
{
    return (is_generated(input) ? generate_input : read_input)(set, input, options, failure);
}

/* A share's rows are checked by its rank alone. */
static bool rows_are_accepted(const struct set *set, struct failure *failure)
{
    struct set alone = *set;
    alone.whole = (struct whole){.ranks = NULL};
    return library_accepts(&alone, failure);
}

bool complete_set(struct set *set, const char *input, const struct load_options *options,
                  struct failure *failure)
{
    const bool generated = is_generated(input);
    if (!options_suit(set, input, options, failure) || !fill_material(set, input, options, failure))
        return false;
    for (size_t body = 0; options->rest && body < set->bodies; body++)
        put_motion(set, body, (struct motion){ORIGIN, ORIGIN});
    append(set->suffix, sizeof set->suffix, "%s", options->rest ? "/rest" : "");
    if (options->shake > 0) {
        shake(set, options->shake, 1);
        append(set->suffix, sizeof set->suffix, "/shake:%g", options->shake);
    }
    if (!apply_gravity(set, input, options, failure))
        return false;
    const bool as_pairs = (options->pairs || set->capture.pairs) && !set->pair_step;
    if (as_pairs && set_mixes_kinds(set))
        set_give_every_row_arms(set); /* pairs are all of one kind */
    /* A pair's bodies are not copied. */
    const double bodies = set->pair_step ? 0 : (double)set->bodies;
    const double forces = set->kick_time > 0
                              ? FORCE_KEYS * sizeof(double) * (double)(set->bodies + set->contacts)
                              : 0;
    if (!free_memory_allows(
            forces + bytes_to_use(bodies, (double)set->contacts, set->precision, options->use),
            input, failure) ||
        (!generated && !rows_are_accepted(set, failure)) ||
        !fill_compliance(set, input, options, failure))
        return false;
    const size_t misfit = as_pairs ? set_mark_as_pairs(set) : SIZE_MAX;
    return misfit == SIZE_MAX || FAIL(failure,
                                      "%s: contact %zu breaks the pattern of --pairs: contact k "
                                      "must join bodies 2k and 2k + 1, "
                                      "or k and k + %zu, and there must be no other bodies",
                                      input, misfit, set->contacts);
}

bool load_set(struct set *set, const char *input, const struct load_options *options,
              struct failure *failure)
{
    *set = (struct set){.bodies = 0};
    struct load_options own = *options;
    if (!own.precision && asks_for_forces(options))
        own.precision = CAROM_DOUBLE;
    if (!check_set_name(input, &own, failure))
        return false;
    /* No one knows how many contacts there are until they have been found. */
    const struct rlimit before = free_memory_limit_allocations();
    const bool good =
        begin_set(set, input, &own, failure) && complete_set(set, input, &own, failure);
    free_memory_restore_limit(before);
    progress_end();
    return good;
}
