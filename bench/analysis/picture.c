#include "picture.h"

#include "bench/harness/statistics.h"
#include "suite/util/json.h"
#include "suite/util/text.h"

#include <math.h>
#include <stdlib.h>

struct point {
    double x, y;
};

struct window {
    struct point centre;
    double reach; /* half its side */
};

bool can_be_pictured(const struct set *set)
{
    return !set->pair_step && set->contacts > 0 && set->shape[SHAPE_X] && set->shape[SHAPE_Y];
}

static struct point position(const struct set *set, size_t body)
{
    return (struct point){set->shape[SHAPE_X][body], set->shape[SHAPE_Y][body]};
}

static struct point normal(const struct set *set, size_t row)
{
    return (struct point){set_contact_value(set, CONTACT_NX, row),
                          set_contact_value(set, CONTACT_NY, row)};
}

/* From a body's centre to the contact. The normal points from b to a. */
static struct point arm(const struct set *set, size_t row, bool of_a)
{
    if (set_is_general(set))
        return (struct point){set_contact_value(set, of_a ? CONTACT_RAX : CONTACT_RBX, row),
                              set_contact_value(set, of_a ? CONTACT_RAY : CONTACT_RBY, row)};
    const double length =
        of_a ? -set_contact_value(set, CONTACT_RA, row) : set_contact_value(set, CONTACT_RB, row);
    return (struct point){length * normal(set, row).x, length * normal(set, row).y};
}

/* How far a body's centre lies behind the contact, along the normal. */
static double depth(const struct set *set, size_t row, bool of_a)
{
    const struct point offset = arm(set, row, of_a), n = normal(set, row);
    const bool fixed = set_is_fixed(set, of_a ? set->a[row] : set->b[row]);
    return fixed ? 0 : fabs(offset.x * n.x + offset.y * n.y);
}

/* Found from the smaller body that moves, for a wall's position says nothing of where it is
 * touched. */
static struct point contact_point(const struct set *set, size_t row)
{
    const double a = depth(set, row, true), b = depth(set, row, false);
    const bool from_a = !set_is_fixed(set, set->a[row]) && (b == 0 || a <= b);
    const struct point centre = position(set, from_a ? set->a[row] : set->b[row]),
                       offset = arm(set, row, from_a);
    return (struct point){centre.x + offset.x, centre.y + offset.y};
}

static double distance(struct point a, struct point b)
{
    return fmax(fabs(a.x - b.x), fabs(a.y - b.y));
}

/* Centred on a contact, for the middle of a ring is empty. */
static struct window find_window(const struct set *set, double *distances)
{
    const size_t count = set->contacts;
    struct point mean = {0, 0}, centre = contact_point(set, 0);
    for (size_t row = 0; row < count; row++) {
        mean.x += contact_point(set, row).x / (double)count;
        mean.y += contact_point(set, row).y / (double)count;
    }
    for (size_t row = 1; row < count; row++)
        if (distance(contact_point(set, row), mean) < distance(centre, mean))
            centre = contact_point(set, row);
    for (size_t row = 0; row < count; row++)
        distances[row] = distance(contact_point(set, row), centre);
    sort_values(distances, count);
    const size_t shown = count < MOST_PICTURED_CONTACTS ? count : MOST_PICTURED_CONTACTS;
    return (struct window){centre, distances[shown - 1]};
}

static void add_to(json_t *table, const char *column, json_t *value)
{
    if (!json_object_get(table, column))
        json_object_set_new(table, column, json_array());
    json_array_append_new(json_object_get(table, column), value);
}

/* Coordinates count from the window's centre, so that a file's few digits are enough. */
static void add_point(json_t *table, const char *x, const char *y, struct point point,
                      struct window window)
{
    add_to(table, x, json_number(point.x - window.centre.x));
    add_to(table, y, json_number(point.y - window.centre.y));
}

/* A stroke along the normal: between discs, from centre to centre. It goes only a little way into
 * a body that is far larger than the other, and is short where a face may have several. */
static void add_stroke(json_t *contacts, const struct set *set, size_t row, struct window window)
{
    const struct point at = contact_point(set, row), n = normal(set, row);
    const double a = depth(set, row, true), b = depth(set, row, false);
    const double least = a > 0 && b > 0 ? fmin(a, b) : a + b;
    const double limit = least * (set_is_general(set) ? 0.4 : 3);
    const double into_a = fmin(a, limit), into_b = fmin(b, limit);
    add_point(contacts, "ax", "ay", (struct point){at.x + into_a * n.x, at.y + into_a * n.y},
              window);
    add_point(contacts, "bx", "by", (struct point){at.x - into_b * n.x, at.y - into_b * n.y},
              window);
}

static void add_body(json_t *bodies, const struct set *set, size_t body, struct window window)
{
    add_point(bodies, "x", "y", position(set, body), window);
    for (enum shape_column column = SHAPE_RADIUS; column <= SHAPE_ANGLE; column++)
        if (set->shape[column])
            add_to(bodies, shape_column_names[column], json_number(set->shape[column][body]));
    add_to(bodies, "fixed", json_boolean(set_is_fixed(set, body)));
}

static json_t *describe(const struct set *set, const struct plan *plan, struct reals jn,
                        struct window window, bool *shown)
{
    json_t *contacts = json_object(), *bodies = json_object();
    size_t contact_count = 0, body_count = 0, second_points = 0;
    for (size_t row = 0; row < set->contacts && contact_count < MOST_PICTURED_CONTACTS; row++) {
        second_points += plan->contacts < plan->rows && plan->joined[row];
        if (distance(contact_point(set, row), window.centre) > window.reach)
            continue;
        const int colour = plan->mark[row - second_points] & MARK_COLOUR;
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
    for (size_t body = 0; body < set->bodies; body++) {
        const bool loose = !shown[body] && body_count < MOST_PICTURED_BODIES &&
                           distance(position(set, body), window.centre) <= window.reach;
        body_count += loose;
        if (shown[body] || loose)
            add_body(bodies, set, body, window);
    }
    return json_pack("{s:[o,o], s:s, s:o, s:o}", "origin", json_number(window.centre.x),
                     json_number(window.centre.y), "shapes",
                     set->outline == OUTLINE_BOXES ? "boxes" : "capsules", "bodies", bodies,
                     "contacts", contacts);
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
        picture = describe(set, solver_plan(solver), solution.impulse[0],
                           find_window(set, distances), shown);
    solution_release(&solution);
    free(distances);
    free(shown);
    return picture;
}
