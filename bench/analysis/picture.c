#include "picture.h"

#include "bench/harness/statistics.h"
#include "suite/util/json.h"
#include "suite/util/text.h"
#include "suite/util/vector_3d.h"

#include <glib.h>
#include <math.h>
#include <stdlib.h>

/* The view is square with the axes. A 3D set is cut upright through the centre, and seen along y,
 * so here its y and z change places. */
struct window {
    struct vector centre;
    double reach;   /* half its side */
    size_t contact; /* at the centre */
};

bool can_be_pictured(const struct set *set)
{
    static const enum shape_column places[] = {SHAPE_X, SHAPE_Y, SHAPE_Z};
    bool has_places = true;
    for (size_t k = 0; k < COUNT_OF(places); k++)
        has_places &= set->shape[places[k]] || k >= set_space(set)->dimensions;
    return has_places && procedure_of(set)->is_planned && set->contacts > 0;
}

/* The last axis of the space points up. */
static struct vector viewed(const struct set *set, struct vector a)
{
    const size_t upward = set_space(set)->dimensions - 1;
    return (struct vector){a.x, component(a, upward), component(a, 3 - upward)};
}

static struct vector shape_vector(const struct set *set, size_t body, enum shape_column x,
                                  enum shape_column y, enum shape_column z)
{
    return (struct vector){set_shape_value(set, x, body), set_shape_value(set, y, body),
                           set_shape_value(set, z, body)};
}

static struct vector position(const struct set *set, size_t body)
{
    return viewed(set, shape_vector(set, body, SHAPE_X, SHAPE_Y, SHAPE_Z));
}

/* It points from b to a. */
static struct vector normal(const struct set *set, size_t row)
{
    double parts[MOST_AXES] = {0};
    for (size_t k = 0; k < set_space(set)->dimensions; k++)
        parts[k] = set_contact_value(set, set_space(set)->normal[k], row);
    return viewed(set, vector_from(parts));
}

/* From a body's centre to the contact. */
static struct vector arm(const struct set *set, size_t row, bool of_a)
{
    double arms[2][MOST_AXES];
    set_arms(set, row, arms);
    return viewed(set, vector_from(arms[!of_a]));
}

/* How far a body's centre lies behind the contact, along the normal. */
static double depth(const struct set *set, size_t row, bool of_a)
{
    const bool fixed = set_is_fixed(set, of_a ? set->a[row] : set->b[row]);
    return fixed ? 0 : fabs(dot(arm(set, row, of_a), normal(set, row)));
}

/* The smaller body that moves, for a wall's position says nothing of where it is touched. */
static bool is_found_from_a(const struct set *set, size_t row)
{
    const double a = depth(set, row, true), b = depth(set, row, false);
    return !set_is_fixed(set, set->a[row]) && (b == 0 || a <= b);
}

static struct vector contact_point(const struct set *set, size_t row)
{
    const bool from_a = is_found_from_a(set, row);
    return plus(position(set, from_a ? set->a[row] : set->b[row]), arm(set, row, from_a));
}

static double distance(struct vector a, struct vector b)
{
    return fmax(fmax(fabs(a.x - b.x), fabs(a.y - b.y)), fabs(a.z - b.z));
}

static double distance_in_view(struct vector a, struct vector b)
{
    return distance(a, (struct vector){b.x, b.y, a.z});
}

/* Infinite unless the cut passes through each of its bodies that moves, as it does in 2D. */
static double distance_of_contact(const struct set *set, size_t row, struct vector centre)
{
    for (int of_a = 0; of_a < 2; of_a++) {
        const size_t body = of_a ? set->a[row] : set->b[row];
        if (!set_is_fixed(set, body) &&
            fabs(position(set, body).z - centre.z) > norm(arm(set, row, of_a)))
            return INFINITY;
    }
    return distance_in_view(contact_point(set, row), centre);
}

/* Centred on a contact, for the middle of a ring is empty. */
static struct window find_window(const struct set *set, double *distances)
{
    size_t nearest = 0, count = 0;
    struct vector mean = {0, 0, 0};
    for (size_t row = 0; row < set->contacts; row++)
        mean = plus_times(mean, 1 / (double)set->contacts, contact_point(set, row));
    for (size_t row = 0; row < set->contacts; row++) {
        distances[row] = distance(contact_point(set, row), mean);
        nearest = distances[row] < distances[nearest] ? row : nearest;
    }
    const struct vector centre = contact_point(set, nearest);
    distances[count++] = 0;
    for (size_t row = 0; row < set->contacts; row++) {
        const double away = distance_of_contact(set, row, centre);
        if (row != nearest && isfinite(away))
            distances[count++] = away;
    }
    sort_values(distances, count);
    const size_t shown = count < MOST_PICTURED_CONTACTS ? count : MOST_PICTURED_CONTACTS;
    return (struct window){centre, distances[shown - 1], nearest};
}

static void add_to(json_t *table, const char *column, json_t *value)
{
    if (!json_object_get(table, column))
        json_object_set_new(table, column, json_array());
    json_array_append_new(json_object_get(table, column), value);
}

/* Coordinates count from the window's centre, so that a file's few digits are enough. */
static void add_point(json_t *table, const char *x, const char *y, struct vector point,
                      struct window window)
{
    add_to(table, x, json_number(point.x - window.centre.x));
    add_to(table, y, json_number(point.y - window.centre.y));
}

/* A stroke along the normal: between discs, from centre to centre. It goes only a little way into
 * a body that is far larger than the other, and is short where a face may have several. */
static void add_stroke(json_t *contacts, const struct set *set, size_t row, struct window window)
{
    const struct vector at = contact_point(set, row), n = normal(set, row);
    const double a = depth(set, row, true), b = depth(set, row, false);
    const double least = a > 0 && b > 0 ? fmin(a, b) : a + b;
    const double limit = least * (set_is_round(set, row) ? 3 : 0.4);
    const double into_a = fmin(a, limit), into_b = fmin(b, limit);
    add_point(contacts, "ax", "ay", plus_times(at, into_a, n), window);
    add_point(contacts, "bx", "by", plus_times(at, -into_b, n), window);
}

/* A body as the 2D shape that stands for it. */
struct figure {
    struct vector centre;
    double values[3]; /* radius, length and angle */
    bool is_cut;
};

/* A sphere and a plane show their sections, and a box the upright rectangle around it. */
static struct figure figure_of_solid(const struct set *set, size_t body, struct window window)
{
    const struct vector at = position(set, body), away = minus(at, window.centre);
    const struct vector n = viewed(set, shape_vector(set, body, SHAPE_NX, SHAPE_NY, SHAPE_NZ));
    const struct vector edges = shape_vector(set, body, SHAPE_LENGTH, SHAPE_WIDTH, SHAPE_HEIGHT);
    if (norm(n) > 0) {
        const double squared = n.x * n.x + n.y * n.y;
        const double along = squared > 0 ? dot(away, n) / squared : 0;
        return (struct figure){plus_times(window.centre, along, n),
                               {0, squared > 0 ? 4 * window.reach : 0, atan2(n.x, -n.y)},
                               false};
    }
    if (edges.z == 0) {
        const double radius = set_shape_value(set, SHAPE_RADIUS, body);
        return (struct figure){
            at, {sqrt(fmax(radius * radius - away.z * away.z, 0)), 0, 0}, fabs(away.z) < radius};
    }
    const struct quaternion turn = {set_shape_value(set, SHAPE_QW, body),
                                    shape_vector(set, body, SHAPE_QX, SHAPE_QY, SHAPE_QZ)};
    struct vector size = {0, 0, 0};
    for (size_t k = 0; k < 3; k++) {
        const struct vector axis = unit_along(k), own = rotated(turn, axis);
        size = plus_times(size, dot(edges, axis), viewed(set, magnitudes(own)));
    }
    return (struct figure){at, {size.y / 2, size.x, 0}, fabs(away.z) < size.z / 2};
}

static struct figure figure_of_shape(const struct set *set, size_t body, struct window window)
{
    (void)window;
    const struct vector own = shape_vector(set, body, SHAPE_RADIUS, SHAPE_LENGTH, SHAPE_ANGLE);
    return (struct figure){position(set, body), {own.x, own.y, own.z}, true};
}

static const struct {
    struct figure (*figure_of)(const struct set *set, size_t body, struct window window);
    const char *cut_key; /* for where the set is cut, if it is */
} views[SPACE_COUNT] = {
    [SPACE_2D] = {figure_of_shape, NULL}, [SPACE_3D] = {figure_of_solid, "slice_y"}};

static void add_body(json_t *bodies, const struct set *set, size_t body, struct window window)
{
    const struct figure figure = views[set->space].figure_of(set, body, window);
    add_point(bodies, "x", "y", figure.centre, window);
    for (size_t k = 0; k < COUNT_OF(figure.values); k++)
        add_to(bodies, shape_column_names[SHAPE_RADIUS + k], json_number(figure.values[k]));
    add_to(bodies, "fixed", json_boolean(set_is_fixed(set, body)));
}

static json_t *describe(const struct set *set, const carom_solver *solver, struct reals jn,
                        struct window window, bool *shown)
{
    json_t *contacts = json_object(), *bodies = json_object();
    size_t contact_count = 0, body_count = 0;
    struct planned_row *planned = g_new(struct planned_row, set->contacts);
    solver_planned_rows(solver, planned);
    for (size_t row = 0; row < set->contacts && contact_count < MOST_PICTURED_CONTACTS; row++) {
        if (row != window.contact && distance_of_contact(set, row, window.centre) > window.reach)
            continue;
        const int colour = planned[row].colour;
        add_stroke(contacts, set, row, window);
        add_to(contacts, "colour", json_integer(colour == OVERFLOW_COLOUR ? -1 : colour));
        add_to(contacts, "jn", json_number(reals_at(jn, row)));
        contact_count++;
        const uint32_t ends[] = {set->a[row], set->b[row]};
        for (size_t k = 0; k < COUNT_OF(ends); k++) {
            body_count += !shown[ends[k]];
            shown[ends[k]] = true;
        }
    }
    g_free(planned);
    for (size_t body = 0; body < set->bodies; body++) {
        const bool loose = !shown[body] && body_count < MOST_PICTURED_BODIES &&
                           distance_in_view(position(set, body), window.centre) <= window.reach &&
                           views[set->space].figure_of(set, body, window).is_cut;
        body_count += loose;
        if (shown[body] || loose)
            add_body(bodies, set, body, window);
    }
    json_t *picture = json_pack("{s:[o,o], s:s, s:o, s:o}", "origin", json_number(window.centre.x),
                                json_number(window.centre.y), "shapes",
                                set->outline == OUTLINE_BOXES ? "boxes" : "capsules", "bodies",
                                bodies, "contacts", contacts);
    if (views[set->space].cut_key)
        json_object_set_new(picture, views[set->space].cut_key, json_number(window.centre.z));
    return picture;
}

json_t *take_picture(carom_solver *solver, const struct set *set, struct settings settings,
                     struct failure *failure)
{
    struct solution solution;
    double *distances = calloc(set->contacts, sizeof *distances);
    bool *shown = calloc(set->bodies, sizeof *shown);
    json_t *picture = NULL;
    failure_write(failure, "%s: out of memory for its picture", set->label);
    if (solution_create(&solution, set) && distances && shown &&
        solve_set(solver, set, settings, (struct variant){.threads = 0}, &solution, NULL, failure))
        picture = describe(set, solver, solution.impulse[0], find_window(set, distances), shown);
    solution_release(&solution);
    free(distances);
    free(shown);
    return picture;
}
