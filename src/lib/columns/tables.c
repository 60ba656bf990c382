#include "tables.h"

#include <math.h>

static const carom_column no_column;
static const carom_output no_output;

#define COVERS(member)                                                                             \
    (is_whole || (size_t)((const char *)(&given->member + 1) - (const char *)given) <= size)
#define INPUT(constant, member, range)                                                             \
    table->in[constant] = COVERS(member) ? &given->member : &no_column;                            \
    if (COVERS(member) && given->member.data)                                                      \
        inputs |= COLUMN(constant);
#define OUTPUT(constant, member)                                                                   \
    table->out[constant] = COVERS(member) ? &given->member : &no_output;                           \
    if (COVERS(member) && given->member.data)                                                      \
        outputs |= COLUMN(constant);

/* These two are compiled apart for a struct of this release's size, since a small call spends much
 * of its time here. */
__attribute__((always_inline)) static inline void
list_body_columns(struct body_table *table, const carom_bodies *given, bool is_whole)
{
    const size_t size = given->size;
    column_mask inputs = 0, outputs = 0;
    EACH_BODY_COLUMN(INPUT)
    EACH_BODY_OUTPUT(OUTPUT)
    table->used = COVERS(used) ? &given->used : &no_column;
    table->id = COVERS(id) ? &given->id : &no_column;
    table->given = inputs;
    table->wanted = outputs;
}

__attribute__((always_inline)) static inline void
list_contact_columns(struct contact_table *table, const carom_contacts *given, bool is_whole)
{
    const size_t size = given->size;
    column_mask inputs = 0, outputs = 0;
    EACH_CONTACT_COLUMN(INPUT)
    EACH_CONTACT_OUTPUT(OUTPUT)
    table->colour = COVERS(colour) ? &given->colour : &no_column;
    table->given = inputs;
    table->wanted = outputs;
}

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
    return a->count == 0 || a->wanted || b->wanted || contacts->wanted
               ? CAROM_OK
               : refuse(error, a->name, "out_vx", "is missing, as is every other output");
}

carom_status outcome_check(const carom_outcome *outcome, struct error *error)
{
    if (outcome && outcome->size < SIZE_THROUGH(carom_outcome, bad_rows))
        return refuse(error, "outcome", "size", "must be set to the sizeof the struct");
    return CAROM_OK;
}

static const char *first_name(const char *const *names, column_mask columns)
{
    return names[__builtin_ctzll(columns)];
}

static struct listing list_bodies(const struct body_table *table)
{
    return (struct listing){table->name,       table->count,      table->in,    table->out,
                            body_column_names, body_output_names, table->given, table->wanted};
}

static struct listing list_contacts(const struct contact_table *table)
{
    return (struct listing){"contacts",   table->count,         table->in,
                            table->out,   contact_column_names, contact_output_names,
                            table->given, table->wanted};
}

/* The name of a column that is present and in these masks, or null. */
static const char *name_among(struct listing list, column_mask inputs, column_mask outputs)
{
    return list.given & inputs     ? first_name(list.input_names, list.given & inputs)
           : list.wanted & outputs ? first_name(list.output_names, list.wanted & outputs)
                                   : NULL;
}

carom_status columns_check(struct listing list, column_mask required, struct error *error)
{
    if (list.count > 0 && (required & ~list.given))
        return refuse(error, list.table, first_name(list.input_names, required & ~list.given),
                      "is missing");
    EACH_COLUMN (k, list.given)
        if (!type_is_real(list.in[k]->type) && type_bytes(list.in[k]->type) == 0)
            return refuse(error, list.table, list.input_names[k], "has no valid type");
    EACH_COLUMN (k, list.wanted) {
        const carom_output *output = list.out[k];
        if (!type_is_real(output->type))
            return refuse(error, list.table, list.output_names[k],
                          "must be of type CAROM_FLOAT or CAROM_DOUBLE");
        const ptrdiff_t bytes = output->type == CAROM_DOUBLE ? sizeof(double) : sizeof(float);
        if (list.count > 1 && output->stride < bytes && output->stride > -bytes)
            return refuse(error, list.table, list.output_names[k],
                          "has a stride that makes its rows overlap");
    }
    return CAROM_OK;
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

static carom_status find_body_columns(struct body_table *table, const carom_bodies *given,
                                      const char *name, enum precision precision,
                                      struct error *error)
{
    const carom_status status =
        struct_check(given, SIZE_THROUGH(carom_bodies, out_omega), sizeof *given, name, error);
    if (status != CAROM_OK)
        return status;
    if (given->size >= sizeof *given)
        list_body_columns(table, given, true);
    else
        list_body_columns(table, given, false);
    table->name = name;
    table->count = given->count;
    table->precision = precision;
    return CAROM_OK;
}

static carom_status find_contact_columns(struct contact_table *table, const carom_contacts *given,
                                         enum precision precision, struct error *error)
{
    const carom_status status =
        struct_check(given, SIZE_THROUGH(carom_contacts, out_jt), sizeof *given, "contacts", error);
    if (status != CAROM_OK)
        return status;
    if (given->size >= sizeof *given)
        list_contact_columns(table, given, true);
    else
        list_contact_columns(table, given, false);
    table->count = given->count;
    table->has_tensors = false;
    table->splice = NULL;
    table->a = &given->a;
    table->b = &given->b;
    table->world = CAROM_NO_WORLD;
    table->precision = precision;
    return CAROM_OK;
}

/* A column that lies outside this space, or one whose name is null. */
static struct place stray_column(const struct space *space, const struct body_table *bodies,
                                 size_t tables, const struct contact_table *contacts)
{
    struct place place = {
        "contacts",
        name_among(list_contacts(contacts), ~space->contact_columns, ~space->contact_outputs),
        CAROM_NO_ROW};
    for (size_t k = 0; k < tables && !place.column; k++) {
        place.table = bodies[k].name;
        place.column = name_among(list_bodies(&bodies[k]), ~(space->body_columns | LIMIT_COLUMNS),
                                  ~space->body_outputs);
    }
    return place;
}

static carom_status choose_space(struct body_table *bodies, size_t tables,
                                 struct contact_table *contacts, struct error *error)
{
    const struct place third = stray_column(&space_2d, bodies, tables, contacts);
    contacts->space = third.column ? &space_3d : &space_2d;
    for (size_t k = 0; k < tables; k++)
        bodies[k].space = contacts->space;
    if (!third.column)
        return CAROM_OK;
    const struct place flat = stray_column(&space_3d, bodies, tables, contacts);
    if (flat.column)
        return error_set(error, CAROM_BAD_ARGUMENT, flat,
                         "%s is a 2D column, but %s of the %s is a 3D one; a set cannot mix them",
                         flat.column, third.column, third.table);
    if (contacts->count > 0 && !(contacts->given & COLUMN(CONTACT_NZ)))
        return error_set(
            error, CAROM_BAD_ARGUMENT, (struct place){"contacts", "nz", CAROM_NO_ROW},
            "nz is missing, but %s of the %s is a 3D column; a set cannot mix 2D and 3D",
            third.column, third.table);
    return CAROM_OK;
}

static carom_status check_bodies(const struct body_table *table, struct error *error)
{
    if (has_tensors(table) && (table->given & COLUMN(BODY_INV_INERTIA)))
        return refuse(error, table->name, "inv_inertia",
                      "is given beside a tensor; give only one of them");
    const column_mask inertia = has_tensors(table) ? DIAGONAL_COLUMNS : COLUMN(BODY_INV_INERTIA);
    const carom_status status =
        columns_check(list_bodies(table), COLUMN(BODY_INV_MASS) | inertia, error);
    return status == CAROM_OK && table->used->data
               ? indices_check(table->used, table->name, "used", error)
               : status;
}

static carom_status check_contacts(const struct contact_table *table, struct error *error)
{
    if (table->count == 0)
        return CAROM_OK;
    const column_mask geometry = !(table->given & ARM_COLUMNS) ? ROUND_COLUMNS
                                 : mixes_geometries(table)     ? ROUND_COLUMNS | ARM_COLUMNS
                                                               : ARM_COLUMNS;
    return columns_check(list_contacts(table),
                         (NORMAL_COLUMNS | geometry) & table->space->contact_columns, error);
}

/* Once their columns are found. */
static carom_status check_tables(struct body_table *bodies, size_t tables,
                                 struct contact_table *contacts, struct error *error)
{
    carom_status status = choose_space(bodies, tables, contacts, error);
    for (size_t k = 0; k < tables && status == CAROM_OK; k++) {
        status = check_bodies(&bodies[k], error);
        contacts->has_tensors |= has_tensors(&bodies[k]);
    }
    return status == CAROM_OK ? check_contacts(contacts, error) : status;
}

carom_status contact_table_open(struct contact_table *table, const carom_contacts *contacts,
                                enum precision precision, struct error *error)
{
    const carom_status status = find_contact_columns(table, contacts, precision, error);
    return status == CAROM_OK ? check_tables(NULL, 0, table, error) : status;
}

carom_status network_tables_open(struct body_table *body_table, struct contact_table *contact_table,
                                 const carom_bodies *bodies, const carom_contacts *contacts,
                                 enum precision precision, struct error *error)
{
    carom_status status = find_body_columns(body_table, bodies, "bodies", precision, error);
    if (status == CAROM_OK)
        status = find_contact_columns(contact_table, contacts, precision, error);
    if (status == CAROM_OK)
        status = check_tables(body_table, 1, contact_table, error);
    if (status == CAROM_OK && contacts->count > 0)
        status = indices_check(&contacts->a, "contacts", "a", error);
    if (status == CAROM_OK && contacts->count > 0)
        status = indices_check(&contacts->b, "contacts", "b", error);
    if (status == CAROM_OK && contact_table->colour->data)
        status = indices_check(contact_table->colour, "contacts", "colour", error);
    if (status == CAROM_OK && body_table->id->data)
        status = indices_check(body_table->id, "bodies", "id", error);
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
        status = find_body_columns(&sides[0], pairs->a, "a", precision, error);
    if (status == CAROM_OK)
        status = find_body_columns(&sides[1], pairs->b, "b", precision, error);
    if (status == CAROM_OK)
        status = find_contact_columns(contacts, pairs->contacts, precision, error);
    if (status == CAROM_OK)
        status = check_tables(sides, 2, contacts, error);
    for (size_t side = 0; side < 2 && status == CAROM_OK; side++) {
        if (sides[side].count != contacts->count)
            return error_set(
                error, CAROM_BAD_ARGUMENT, (struct place){sides[side].name, "count", CAROM_NO_ROW},
                "count is %zu, but there are %zu contacts", sides[side].count, contacts->count);
        if (sides[side].used->data)
            return refuse(error, sides[side].name, "used", "is not for pairs");
    }
    if (status == CAROM_OK && contacts->count > 0 && mixes_geometries(contacts))
        return refuse(error, "contacts", "ra",
                      "is given beside arms; pairs take only one of the two");
    return status;
}

static column_mask narrow_outputs(struct listing list, enum precision precision)
{
    column_mask narrow = 0;
    EACH_COLUMN (k, precision == PRECISION_DOUBLE ? list.wanted : 0)
        narrow |= list.out[k]->type == CAROM_FLOAT ? COLUMN(k) : 0;
    return narrow;
}

column_mask narrow_body_outputs(const struct body_table *table)
{
    return narrow_outputs(list_bodies(table), table->precision);
}

column_mask narrow_contact_outputs(const struct contact_table *table)
{
    return table->splice ? table->splice->narrow
                         : narrow_outputs(list_contacts(table), table->precision);
}

static bool is_narrow_at(const struct splice *splice, size_t output, size_t row)
{
    if (!splice)
        return true;
    const size_t source = splice->source[row];
    return COLUMN(output) &
           (source < splice->own_rows
                ? splice->own_narrow
                : (column_mask)column_value(&splice->arrivals_narrow, source - splice->own_rows));
}

static size_t rows_that_fit(const char *table, const char *const *names,
                            const struct splice *splice, column_mask narrow, real *const *results,
                            struct chunk chunk, struct error *error)
{
    size_t count = chunk.count;
    EACH_COLUMN (k, narrow) {
        const double *values = results[k];
        size_t row = 0;
        while (row < count &&
               !(isinf((float)values[row]) && is_narrow_at(splice, k, chunk.first + row)))
            row++;
        if (row < count && error)
            error_set(error, CAROM_OVERFLOW, (struct place){table, names[k], chunk.first + row},
                      "%s would be %.8g, which is too large for a float; give it doubles", names[k],
                      values[row]);
        count = row;
    }
    return count;
}

size_t bodies_that_fit(const struct body_table *table, column_mask narrow, real *const *results,
                       struct chunk chunk, struct error *error)
{
    return rows_that_fit(table->name, body_output_names, NULL, narrow, results, chunk, error);
}

size_t contacts_that_fit(const struct contact_table *table, column_mask narrow,
                         real *const *results, struct chunk chunk, struct error *error)
{
    return rows_that_fit("contacts", contact_output_names, table->splice, narrow, results, chunk,
                         error);
}

void drop_warm_start(struct contact_table *table)
{
    EACH_COLUMN (k, WARM_COLUMNS)
        table->in[k] = &no_column;
    table->given &= ~WARM_COLUMNS;
}
