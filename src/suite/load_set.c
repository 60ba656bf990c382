#include "load_set.h"

#include "suite/scene/collide/find.h"
#include "suite/scene/generate/generate.h"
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
                                 .tangential_restitution = NAN};
}

static bool is_generated(const char *input)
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
static double bytes_to_generate_and_use(double contacts, const struct load_options *options)
{
    const enum precision precision = precision_of_type(options->precision);
    return (precision == PRECISION_DOUBLE ? 100 : 60) * contacts +
           bytes_to_use(contacts / 2, contacts, precision, options->use);
}

bool check_set_name(const char *input, const struct load_options *options, struct failure *failure)
{
    struct recipe recipe;
    if (is_generated(input))
        return recipe_parse(&recipe, input, failure) &&
               free_memory_allows(bytes_to_generate_and_use((double)recipe.contacts, options),
                                  input, failure);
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
    if (!find_contacts(set, isnan(options->gap) ? 0 : options->gap, &coincident, failure))
        return FAIL(failure, "%s: %s", path, failure->text);
    if (coincident > 0)
        WARN(options, path,
             "centres coincide in %zu of the contacts; their normals are chosen, as %s", coincident,
             spaces[set->space].normal);
    if (set->contacts == 0 && set->bodies > 1 && !options->moves)
        WARN(options, path, "no bodies touch; --gap sets how near counts as touching");
    set->outline = spaces[set->space].outline;
    return true;
}

/* Pairs are separate impacts, wherever they lie. */
static void warn_of_unlisted(const struct set *set, const struct load_options *options)
{
    if (!options->read.warn || options->moves || options->pairs || set->capture.pairs)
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

static bool read_input(struct set *set, const char *input, const struct load_options *options,
                       struct failure *failure)
{
    bool has_contacts;
    if (!read_set(set, input, &options->read, options->precision, &has_contacts, failure))
        return false;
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
    append(set->label, sizeof set->label, "%.120s/%zu", name, set->contacts);
    if (options->read.has_frame)
        append(set->suffix, sizeof set->suffix, "/frame:%d", options->read.frame);
    return true;
}

static bool generate_input(struct set *set, const char *input, const struct load_options *options,
                           struct failure *failure)
{
    const struct read_options *read = &options->read;
    if (read->columns || !isnan(read->radius) || read->dimensions || read->has_frame ||
        read->has_box || read->has_periodic || read->mass_as || read->inertia_as)
        WARN(options, input, "it is generated, so the options for reading a file are ignored");
    return generate(set, input, failure) && (options->precision != CAROM_DOUBLE || set_widen(set) ||
                                             FAIL(failure, "%s: out of memory", input));
}

/* A file's own column stands. A generated set takes the option's value instead of its own. */
static bool fill_material(struct set *set, const char *input, bool overrides,
                          const struct load_options *options, struct failure *failure)
{
    const double values[] = {options->friction, options->restitution,
                             options->tangential_restitution};
    for (size_t k = 0; k < COUNT_OF(values); k++) {
        const size_t column = CONTACT_FRICTION + k;
        if (isnan(values[k]))
            continue;
        if (reals_present(set->contact[column]) && !overrides) {
            WARN(options, input, "it has its own %s, so the option is ignored",
                 contact_column_names[column]);
            continue;
        }
        if (!set_reserve_contacts(set, set->contacts, COLUMN(column)))
            return FAIL(failure, "%s: out of memory", input);
        for (size_t row = 0; row < set->contacts; row++)
            reals_put(set->contact[column], row, values[k]);
        append(set->suffix, sizeof set->suffix, "/%s:%g", contact_column_names[column], values[k]);
    }
    return true;
}

static bool load(struct set *set, const char *input, const struct load_options *options,
                 struct failure *failure)
{
    const bool generated = is_generated(input);
    if (!(generated ? generate_input : read_input)(set, input, options, failure) ||
        !fill_material(set, input, generated, options, failure))
        return false;
    if (options->shake > 0) {
        shake(set, options->shake, 1);
        append(set->suffix, sizeof set->suffix, "/shake:%g", options->shake);
    }
    const bool as_pairs = (options->pairs || set->capture.pairs) && !set->pair_step;
    if (as_pairs && set_mixes_kinds(set))
        set_give_every_row_arms(set); /* pairs are all of one kind */
    /* A pair's bodies are not copied. */
    const double bodies = set->pair_step ? 0 : (double)set->bodies;
    if (!free_memory_allows(
            bytes_to_use(bodies, (double)set->contacts, set->precision, options->use), input,
            failure) ||
        (!generated && !library_accepts(set, failure)))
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
    if (!check_set_name(input, options, failure))
        return false;
    /* No one knows how many contacts there are until they have been found. */
    const struct rlimit before = free_memory_limit_allocations();
    const bool good = load(set, input, options, failure);
    free_memory_restore_limit(before);
    progress_end();
    return good;
}
