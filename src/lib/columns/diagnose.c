#include "diagnose.h"

#include "lib/internal.h"

#include "kernels/isa/scalar.h"

#include "kernels/loops/inputs.h"

struct rule {
    mask (*holds)(vec value);
    const char *demand;
};

static mask finite_value(vec value)
{
    return is_finite(value);
}

static mask inverse_mass(vec value)
{
    return is_inverse_mass(value);
}

static mask not_negative(vec value)
{
    return is_not_negative(value);
}

static mask fraction(vec value)
{
    return is_fraction(value);
}

static mask normal_impulse(vec value)
{
    return is_normal_impulse(value);
}

static const struct rule finite_rule = {finite_value, "finite in single precision"};

static struct rule body_rule(size_t column)
{
    if (column == BODY_INV_MASS || column == BODY_INV_INERTIA)
        return (struct rule){inverse_mass, "0, or from 2^-100 to 2^100"};
    return finite_rule;
}

static struct rule contact_rule(size_t column)
{
    if (column == CONTACT_FRICTION)
        return (struct rule){not_negative, "0 or more"};
    if (column == CONTACT_RESTITUTION || column == CONTACT_TANGENTIAL_RESTITUTION)
        return (struct rule){fraction, "from 0 to 1"};
    if (column == CONTACT_JN)
        return (struct rule){normal_impulse, "finite, and 0 or more"};
    return finite_rule;
}

static carom_status check(struct rule rule, float value, const carom_column *column,
                          struct place place, struct error *error)
{
    if (rule.holds(value))
        return CAROM_OK;
    return error_set(error, CAROM_BAD_VALUE, place, "%s is %.8g; it must be %s", place.column,
                     column_value(column, place.row), rule.demand);
}

static struct chunk one_row(size_t row)
{
    return (struct chunk){row, 1, 1};
}

carom_status diagnose_body(const struct body_table *table, size_t row, struct error *error)
{
    struct body_buffers buffers;
    struct body_rows rows;
    read_bodies(table, one_row(row), &buffers, &rows);
    carom_status status = CAROM_OK;
    for (size_t k = 0; k < BODY_INPUTS && status == CAROM_OK; k++)
        status = check(body_rule(k), *rows.in[k], table->in[k],
                       (struct place){table->name, body_input_names[k], row}, error);
    return status;
}

carom_status diagnose_contact(const struct contact_table *table, size_t row, struct error *error)
{
    struct contact_buffers buffers;
    struct contact_rows rows;
    read_contacts(table, one_row(row), &buffers, &rows);
    carom_status status = CAROM_OK;
    for (size_t k = 0; k < CONTACT_INPUTS && status == CAROM_OK; k++)
        status = check(contact_rule(k), *rows.in[k], table->in[k],
                       (struct place){"contacts", contact_input_names[k], row}, error);
    float nx = *rows.in[CONTACT_NX], ny = *rows.in[CONTACT_NY];
    if (status == CAROM_OK && !is_unit(nx, ny))
        status = error_set(error, CAROM_BAD_VALUE, (struct place){"contacts", "nx", row},
                           "the normal (nx, ny) is (%g, %g), of length %g; it must be 1, within "
                           "0.0001",
                           nx, ny, hypotf(nx, ny));
    return status;
}

carom_status diagnose_indices(const struct contact_table *table, size_t row, size_t bodies,
                              struct error *error)
{
    const double ends[] = {column_value(table->a, row), column_value(table->b, row)};
    static const char *const names[] = {"a", "b"};
    for (size_t k = 0; k < 2; k++)
        if (ends[k] < 0 || ends[k] >= (double)bodies)
            return error_set(error, CAROM_BAD_VALUE, (struct place){"contacts", names[k], row},
                             "%s is %.0f, but there are %zu bodies, numbered from 0", names[k],
                             ends[k], bodies);
    if (ends[0] == ends[1])
        return error_set(error, CAROM_BAD_VALUE, (struct place){"contacts", "b", row},
                         "a and b are the same body; a contact joins two");
    return CAROM_OK;
}

struct impact_buffers {
    struct body_buffers a, b;
    struct contact_buffers contacts;
};

static struct pair_rows read_impact(struct impact impact, struct impact_buffers *buffers)
{
    struct pair_rows rows = {.bounce_below = impact.bounce_below};
    read_bodies(impact.a, one_row(impact.row_a), &buffers->a, &rows.a);
    read_bodies(impact.b, one_row(impact.row_b), &buffers->b, &rows.b);
    read_contacts(impact.contacts, one_row(impact.row), &buffers->contacts, &rows.contacts);
    for (size_t k = 0; k < BODY_OUTPUTS; k++)
        rows.a.out[k] = rows.b.out[k] = buffers->a.out[k];
    for (size_t k = 0; k < CONTACT_OUTPUTS; k++)
        rows.contacts.out[k] = buffers->contacts.out[k];
    return rows;
}

carom_status report_overflow(size_t row, struct error *error)
{
    return error_set(error, CAROM_OVERFLOW, (struct place){"contacts", "", row},
                     "its speeds, masses and arms overflow single precision; use units nearer 1");
}

carom_status diagnose_overflow(struct impact impact, struct error *error)
{
    struct impact_buffers buffers;
    struct pair_rows rows = read_impact(impact, &buffers);
    if (kernel_table[0]->forms[impact.contacts->form].solve_pairs(&rows, 1) == 1)
        return CAROM_OK;
    return report_overflow(impact.row, error);
}

bool contact_bounces(const carom_bodies *bodies, const carom_contacts *contacts, size_t row,
                     float bounce_below)
{
    struct error error;
    struct body_table both;
    struct contact_table table;
    if (body_table_open(&both, bodies, "bodies", &error) != CAROM_OK ||
        contact_table_open(&table, contacts, true, &error) != CAROM_OK)
        return false;
    size_t a = (size_t)column_value(table.a, row), b = (size_t)column_value(table.b, row);
    struct impact impact = {&both, &both, &table, a, b, row, bounce_below};
    struct impact_buffers buffers;
    struct pair_rows rows = read_impact(impact, &buffers);
    enum form form = impact.contacts->form;
    struct contact c = read_geometry(form, rows.contacts.in, 0);
    struct components g0 =
        relative_velocity(form, &c, read_body(rows.a.in, 0), read_body(rows.b.in, 0));
    return bounces(read_material(rows.contacts.in, 0), g0.n, rows.bounce_below);
}
