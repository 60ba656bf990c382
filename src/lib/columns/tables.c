#include "tables.h"

#include <math.h>
#include <string.h>

/* The sizes of the first release. Members added later must be read only if `size` covers them. */
#define SIZE_THROUGH(type, member) (offsetof(type, member) + sizeof(((type *)0)->member))

#define INPUT(constant, member, range) &given->member,
#define OUTPUT(constant, member) &given->member,

static carom_status refuse(struct error *error, const char *table, const char *column,
                           const char *cause)
{
    return error_set(error, CAROM_BAD_ARGUMENT, (struct place){table, column, CAROM_NO_ROW},
                     "%s %s", column, cause);
}

/* A struct from a newer header is welcome, unless it uses what this release does not know. */
static carom_status check_struct(const void *data, size_t least, size_t known, const char *table,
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
    bool any = a->count == 0 || contacts->out[0]->data || contacts->out[1]->data;
    for (size_t k = 0; k < BODY_OUTPUTS; k++)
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
                                    const char *name, struct error *error)
{
    carom_status status =
        check_struct(bodies, SIZE_THROUGH(carom_bodies, out_omega), sizeof *bodies, name, error);
    if (status != CAROM_OK)
        return status;
    const carom_bodies *given = bodies;
    *table = (struct body_table){
        name, given->count, {EACH_BODY_COLUMN(INPUT)}, {EACH_BODY_OUTPUT(OUTPUT)}};
    unsigned required = given->count > 0 ? 1u << BODY_INV_MASS | 1u << BODY_INV_INERTIA : 0;
    status = check_inputs(table->in, body_column_names, BODY_COLUMNS, required, name, error);
    if (status != CAROM_OK)
        return status;
    return check_outputs(table->out, body_output_names, BODY_OUTPUTS, given->count, name, error);
}

static carom_status check_indices(const carom_column *column, const char *name, struct error *error)
{
    if (!column->data)
        return refuse(error, "contacts", name, "is missing");
    if (type_bytes(column->type) == 0 || type_is_real(column->type))
        return refuse(error, "contacts", name, "must be of an integer type");
    return CAROM_OK;
}

static carom_status contact_table_open(struct contact_table *table, const carom_contacts *contacts,
                                       bool indexed, struct error *error)
{
    carom_status status = check_struct(contacts, SIZE_THROUGH(carom_contacts, out_jt),
                                       sizeof *contacts, "contacts", error);
    if (status != CAROM_OK)
        return status;
    const carom_contacts *given = contacts;
    bool general = given->rax.data || given->ray.data || given->rbx.data || given->rby.data;
    *table = (struct contact_table){
        given->count, general ? FORM_GENERAL : FORM_ROUND, &given->a,
        &given->b,    {EACH_CONTACT_COLUMN(INPUT)},        {EACH_CONTACT_OUTPUT(OUTPUT)},
    };
    if (given->count == 0)
        return CAROM_OK;
    if (general && (given->ra.data || given->rb.data))
        return refuse(error, "contacts", given->ra.data ? "ra" : "rb",
                      "is given beside arms; give either ra and rb, or rax, ray, rbx and rby");

    unsigned required = 0x3u << CONTACT_NX | (general ? 0xfu << CONTACT_RAX : 0x3u << CONTACT_RA);
    status =
        check_inputs(table->in, contact_column_names, CONTACT_COLUMNS, required, "contacts", error);
    if (status == CAROM_OK)
        status = check_outputs(table->out, contact_output_names, CONTACT_OUTPUTS, given->count,
                               "contacts", error);
    if (status == CAROM_OK && indexed)
        status = check_indices(&given->a, "a", error);
    if (status == CAROM_OK && indexed)
        status = check_indices(&given->b, "b", error);
    return status;
}

carom_status network_tables_open(struct body_table *body_table, struct contact_table *contact_table,
                                 const carom_bodies *bodies, const carom_contacts *contacts,
                                 struct error *error)
{
    carom_status status = body_table_open(body_table, bodies, "bodies", error);
    if (status == CAROM_OK)
        status = contact_table_open(contact_table, contacts, true, error);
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
                              const carom_pairs *pairs, struct error *error)
{
    carom_status status = check_struct(pairs, offsetof(carom_pairs, contacts) + sizeof(void *),
                                       sizeof *pairs, "pairs", error);
    if (status == CAROM_OK)
        status = body_table_open(&sides[0], pairs->a, "a", error);
    if (status == CAROM_OK)
        status = body_table_open(&sides[1], pairs->b, "b", error);
    if (status == CAROM_OK)
        status = contact_table_open(contacts, pairs->contacts, false, error);
    for (size_t side = 0; side < 2 && status == CAROM_OK; side++)
        if (sides[side].count != contacts->count)
            status = error_set(
                error, CAROM_BAD_ARGUMENT, (struct place){sides[side].name, "count", CAROM_NO_ROW},
                "count is %zu, but there are %zu contacts", sides[side].count, contacts->count);
    return status;
}

bool has_warm_start(const struct contact_table *table)
{
    return table->in[CONTACT_JN]->data || table->in[CONTACT_JT]->data;
}

void read_bodies(const struct body_table *table, struct chunk chunk, struct body_buffers *buffers,
                 struct body_rows *rows)
{
    for (size_t k = 0; k < BODY_COLUMNS; k++)
        rows->in[k] = k == BODY_INV_MASS || k == BODY_INV_INERTIA
                          ? column_read_masses(table->in[k], chunk, buffers->in[k])
                          : column_read(table->in[k], chunk, buffers->in[k]);
}

void read_contacts(const struct contact_table *table, struct chunk chunk,
                   struct contact_buffers *buffers, struct contact_rows *rows)
{
    for (size_t k = 0; k < CONTACT_COLUMNS; k++)
        rows->in[k] = column_read(table->in[k], chunk, buffers->in[k]);
}

void flag_fixed(const real *inv_mass, const real *inv_inertia, size_t count,
                uint8_t *restrict fixed)
{
    for (size_t k = 0; k < count; k++)
        fixed[k] = fabsf(inv_mass[k]) + fabsf(inv_inertia[k]) <= 0;
}

void write_bodies(const struct body_table *table, size_t first, size_t count,
                  const struct body_rows *rows, const uint8_t *fixed)
{
    for (size_t begin = 0; begin < count;) {
        const uint8_t *wall = memchr(fixed + begin, 1, count - begin);
        size_t end = wall ? (size_t)(wall - fixed) : count;
        for (size_t k = 0; k < BODY_OUTPUTS; k++) {
            output_write(table->out[k], first + begin, end - begin, rows->out[k] + begin);
            if (wall)
                output_copy_input(table->out[k], table->in[k], first + end);
        }
        begin = end + 1;
    }
}
