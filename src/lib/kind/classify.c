#include "classify.h"

#include <string.h>

static bool is_built(const struct model *model, enum precision precision, size_t kind)
{
    return loops_for(kernel_table[0], model, precision, kind);
}

unsigned kinds_for(const struct model *model, const struct contact_table *contacts)
{
    /* A table with no rows need have no columns. A kind that takes tensors makes arms of radii. */
    const column_mask given = contacts->has_tensors           ? ARM_COLUMNS
                              : contacts->given & ARM_COLUMNS ? contacts->given
                                                              : ROUND_COLUMNS;
    unsigned kinds = 0;
    for (size_t k = 0; kind_table[k]; k++)
        if ((kind_table[k]->geometry & given) && !kind_table[k]->joins &&
            (kind_table[k]->takes_tensors || !contacts->has_tensors) &&
            is_built(model, contacts->precision, k))
            kinds |= 1u << k;
    return kinds;
}

unsigned joining_kind(const struct contact_table *contacts)
{
    unsigned found = 0;
    for (size_t k = 0; kind_table[k]; k++)
        if (kind_table[k]->joins && (contacts->kinds >> kind_index(kind_table[k]->joins) & 1) &&
            is_built(contacts->model, contacts->precision, k))
            found = 1u << k;
    return found;
}

carom_status refuse_model(const struct model *model, enum precision precision, struct error *error)
{
    return error_set(error, CAROM_UNAVAILABLE, NOWHERE,
                     "this build has no model %s%s; add it to the build's option -Dmodels",
                     model->name, precision == PRECISION_DOUBLE ? "_double" : "");
}

static carom_status refuse_first(struct error *error, const char *table, const char *const *names,
                                 column_mask columns, const char *cause)
{
    const char *name = names[__builtin_ctzll(columns)];
    return error_set(error, CAROM_BAD_ARGUMENT, (struct place){table, name, CAROM_NO_ROW}, "%s %s",
                     name, cause);
}

carom_status take_model(bool steps, const struct body_table *bodies, size_t tables,
                        struct contact_table *contacts, struct error *error)
{
    const struct model *model = contacts->model = model_for(contacts->space, steps);
    column_mask wrong = model->needed_columns & ~contacts->given;
    if (wrong && contacts->count > 0)
        return refuse_first(error, "contacts", contact_column_names, wrong, "is missing");
    if ((wrong = contacts->given & ~model->contact_columns))
        return refuse_first(error, "contacts", contact_column_names, wrong, model->refusal);
    if ((wrong = contacts->wanted & ~model->contact_outputs))
        return refuse_first(error, "contacts", contact_output_names, wrong, model->refusal);
    for (size_t k = 0; k < tables; k++) {
        if ((wrong = bodies[k].given & (steps ? 0 : LIMIT_COLUMNS)))
            return refuse_first(error, bodies[k].name, body_column_names, wrong, model->refusal);
        if ((wrong = bodies[k].wanted & ~model->body_outputs))
            return refuse_first(error, bodies[k].name, body_output_names, wrong, model->refusal);
    }
    contacts->kinds = kinds_for(model, contacts);
    return contacts->kinds ? CAROM_OK : refuse_model(model, contacts->precision, error);
}

void classify_rows(unsigned kinds, const struct contact_rows *rows, struct chunk chunk,
                   uint8_t *restrict row_kind)
{
    memset(row_kind, (int)first_kind(kinds), chunk.count);
    EACH_KIND (kind, kinds & (kinds - 1)) {
        uint8_t found[CHUNK_ROWS];
        kind_table[kind]->find_rows(chunk.precision, rows->in, chunk.count, found);
        for (size_t k = 0; k < chunk.count; k++)
            row_kind[k] = found[k] ? (uint8_t)kind : row_kind[k];
    }
}

bool have_one_geometry(const struct space *space, const struct contact_rows *rows,
                       struct chunk chunk)
{
    const real *ra = rows->in[CONTACT_RA], *rb = rows->in[CONTACT_RB];
    int has_both = 0;
    for (size_t axis = 0; axis < space->dimensions; axis++) {
        const real *a = rows->in[space->arm_a[axis]], *b = rows->in[space->arm_b[axis]];
        IN_PRECISION(chunk.precision, {
            for (size_t k = 0; k < chunk.count; k++)
                has_both |=
                    ((int)(real_at(known, ra, k) != 0) | (int)(real_at(known, rb, k) != 0)) &
                    ((int)(real_at(known, a, k) != 0) | (int)(real_at(known, b, k) != 0));
        });
    }
    return !has_both;
}
