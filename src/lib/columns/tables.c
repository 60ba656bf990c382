#include "tables.h"

static const carom_column no_column;
static const carom_output no_output;

#define COVERS(member)                                                                             \
    ((size_t)((const char *)(&given->member + 1) - (const char *)given) <= given->size)
#define INPUT(constant, member, range) COVERS(member) ? &given->member : &no_column,
#define OUTPUT(constant, member) COVERS(member) ? &given->member : &no_output,

static carom_status refuse(struct error *error, const char *table, const char *column,
                           const char *cause)
{
    return error_set(error, CAROM_BAD_ARGUMENT, (struct place){table, column, CAROM_NO_ROW},
                     "%s %s", column, cause);
}

/* A struct from a newer header is welcome, unless it uses what this release does not know. */
carom_status struct_check(const void *data, size_t least, size_t known, const char *table,
                          struct error *error)
{
    if (!data)
        return error_set(error, CAROM_BAD_ARGUMENT, (struct place){table, "", CAROM_NO_ROW},
                         "the pointer is null");
    const size_t size = *(const size_t *)data, implausible = 4096;
    if (size < least || size > implausible)
        return refuse(error, table, "size", "must be set to the sizeof the struct");
    for (size_t k = known; k < size; k++)
        if (((const char *)data)[k] != 0)
            return refuse(error, table, "size", "covers members that this release does not have");
    return CAROM_OK;
}

carom_status outputs_check(const struct body_table *a, const struct body_table *b,
                           const struct contact_table *contacts, struct error *error)
{
    bool any = a->count == 0;
    for (size_t k = 0; k < CONTACT_OUTPUTS && !any; k++)
        any |= contacts->out[k]->data != NULL;
    for (size_t k = 0; k < BODY_OUTPUTS && !any; k++)
        any |= a->out[k]->data || b->out[k]->data;
    return any ? CAROM_OK
               : refuse(error, a->name, "out_vx", "is missing, as is every other output");
}

carom_status outcome_check(const carom_outcome *outcome, struct error *error)
{
    if (outcome && outcome->size < SIZE_THROUGH(carom_outcome, bad_rows))
        return refuse(error, "outcome", "size", "must be set to the sizeof the struct");
    return CAROM_OK;
}

static carom_status check_inputs(const carom_column *const *columns, const char *const *names,
                                 size_t count, unsigned required, const char *table,
                                 struct error *error)
{
    for (size_t k = 0; k < count; k++) {
        if (!columns[k]->data && (required >> k & 1))
            return refuse(error, table, names[k], "is missing");
        if (columns[k]->data && !type_is_real(columns[k]->type))
            return refuse(error, table, names[k], "must be of type CAROM_FLOAT or CAROM_DOUBLE");
    }
    return CAROM_OK;
}

static carom_status check_outputs(const carom_output *const *outputs, const char *const *names,
                                  size_t count, size_t rows, const char *table, struct error *error)
{
    for (size_t k = 0; k < count; k++) {
        if (!outputs[k]->data)
            continue;
        if (!type_is_real(outputs[k]->type))
            return refuse(error, table, names[k], "must be of type CAROM_FLOAT or CAROM_DOUBLE");
        ptrdiff_t bytes = (ptrdiff_t)type_bytes(outputs[k]->type);
        if (rows > 1 && outputs[k]->stride < bytes && outputs[k]->stride > -bytes)
            return refuse(error, table, names[k], "has a stride that makes its rows overlap");
    }
    return CAROM_OK;
}

static carom_status body_table_open(struct body_table *table, const carom_bodies *bodies,
                                    const char *name, enum precision precision, struct error *error)
{
    carom_status status =
        struct_check(bodies, SIZE_THROUGH(carom_bodies, out_omega), sizeof *bodies, name, error);
    if (status != CAROM_OK)
        return status;
    const carom_bodies *given = bodies;
    *table = (struct body_table){name,
                                 given->count,
                                 {EACH_BODY_COLUMN(INPUT)},
                                 {EACH_BODY_OUTPUT(OUTPUT)},
                                 INPUT(, used, ) false,
                                 precision};
    for (size_t k = RIGID_BODY_OUTPUTS; k < BODY_OUTPUTS; k++)
        table->has_step_columns |= table->out[k]->data != NULL;
    unsigned required = given->count > 0 ? 1u << BODY_INV_MASS | 1u << BODY_INV_INERTIA : 0;
    status = check_inputs(table->in, body_column_names, BODY_COLUMNS, required, name, error);
    if (status == CAROM_OK && table->used->data)
        status = indices_check(table->used, name, "used", error);
    if (status != CAROM_OK)
        return status;
    return check_outputs(table->out, body_output_names,
                         table->has_step_columns ? BODY_OUTPUTS : RIGID_BODY_OUTPUTS, given->count,
                         name, error);
}

carom_status indices_check(const carom_column *column, const char *table, const char *name,
                           struct error *error)
{
    if (!column->data)
        return refuse(error, table, name, "is missing");
    if (type_bytes(column->type) == 0 || type_is_real(column->type))
        return refuse(error, table, name, "must be of an integer type");
    return CAROM_OK;
}

carom_status contact_table_open(struct contact_table *table, const carom_contacts *contacts,
                                bool indexed, enum precision precision, struct error *error)
{
    carom_status status = struct_check(contacts, SIZE_THROUGH(carom_contacts, out_jt),
                                       sizeof *contacts, "contacts", error);
    if (status != CAROM_OK)
        return status;
    const carom_contacts *given = contacts;
    bool general = given->rax.data || given->ray.data || given->rbx.data || given->rby.data;
    *table = (struct contact_table){given->count,
                                    general ? FORM_GENERAL : FORM_ROUND,
                                    &given->a,
                                    &given->b,
                                    {EACH_CONTACT_COLUMN(INPUT)},
                                    {EACH_CONTACT_OUTPUT(OUTPUT)},
                                    CAROM_NO_WORLD,
                                    false,
                                    precision};
    uintptr_t of_a_step = 0;
    for (size_t k = RIGID_CONTACT_COLUMNS; k < CONTACT_COLUMNS; k++)
        of_a_step |= (uintptr_t)table->in[k]->data;
    for (size_t k = RIGID_CONTACT_OUTPUTS; k < CONTACT_OUTPUTS; k++)
        of_a_step |= (uintptr_t)table->out[k]->data;
    table->has_step_columns = of_a_step;
    if (given->count == 0)
        return CAROM_OK;
    if (general && (given->ra.data || given->rb.data))
        return refuse(error, "contacts", given->ra.data ? "ra" : "rb",
                      "is given beside arms; give either ra and rb, or rax, ray, rbx and rby");

    unsigned required = 0x3u << CONTACT_NX | (general ? 0xfu << CONTACT_RAX : 0x3u << CONTACT_RA);
    status = check_inputs(table->in, contact_column_names,
                          of_a_step ? CONTACT_COLUMNS : RIGID_CONTACT_COLUMNS, required, "contacts",
                          error);
    if (status == CAROM_OK)
        status = check_outputs(table->out, contact_output_names,
                               of_a_step ? CONTACT_OUTPUTS : RIGID_CONTACT_OUTPUTS, given->count,
                               "contacts", error);
    if (status == CAROM_OK && indexed)
        status = indices_check(&given->a, "contacts", "a", error);
    if (status == CAROM_OK && indexed)
        status = indices_check(&given->b, "contacts", "b", error);
    return status;
}

carom_status network_tables_open(struct body_table *body_table, struct contact_table *contact_table,
                                 const carom_bodies *bodies, const carom_contacts *contacts,
                                 enum precision precision, struct error *error)
{
    carom_status status = body_table_open(body_table, bodies, "bodies", precision, error);
    if (status == CAROM_OK)
        status = contact_table_open(contact_table, contacts, true, precision, error);
    if (status != CAROM_OK ||
        (bodies->count <= CAROM_MAX_ROWS && contacts->count <= CAROM_MAX_ROWS))
        return status;
    bool of_bodies = bodies->count > CAROM_MAX_ROWS;
    return error_set(error, CAROM_BAD_ARGUMENT,
                     (struct place){of_bodies ? "bodies" : "contacts", "count", CAROM_NO_ROW},
                     "count is %zu; the limit is %zu", of_bodies ? bodies->count : contacts->count,
                     CAROM_MAX_ROWS);
}

carom_status pair_tables_open(struct body_table sides[2], struct contact_table *contacts,
                              const carom_pairs *pairs, enum precision precision,
                              struct error *error)
{
    carom_status status = struct_check(pairs, offsetof(carom_pairs, contacts) + sizeof(void *),
                                       sizeof *pairs, "pairs", error);
    if (status == CAROM_OK)
        status = body_table_open(&sides[0], pairs->a, "a", precision, error);
    if (status == CAROM_OK)
        status = body_table_open(&sides[1], pairs->b, "b", precision, error);
    if (status == CAROM_OK)
        status = contact_table_open(contacts, pairs->contacts, false, precision, error);
    for (size_t side = 0; side < 2 && status == CAROM_OK; side++) {
        if (sides[side].count != contacts->count)
            return error_set(
                error, CAROM_BAD_ARGUMENT, (struct place){sides[side].name, "count", CAROM_NO_ROW},
                "count is %zu, but there are %zu contacts", sides[side].count, contacts->count);
        if (sides[side].used->data)
            return refuse(error, sides[side].name, "used", "is not for pairs");
        status = model_check(MODEL_RIGID_2D, &sides[side], contacts, error);
    }
    return status;
}

carom_status model_check(enum model model, const struct body_table *bodies,
                         const struct contact_table *contacts, struct error *error)
{
    const char *const *names = contact_column_names, *const only_steps = "is for carom_step alone";
    if (model == MODEL_SOFT_2D) {
        if (contacts->count > 0 && !contacts->in[CONTACT_SEPARATION]->data)
            return refuse(error, "contacts", names[CONTACT_SEPARATION], "is missing");
        for (size_t k = CONTACT_TANGENTIAL_RESTITUTION; k <= CONTACT_BIAS; k++)
            if (contacts->in[k]->data)
                return refuse(error, "contacts", names[k], "is not for a step");
        return CAROM_OK;
    }
    if (!contacts->has_step_columns && !bodies->has_step_columns)
        return CAROM_OK;
    for (size_t k = RIGID_CONTACT_COLUMNS; k < CONTACT_COLUMNS; k++)
        if (contacts->in[k]->data && k != CONTACT_SURFACE_SPEED)
            return refuse(error, "contacts", names[k], only_steps);
    for (size_t k = RIGID_CONTACT_OUTPUTS; k < CONTACT_OUTPUTS; k++)
        if (contacts->out[k]->data)
            return refuse(error, "contacts", contact_output_names[k], only_steps);
    for (size_t k = RIGID_BODY_OUTPUTS; k < BODY_OUTPUTS; k++)
        if (bodies->out[k]->data)
            return refuse(error, bodies->name, body_output_names[k], only_steps);
    return CAROM_OK;
}

bool has_warm_start(const struct contact_table *table)
{
    return table->in[CONTACT_JN]->data || table->in[CONTACT_JT]->data;
}
