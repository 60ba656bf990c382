/* A body's mass and inertia: as its row gives them, or else those of its shape. */
#include "set_parts.h"

#include "suite/set/shape.h"
#include "suite/util/vector_3d.h"

static bool gives_tensor(const struct table *table)
{
    return table_has(table, KEY_INERTIA_XX) || table_has(table, BODY_INV_INERTIA_XX);
}

bool needs_tensors(const struct table *bodies)
{
    return gives_tensor(bodies) ||
           (table_has(bodies, KEY_SHAPE + SHAPE_HEIGHT) && !table_has(bodies, KEY_INERTIA) &&
            !table_has(bodies, BODY_INV_INERTIA));
}

/* `absent` stands if the table gives neither the value nor its inverse. */
static double read_inverse(struct table *table, size_t key, size_t inverse_key, double absent)
{
    if (table_has(table, inverse_key)) {
        const double inverse = table_number(table, inverse_key, 0);
        return inverse == 0 || (isfinite(inverse) && is_mass(inverse))
                   ? inverse
                   : table_refuse(table, inverse_key, "it must be 0, or from 2^-100 to 2^100");
    }
    if (!table_has(table, key))
        return absent;
    const double value = table_number(table, key, 0);
    if (value == 0)
        return table_refuse(table, key, "for a body that cannot %s, write inf",
                            key == KEY_MASS ? "move" : "turn");
    return is_mass(value) ? 1 / value
                          : table_refuse(table, key, "it must be from 2^-100 to 2^100, or inf");
}

/* An infinite diagonal entry locks that axis. */
static void invert_tensor(const struct table *table, double tensor[TENSOR_ENTRIES])
{
    double size = 0;
    for (size_t k = 0; k < 3; k++) {
        const size_t other = (k + 1) % 3, across = tensor_index(k, other);
        if (tensor[across] != 0 && isinf(tensor[k] + tensor[other]))
            table_refuse(table, KEY_INERTIA_XX + across, "beside an infinite inertia it must be 0");
        size += fabs(tensor[across]);
    }
    const struct principal_axes axes = principal_axes_of(tensor);
    const double least = least_value(&axes), rounding = 0x1p-48 * size;
    if (!(least >= -rounding))
        FAIL_ROW(table,
                 "the inertia tensor is not positive semi-definite: it has the eigenvalue %g",
                 least);
    if (least <= rounding)
        FAIL_ROW(table, "the inertia tensor has the eigenvalue 0, so it has no inverse; for an "
                        "axis about which the body cannot turn, write inf");
    for (size_t k = 0; k < 3; k++)
        if (!is_mass(axes.value[k]))
            FAIL_ROW(table,
                     "the inertia tensor has the eigenvalue %g; it must be from 2^-100 to 2^100, "
                     "or inf",
                     axes.value[k]);
    tensor_inverse(tensor, &axes);
}

/* The library checks an inverse that is given as such. */
static void read_tensor(struct table *table, double inverse[TENSOR_ENTRIES])
{
    const bool is_inverse = table_has(table, BODY_INV_INERTIA_XX);
    for (size_t k = 0; k < TENSOR_ENTRIES; k++) {
        const size_t key = (is_inverse ? BODY_INV_INERTIA_XX : KEY_INERTIA_XX) + k;
        inverse[k] = is_inverse || k >= 3 ? table_finite(table, key) : table_number(table, key, 0);
    }
    if (!is_inverse)
        invert_tensor(table, inverse);
}

static double volume_of(const struct reading *reading, size_t row)
{
    const struct set *set = reading->set;
    const double radius = set_shape_value(set, SHAPE_RADIUS, row),
                 length = set_shape_value(set, SHAPE_LENGTH, row),
                 height = set_shape_value(set, SHAPE_HEIGHT, row);
    if (height > 0)
        return length * set->shape[SHAPE_WIDTH][row] * height;
    return reading->mass_as == SOLID_SPHERE && length == 0 ? 4 * PI / 3 * radius * radius * radius
                                                           : shape_area(radius, length);
}

double inverse_inertia_of(const struct reading *reading, size_t row, double inverse_mass)
{
    const double radius = set_shape_value(reading->set, SHAPE_RADIUS, row),
                 length = set_shape_value(reading->set, SHAPE_LENGTH, row);
    if (inverse_mass == 0 || (reading->has_points && radius == 0 && length == 0))
        return 0;
    return inverse_mass / (reading->inertia_as == SOLID_SPHERE && length == 0
                               ? 0.4 * radius * radius
                               : shape_gyration_squared(radius, length));
}

/* In world axes. Returns the largest principal value. */
static double inverse_inertia_of_box(const struct set *set, size_t row, double inverse_mass,
                                     double inverse[TENSOR_ENTRIES])
{
    const double edge[3] = {set->shape[SHAPE_LENGTH][row], set->shape[SHAPE_WIDTH][row],
                            set->shape[SHAPE_HEIGHT][row]};
    const double w = set_shape_value(set, SHAPE_QW, row),
                 u[3] = {set_shape_value(set, SHAPE_QX, row), set_shape_value(set, SHAPE_QY, row),
                         set_shape_value(set, SHAPE_QZ, row)};
    const double twice =
        set->shape[SHAPE_QW] ? 2 / (w * w + dot(vector_from(u), vector_from(u))) : 0;
    struct principal_axes axes;
    for (size_t k = 0; k < 3; k++) {
        const size_t p = (k + 1) % 3, q = (k + 2) % 3;
        axes.value[k] = (edge[p] * edge[p] + edge[q] * edge[q]) / (12 * inverse_mass);
        axes.axis[k][k] = 1 - twice * (u[p] * u[p] + u[q] * u[q]);
        axes.axis[k][p] = twice * (u[k] * u[p] + w * u[q]);
        axes.axis[k][q] = twice * (u[k] * u[q] - w * u[p]);
    }
    tensor_inverse(inverse, &axes);
    return 1 / least_value(&axes);
}

/* A plane's cells may be empty, but must not say that it moves. */
static bool is_plane(struct table *table, const struct set *set)
{
    bool found = false;
    EACH_COLUMN (k, set->shape[SHAPE_NX] ? COLUMNS(SHAPE_NX, SHAPE_NZ) : 0)
        found |= set->shape[k][set->bodies] != 0;
    if (found && !table_is_empty(table, KEY_MASS) && table_number(table, KEY_MASS, 0) != INFINITY)
        table_refuse(table, KEY_MASS, "a plane is fixed, so write inf, or nothing");
    if (found && !table_is_empty(table, BODY_INV_MASS) &&
        table_number(table, BODY_INV_MASS, 0) != 0)
        table_refuse(table, BODY_INV_MASS, "a plane is fixed, so write 0, or nothing");
    return found;
}

/* Where no column names a unit of mass, this density is what sets one. */
static double default_density(const struct reading *reading)
{
    const struct unit *const *units = reading->set->units;
    const enum quantity quantity =
        reading->mass_as == SOLID_SPHERE ? QUANTITY_DENSITY_3D : QUANTITY_DENSITY;
    const double density = units[BASE_MASS] ? from_standard_units(1, quantity, units) : 1;
    return isnan(density) ? 1 : density;
}

void read_masses(struct table *table)
{
    const struct reading *reading = table->reading;
    struct set *set = reading->set;
    if (is_plane(table, set))
        return;
    const size_t row = set->bodies;
    const double radius = set_shape_value(set, SHAPE_RADIUS, row), volume = volume_of(reading, row),
                 density = table_number(table, KEY_DENSITY, default_density(reading));
    const bool is_box = set_shape_value(set, SHAPE_HEIGHT, row) > 0;
    if (density <= 0)
        table_refuse(table, KEY_DENSITY, "it must be above 0");
    const double mass = reading->has_points && volume == 0 ? density : density * volume,
                 m = read_inverse(table, KEY_MASS, BODY_INV_MASS, 1 / mass);
    double i = 0, tensor[TENSOR_ENTRIES] = {0};
    if (gives_tensor(table))
        read_tensor(table, tensor);
    else
        i = read_inverse(table, KEY_INERTIA, BODY_INV_INERTIA,
                         is_box ? inverse_inertia_of_box(set, row, m, tensor)
                                : inverse_inertia_of(reading, row, m));
    if (!is_mass(1 / fabs(m)) || !is_mass(1 / fabs(i)))
        FAIL_ROW(table, "there is no %s, and a %s of %g gives %s",
                 is_mass(1 / fabs(m)) ? "inertia" : "mass", is_box ? "volume" : "radius",
                 is_box ? volume : radius,
                 radius == 0 && !is_box ? "none; add that column, a radius, or --radius"
                                        : "one outside 2^-100 to 2^100; use other units");
    reals_put(set->body[BODY_INV_MASS], row, m);
    if (!set_has_tensors(set))
        reals_put(set->body[BODY_INV_INERTIA], row, i);
    for (size_t k = 0; set_has_tensors(set) && k < TENSOR_ENTRIES; k++)
        reals_put(set->body[BODY_INV_INERTIA_XX + k], row,
                  k < 3 && !is_box && !gives_tensor(table) ? i : tensor[k]);
}
