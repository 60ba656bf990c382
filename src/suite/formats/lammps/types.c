#include "types.h"

#include "suite/formats/table/masses.h"
#include "suite/set/shape.h"
#include "suite/util/text.h"

#include <stdlib.h>

/* By its number or its label. */
static bool find_type(const struct atom_types *types, const struct atom_file *source, size_t field,
                      uint32_t *type, struct failure *failure)
{
    const char *word = source->words.field[field];
    uint64_t number = 0;
    if (!parse_whole(word, &number)) {
        const size_t label = types->of_label ? ids_find(&types->labels, word) : SIZE_MAX;
        number = label == SIZE_MAX ? 0 : types->of_label[label] + 1;
    }
    *type = (uint32_t)(number - 1);
    return (number >= 1 && number <= types->count) ||
           FAIL_AT(source, failure, "type is %.60s; the header has %zu atom types (column %zu)",
                   word, types->count, field + 1);
}

static bool next_type(const struct atom_types *types, struct atom_file *source, uint32_t *type,
                      struct failure *failure)
{
    return atom_file_next_line(source, failure) &&
           (source->words.count >= 2 ||
            FAIL_AT(source, failure, "the section needs a value for each of %zu types",
                    types->count)) &&
           find_type(types, source, 0, type, failure);
}

static void *start_section(const struct atom_types *types, const struct atom_file *source,
                           const void *earlier, size_t element, struct failure *failure)
{
    const char *fault = earlier ? "the file has this section twice"
                        : !text_could_hold(source->file, types->count)
                            ? "the file is too small for its count of atom types"
                            : NULL;
    void *array = fault ? NULL : calloc(types->count + 1, element);
    if (!array)
        (void)FAIL_AT(source, failure, "%s", fault ? fault : "out of memory");
    return array;
}

bool types_read_labels(struct atom_types *types, struct atom_file *source, struct failure *failure)
{
    uint32_t *of_label = start_section(types, source, types->of_label, sizeof *of_label, failure);
    if (!of_label)
        return false;
    types->of_label = of_label;
    types->labels = (struct ids){.set = &types->named, .room = types->count, .literal = true};
    for (; types->named.bodies < types->count; types->named.bodies++) {
        if (!next_type(types, source, &of_label[types->named.bodies], failure))
            return false;
        if (!ids_add(&types->labels, source->words.field[1]))
            return FAIL_AT(source, failure, "%s", "out of memory");
    }
    return true;
}

bool types_read_masses(struct atom_types *types, struct atom_file *source, struct failure *failure)
{
    struct type_mass *mass = start_section(types, source, types->mass, sizeof *mass, failure);
    if (!mass)
        return false;
    types->mass = mass;
    for (size_t k = 0; k < types->count; k++) {
        uint32_t type;
        if (!next_type(types, source, &type, failure))
            return false;
        if (mass[type].line != 0)
            return FAIL_AT(source, failure, "type %u has a mass already", type + 1);
        if (!parse_real(source->words.field[1], &mass[type].value))
            return FAIL_AT(source, failure, "mass is %.60s; it must be a number (column 2)",
                           source->words.field[1]);
        mass[type].line = source->line;
    }
    return true;
}

bool types_record_atom(struct atom_types *types, const struct atom_file *source,
                       struct failure *failure)
{
    return find_type(types, source, (size_t)source->type_field, &types->of_atom[source->rows_read],
                     failure);
}

bool types_begin_atoms(struct atom_types *types, const struct atom_file *source,
                       struct failure *failure)
{
    if (source->type_field < 0)
        return true;
    types->of_atom = calloc(source->table.most_rows + 1, sizeof *types->of_atom);
    return types->of_atom || FAIL_AT(source, failure, "%s", "out of memory");
}

bool types_assign_masses(const struct atom_types *types, const struct reading *reading,
                         struct failure *failure)
{
    struct set *set = reading->ids.set;
    for (size_t row = 0; row < set->bodies; row++) {
        const struct type_mass *mass = &types->mass[types->of_atom[row]];
        if (!is_mass(mass->value))
            return FAIL(failure, "%s:%zu: mass is %g; it must be from 2^-100 to 2^100 (column 2)",
                        set->body_origin.path, mass->line, mass->value);
        const double m = 1 / mass->value, i = inverse_inertia_of(reading, row, m);
        if (!is_mass(1 / i))
            return FAIL(failure, "%s:%u: the inertia is outside 2^-100 to 2^100; use other units",
                        set->body_origin.path, set->body_origin.line[row]);
        reals_put(set->body[BODY_INV_MASS], row, m);
        reals_put(set->body[BODY_INV_INERTIA], row, i);
    }
    return true;
}

void types_release(struct atom_types *types)
{
    free(types->mass);
    free(types->of_atom);
    free(types->of_label);
    ids_release(&types->labels);
    set_release(&types->named);
}
