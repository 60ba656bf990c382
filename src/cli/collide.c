/* carom collide */

#include "bench/output/text_table.h"
#include "cli.h"
#include "suite/scene/collide/impact.h"

enum { MOST_ANGLES = 1000 };

static struct impact impact;
static const struct space *space;
static bool tabulate;
static double degrees[MOST_ANGLES], latest_degrees;
static size_t degree_count;

static TAKER(take_degrees)
{
    if (degree_count == MOST_ANGLES)
        return FAIL(failure, "--degrees takes up to %d angles", MOST_ANGLES);
    if (!take_real(option, text, arguments, failure))
        return false;
    degrees[degree_count++] = latest_degrees;
    return tabulate = true;
}

/* clang-format off */
static const struct option options[] = {
    {"friction", 0, 0, "MU", "The coefficient of friction, which may be inf. The default is 0.",
     take_real, OWN(impact.friction), 0, INFINITY},
    {"restitution", 0, 0, "E", "From 0, the default, to 1.", take_real, OWN(impact.restitution), 0, 1},
    {"tangential-restitution", 0, 0, "BETA", "From 0, the default, to 1.", take_real, OWN(impact.tangential_restitution), 0, 1},
    {"angles", 0, 0, NULL, "Repeat the impact at the same speed and spin, with A coming in at 0, 5, and so on up to 85 "
     "degrees from the normal. In 3D, A stays in the plane of the normal and its own velocity.", take_switch, OWN(tabulate), 0, 0},
    {"degrees", 0, 0, "LIST", "The same, at these angles from the normal.", take_degrees, OWN(latest_degrees), -90, 90},
    END_OF_OPTIONS,
};
/* clang-format on */

/* One value is a number, and more are a list. */
static json_t *json_vector(const double *values, size_t count)
{
    if (count == 1)
        return json_number(values[0]);
    json_t *list = json_array();
    for (size_t k = 0; k < count; k++)
        json_array_append_new(list, json_number(values[k] + 0.0));
    return list;
}

static json_t *json_point(const double *values)
{
    return json_vector(values, space->dimensions);
}

static json_t *json_tangential(const double *values)
{
    return json_vector(values, space->impulses - 1);
}

static json_t *json_velocity(struct motion motion)
{
    json_t *object = json_object();
    for (size_t k = 0; k < space->velocities; k++)
        json_object_set_new(object, body_column_names[space->velocity[k]],
                            json_real(*motion_value(&motion, space, k)));
    return object;
}

static json_t *json_state(const struct impact_state *state)
{
    return json_pack("{s:o, s:o, s:o, s:o, s:o, s:o, s:o}", "a", json_velocity(state->motion[0]),
                     "b", json_velocity(state->motion[1]), "gn", json_number(state->gn), "gt",
                     json_tangential(state->gt), "momentum", json_point(state->momentum),
                     "angular_momentum", json_vector(state->angular_momentum, space->spins),
                     "energy", json_number(state->energy));
}

static json_t *json_result(const struct impact_result *result)
{
    return json_pack("{s:o, s:o, s:o, s:o, s:o, s:o, s:f, s:o, s:o, s:s, s:o, s:o, s:{s:o, s:o}}",
                     "normal", json_point(result->normal), "arm_a", json_point(result->arm[0]),
                     "arm_b", json_point(result->arm[1]), "kn", json_number(result->kn), "kt",
                     json_number(result->kt), "coupling", json_number(result->coupling), "jn",
                     result->jn, "jt", json_tangential(result->jt), "sticking_jt",
                     json_tangential(result->sticking_jt), "regime", result->regime, "before",
                     json_state(&result->before), "after", json_state(&result->after),
                     "energy_lost", "normal", json_number(result->lost_normal), "tangential",
                     json_number(result->lost_tangential));
}

static struct place_text vector_text(const double *values)
{
    return place_text(plus(vector_from(values), ORIGIN), space->dimensions);
}

static void print_line(const char *symbol, double value, const char *meaning)
{
    printf("  %-4s %13.6g   %s\n", symbol, value + 0.0, meaning);
}

/* One that has more values than one is given as a size, with the vector after it. */
static void print_tangential(const char *symbol, const double *values, const char *meaning)
{
    if (space->impulses - 1 == 1)
        print_line(symbol, values[0], meaning);
    else
        printf("  %-4s %13.6g   %s: %s\n", symbol, hypot(hypot(values[0], values[1]), values[2]),
               meaning, vector_text(values).text);
}

static void add_changes(struct text_table *table, const char *name, const double *before,
                        const double *after, size_t count)
{
    for (size_t k = 0; k < count; k++) {
        text_table_row(table, "%s %c", name, count > 1 ? "xyz"[k] : ' ');
        text_table_cell(table, "%.6g", before[k] + 0.0);
        text_table_cell(table, "%.6g", after[k] + 0.0);
    }
}

static void print_contact(const struct impact_result *result)
{
    printf("Contact\n  normal %s from B to A", vector_text(result->normal).text);
    if (space->impulses - 1 == 1)
        printf(", tangent (%.6g, %.6g)", result->normal[1], 0.0 - result->normal[0]);
    for (size_t k = 0; k < 2; k++)
        printf("\n  %c: mass %.6g, inertia %.6g, arm %s", "AB"[k], impact.bodies[k].mass,
               impact.bodies[k].inertia, vector_text(result->arm[k]).text);
    printf("\n  e %.6g, mu %.6g, beta %.6g\n", impact.restitution, impact.friction,
           impact.tangential_restitution);
}

static void print_impulses(const struct impact_result *result)
{
    const bool coupled = fabs(result->coupling) > 1e-6 * result->kt, acts = result->before.gn < 0;
    puts("\nImpulse on A");
    print_line("gn", result->before.gn,
               acts ? "velocity along the normal: they approach"
                    : "velocity along the normal: they do not approach");
    print_tangential("gt", result->before.gt, "slip across the normal");
    print_line("Kn", result->kn, "change of gn for a unit of Jn");
    print_line("Kt", result->kt, "change of gt for a unit of Jt");
    if (coupled)
        print_line("c", result->coupling,
                   "change of gn for a unit of Jt, for the hit is off centre");
    print_line("Jn", result->jn,
               !acts     ? "no impulse"
               : coupled ? "(-(1 + e) gn - c Jt) / Kn"
                         : "-(1 + e) gn / Kn");
    print_tangential("Jt*", result->sticking_jt,
                     acts && !coupled ? "the sticking impulse, -(1 + beta) gt / Kt"
                                      : "the sticking impulse: Jt with unlimited friction");
    print_line("", result->jn > 0 ? impact.friction * result->jn : 0,
               "the most that friction gives, mu Jn");
    print_tangential("Jt", result->jt, result->regime);
}

static void print_result(struct impact_result *result)
{
    struct impact_state *before = &result->before, *after = &result->after;
    print_contact(result);
    print_impulses(result);
    struct text_table *table = text_table_new(2, "|>before|>after");
    for (size_t body = 0; body < 2; body++) {
        for (size_t k = 0; k < space->velocities; k++) {
            g_autofree char *name =
                g_strdup_printf("%c %s", "AB"[body], body_column_names[space->velocity[k]]);
            add_changes(table, name, motion_value(&before->motion[body], space, k),
                        motion_value(&after->motion[body], space, k), 1);
        }
    }
    add_changes(table, "gn", &before->gn, &after->gn, 1);
    add_changes(table, "gt", before->gt, after->gt, space->impulses - 1);
    add_changes(table, "momentum", before->momentum, after->momentum, space->dimensions);
    add_changes(table, "angular momentum", before->angular_momentum, after->angular_momentum,
                space->spins);
    add_changes(table, "kinetic energy", &before->energy, &after->energy, 1);
    putchar('\n');
    text_table_print(table, stdout);
    printf("\nEnergy lost: %.6g along the normal, %.6g along the tangent.\n", result->lost_normal,
           result->lost_tangential);
    puts("Angular momentum is about the point of contact.");
    if (isinf(impact.bodies[0].mass + impact.bodies[0].inertia + impact.bodies[1].mass +
              impact.bodies[1].inertia))
        puts("The sums leave out an infinite mass or inertia, which takes up the difference.");
}

static void print_rebounds(const struct rebound *rows)
{
    struct text_table *table = text_table_new(
        0, ">incidence|>rebound|>normal ratio|>tangential ratio|>A omega|>energy lost|regime");
    for (const struct rebound *row = rows; row < rows + degree_count; row++) {
        text_table_row(table, "%.6g", row->incidence);
        text_table_cell(table, "%.2f", row->angle);
        text_table_cell(table, isnan(row->normal_ratio) ? "-" : "%.4f", row->normal_ratio);
        text_table_cell(table, isnan(row->tangential_ratio) ? "-" : "%.4f", row->tangential_ratio);
        text_table_cell(table, "%.6g", row->spin);
        text_table_cell(table, "%.6g", row->result.lost_normal + row->result.lost_tangential);
        text_table_cell(table, "%s", row->result.regime);
    }
    text_table_print(table, stdout);
}

static json_t *json_rebounds(const struct rebound *rows)
{
    json_t *list = json_array();
    for (const struct rebound *row = rows; row < rows + degree_count; row++) {
        json_t *item = json_pack("{s:f, s:f, s:o, s:o}", "incidence", row->incidence, "rebound",
                                 row->angle, "normal_ratio", json_number(row->normal_ratio),
                                 "tangential_ratio", json_number(row->tangential_ratio));
        json_object_update_new(item, json_result(&row->result));
        json_array_append_new(list, item);
    }
    return json_pack("{s:o}", "angles", list);
}

static bool show_rebounds(const struct arguments *arguments, struct failure *failure)
{
    static struct rebound rows[MOST_ANGLES];
    if (degree_count == 0)
        for (int angle = 0; angle < 90; angle += 5)
            degrees[degree_count++] = angle;
    for (size_t k = 0; k < degree_count; k++)
        if (!find_rebound(arguments->solver, &impact, degrees[k], &rows[k], failure))
            return false;
    if (arguments->json)
        print_json(json_rebounds(rows));
    else
        print_rebounds(rows);
    return true;
}

static bool show_result(const struct arguments *arguments, struct failure *failure)
{
    struct impact_result result;
    if (!solve_impact(arguments->solver, &impact, &result, failure))
        return false;
    if (arguments->json)
        print_json(json_result(&result));
    else
        print_result(&result);
    return true;
}

static enum exit_status run(struct arguments *arguments, struct failure *failure)
{
    impact.precision = precision_of_type(arguments->input.precision);
    const char *const texts[] = {arguments->inputs[0], arguments->inputs[1]};
    if (!colliders_parse(impact.bodies, &impact.space, texts, impact.precision, failure))
        return EXIT_BAD_INPUT;
    space = set_space(&(struct set){.space = impact.space});
    const bool good = (tabulate ? show_rebounds : show_result)(arguments, failure);
    return good ? EXIT_GOOD : EXIT_BAD_INPUT;
}

const struct command command_collide = {
    "collide",
    "A B",
    "Shows the working of one impact between two bodies.\n\n"
    "A body is a list such as mass=2,vx=1, from x, y, vx, vy, omega, mass, inertia, radius, length "
    "and angle. "
    "It starts as a uniform disc of mass 1 and radius 1, at rest at the origin. One with a length "
    "has a radius of 0 by default. "
    "mass=inf cannot be moved, and inertia=inf locks the rotation. B may be `wall`, a fixed line "
    "without end, such as wall,angle=0.3 or the belt wall,vx=3.\n\n"
    "The positions only choose the normal and the point of contact. A is moved along the normal "
    "until the "
    "two just touch, and comes from above if they share a place. Bodies that cross, or meet at two "
    "points, are refused.\n\n"
    "Any of z, vz, omega_x, omega_y and omega_z, or the word `sphere`, makes both bodies "
    "solid spheres in 3D. B may be `plane`, whose normal is +z unless nx, ny and nz give it:\n"
    "  carom collide vx=3,vy=1,vz=-2,omega_x=5 plane --friction 0.2",
    "carom collide vx=3,vy=-2 wall --restitution 1 --friction 0.2",
    TAKES_PRECISION,
    run,
    options};
