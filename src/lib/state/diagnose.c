#include "diagnose.h"

#include "contact_terms.h"
#include "lib/columns/inertia.h"

#include <inttypes.h>
#include <math.h>

#define RANGE(constant, member, range) range,
static const enum value_range body_ranges[] = {EACH_BODY_COLUMN(RANGE)};
static const enum value_range contact_ranges[] = {EACH_CONTACT_COLUMN(RANGE)};

/* The scalar kernel is the judge, so that this file holds no copy of the law. */
static const struct kind_loops *scalar_loops(const struct space *space, enum precision precision)
{
    return loops_for(kernel_table[0], model_for(space, false), precision,
                     kind_index(&kind_general));
}

static carom_status check(const struct space *space, enum value_range range,
                          enum precision precision, const real *value, const carom_column *column,
                          struct place place, struct error *error)
{
    const char *const texts[] = {
        [FINITE] = precision == PRECISION_SINGLE ? "finite in single precision" : "finite",
        [INVERSE_MASS] = "0, or from 2^-100 to 2^100",
        [NOT_NEGATIVE] = "0 or more",
        [FRACTION] = "from 0 to 1",
        [FINITE_NOT_NEGATIVE] = "finite, and 0 or more",
        [LOCK_BITS] = "a whole number from 0 to 63",
    };
    if (scalar_loops(space, precision)->all_in_range(range, value, 1))
        return CAROM_OK;
    return error_set(error, CAROM_BAD_VALUE, place, "%s is %.*g; it must be %s", place.column,
                     precision == PRECISION_SINGLE ? 8 : 16, column_value(column, place.row),
                     texts[range]);
}

static struct chunk one_row(size_t row, enum precision precision)
{
    return (struct chunk){row, 1, 1, precision};
}

size_t kind_of_row(const struct contact_table *table, unsigned kinds, size_t row)
{
    struct contact_buffers buffers;
    struct contact_rows rows;
    uint8_t kind;
    read_contacts(table, one_row(row, table->precision), &buffers, &rows);
    classify_rows(kinds, &rows, one_row(row, table->precision), &kind);
    return kind;
}

/* Those that solve the row as an impact, whatever the table's model. Null if the build has none. */
static const struct kind_loops *loops_of_row(const struct contact_table *table, size_t row)
{
    const struct model *model = model_for(table->space, false);
    const unsigned kinds = kinds_for(model, table);
    return kinds
               ? loops_for(kernel_table[0], model, table->precision, kind_of_row(table, kinds, row))
               : NULL;
}

static bool has_unit_normal(const struct contact_table *table, const struct contact_rows *contact)
{
    struct pair_rows rows = {.contacts = *contact};
    for (size_t k = 0; k < BODY_COLUMNS; k++)
        rows.a.in[k] = rows.b.in[k] = column_of_zeros;
    return scalar_loops(table->space, table->precision)->terms(&rows).has_unit_normal;
}

/* Of a row whose entries are finite. */
static carom_status diagnose_tensor(const struct body_table *table, const struct body_rows *rows,
                                    size_t row, struct error *error)
{
    const struct kind_loops *loops = scalar_loops(table->space, table->precision);
    const struct place place = {table->name, body_column_names[BODY_INV_INERTIA_XX], row};
    double t[TENSOR_ENTRIES];
    for (size_t k = 0; k < TENSOR_ENTRIES; k++)
        t[k] = column_value(table->in[BODY_INV_INERTIA_XX + k], row);
    const double largest = fmax(t[0], fmax(t[1], t[2]));
    if (largest > 0 && !loops->all_in_range(INVERSE_MASS, rows->in[BODY_INV_INERTIA], 1))
        return error_set(error, CAROM_BAD_VALUE, place,
                         "the inverse inertia tensor's largest diagonal entry is %g; it must be 0, "
                         "or from 2^-100 to 2^100",
                         largest);
    if (largest >= 0 && loops->has_good_tensor(rows))
        return CAROM_OK;
    const struct principal_axes axes = principal_axes_of(t);
    return error_set(
        error, CAROM_BAD_VALUE, place,
        "the inverse inertia tensor is not positive semi-definite: it has the eigenvalue %g",
        fmin(axes.value[0], fmin(axes.value[1], axes.value[2])));
}

carom_status diagnose_body(const struct body_table *table, size_t row, struct error *error)
{
    struct body_buffers buffers;
    struct body_rows rows;
    read_bodies(table, one_row(row, table->precision), &buffers, &rows);
    EACH_COLUMN (k, table->given)
        if (check(table->space, body_ranges[k], table->precision, rows.in[k], table->in[k],
                  (struct place){table->name, body_column_names[k], row}, error) != CAROM_OK)
            return CAROM_BAD_VALUE;
    return is_used(table, row) && has_tensors(table) ? diagnose_tensor(table, &rows, row, error)
                                                     : CAROM_OK;
}

carom_status diagnose_contact(const struct contact_table *table, size_t row, struct error *error)
{
    struct contact_buffers buffers;
    struct contact_rows rows;
    read_contacts(table, one_row(row, table->precision), &buffers, &rows);
    EACH_COLUMN (k, table->given)
        if (check(table->space, contact_ranges[k], table->precision, rows.in[k], table->in[k],
                  (struct place){"contacts", contact_column_names[k], row}, error) != CAROM_OK)
            return CAROM_BAD_VALUE;
    if (!have_one_geometry(table->space, &rows, one_row(row, table->precision)))
        return error_set(error, CAROM_BAD_VALUE, (struct place){"contacts", "ra", row},
                         "it has both a radius and an arm; give 0 for the radii, or for the arms");
    if (has_unit_normal(table, &rows))
        return CAROM_OK;
    const struct place place = {"contacts", "nx", row};
    const double nx = column_value(table->in[CONTACT_NX], row),
                 ny = column_value(table->in[CONTACT_NY], row),
                 nz = column_value(table->in[CONTACT_NZ], row);
    if (table->space == &space_2d)
        return error_set(
            error, CAROM_BAD_VALUE, place,
            "the normal (nx, ny) is (%g, %g), of length %g; it must be 1, within 0.0001", nx, ny,
            hypot(nx, ny));
    return error_set(
        error, CAROM_BAD_VALUE, place,
        "the normal (nx, ny, nz) is (%g, %g, %g), of length %g; it must be 1, within 0.0001", nx,
        ny, nz, hypot(hypot(nx, ny), nz));
}

bool offsets_are_in_range(const struct space *space, const struct contact_rows *rows,
                          struct chunk chunk)
{
    bool good = true;
    EACH_COLUMN (k, COLUMNS(CONTACT_RESTITUTION, CONTACT_BIAS) | SURFACE_COLUMNS)
        good &= scalar_loops(space, chunk.precision)
                    ->all_in_range(contact_ranges[k], rows->in[k], chunk.count);
    return good;
}

bool is_world(const struct contact_table *table, const carom_column *end, size_t row)
{
    uint32_t found = 0;
    if (table->world != CAROM_NO_WORLD)
        column_replace_index(end, row, 1, table->world, 1, &found);
    return found;
}

int64_t contact_index(const struct contact_table *table, const carom_column *end, size_t row)
{
    return is_world(table, end, row) ? table->world : (int64_t)column_value(end, row);
}

carom_status diagnose_ends(const struct contact_table *table, size_t row, int64_t old_a,
                           int64_t old_b, struct error *error)
{
    const int64_t a = contact_index(table, table->a, row), b = contact_index(table, table->b, row);
    if (a == old_a && b == old_b)
        return CAROM_OK;
    return error_set(error, CAROM_STALE_PLAN,
                     (struct place){"contacts", a != old_a ? "a" : "b", row},
                     "it joins bodies %.0f and %.0f, but joined %" PRId64 " and %" PRId64
                     " when planned; call carom_plan again",
                     column_value(table->a, row), column_value(table->b, row), old_a, old_b);
}

carom_status diagnose_indices(const struct contact_table *table, size_t row,
                              const struct body_table *bodies, struct error *error)
{
    const carom_column *const ends[] = {table->a, table->b};
    static const char *const names[] = {"a", "b"};
    for (size_t k = 0; k < 2; k++) {
        const struct place place = {"contacts", names[k], row};
        const double index = column_value(ends[k], row);
        if (is_world(table, ends[k], row))
            continue;
        if (index < 0 || index >= (double)bodies->count)
            return error_set(error, CAROM_BAD_VALUE, place,
                             "%s is %.0f, but there are %zu bodies, numbered from 0", names[k],
                             index, bodies->count);
        if (!is_used(bodies, (size_t)index))
            return error_set(error, CAROM_BAD_VALUE, place, "%s is %.0f, a row that is not used",
                             names[k], index);
    }
    if (contact_index(table, table->a, row) == contact_index(table, table->b, row))
        return error_set(error, CAROM_BAD_VALUE, (struct place){"contacts", "b", row},
                         "a and b are the same body; a contact joins two");
    return CAROM_OK;
}

struct impact_buffers {
    struct body_buffers a, b;
    struct contact_buffers contacts;
    chunk_buffer discarded;
};

static void read_end(const struct body_table *table, size_t row, struct body_buffers *buffers,
                     struct body_rows *rows)
{
    for (size_t k = 0; k < BODY_COLUMNS; k++)
        rows->in[k] = column_of_zeros;
    if (row != SIZE_MAX)
        read_bodies(table, one_row(row, table->precision), buffers, rows);
}

static struct pair_rows read_impact(struct contact_in_tables impact, struct impact_buffers *buffers)
{
    struct pair_rows rows = {.bounce_below = impact.bounce_below};
    read_end(impact.a, impact.row_a, &buffers->a, &rows.a);
    read_end(impact.b, impact.row_b, &buffers->b, &rows.b);
    read_contacts(impact.contacts, one_row(impact.row, impact.contacts->precision),
                  &buffers->contacts, &rows.contacts);
    for (size_t k = 0; k < BODY_OUTPUTS; k++)
        rows.a.out[k] = rows.b.out[k] = buffers->discarded;
    for (size_t k = 0; k < CONTACT_OUTPUTS; k++)
        rows.contacts.out[k] = buffers->discarded;
    return rows;
}

carom_status report_overflow(size_t row, enum precision precision, struct error *error)
{
    return error_set(error, CAROM_OVERFLOW, (struct place){"contacts", "", row},
                     "its speeds, masses and arms overflow %s precision; use units nearer 1",
                     precision_name(precision));
}

carom_status diagnose_overflow(struct contact_in_tables impact, struct error *error)
{
    struct impact_buffers buffers;
    struct pair_rows rows = read_impact(impact, &buffers);
    if (loops_of_row(impact.contacts, impact.row)->solve_pairs(&rows, 1) == 1)
        return CAROM_OK;
    return report_overflow(impact.row, impact.contacts->precision, error);
}

struct contact_terms contact_terms(const carom_bodies *bodies, const carom_contacts *contacts,
                                   size_t row, double bounce_below)
{
    struct error error;
    struct body_table both;
    struct contact_table table;
    const enum precision precision =
        contacts->nx.type == CAROM_DOUBLE ? PRECISION_DOUBLE : PRECISION_SINGLE;
    if (network_tables_open(&both, &table, bodies, contacts, precision, &error) != CAROM_OK ||
        !loops_of_row(&table, row))
        return (struct contact_terms){.bounces = false};
    size_t a = (size_t)column_value(table.a, row), b = (size_t)column_value(table.b, row);
    struct contact_in_tables impact = {&both, &both, &table, a, b, row, bounce_below};
    struct impact_buffers buffers;
    struct pair_rows rows = read_impact(impact, &buffers);
    return loops_of_row(&table, row)->terms(&rows);
}
