/* Reads the two bodies of an impact from the command line. */
#include "impact.h"

#include "suite/set/shape.h"
#include "suite/util/text.h"

#include <stdio.h>
#include <string.h>

#define AT(member) offsetof(struct collider, member)

enum { IN_BOTH = SPACE_COUNT };

/* clang-format off */
static const struct {
    const char *name;
    size_t offset;
    enum { ANY, SIZE, MASS } kind;
    int space;
} keys[] = {
    {"x", AT(shape[SHAPE_X]), ANY, IN_BOTH},              {"y", AT(shape[SHAPE_Y]), ANY, IN_BOTH},
    {"vx", AT(body[BODY_VX]), ANY, IN_BOTH},              {"vy", AT(body[BODY_VY]), ANY, IN_BOTH},
    {"omega", AT(body[BODY_OMEGA]), ANY, SPACE_2D},       {"mass", AT(mass), MASS, IN_BOTH},
    {"inertia", AT(inertia), MASS, IN_BOTH},              {"radius", AT(shape[SHAPE_RADIUS]), SIZE, IN_BOTH},
    {"length", AT(shape[SHAPE_LENGTH]), SIZE, SPACE_2D},  {"angle", AT(shape[SHAPE_ANGLE]), ANY, SPACE_2D},
    {"z", AT(shape[SHAPE_Z]), ANY, SPACE_3D},             {"vz", AT(body[BODY_VZ]), ANY, SPACE_3D},
    {"omega_x", AT(body[BODY_OMEGA_X]), ANY, SPACE_3D},   {"omega_y", AT(body[BODY_OMEGA_Y]), ANY, SPACE_3D},
    {"omega_z", AT(body[BODY_OMEGA_Z]), ANY, SPACE_3D},   {"nx", AT(shape[SHAPE_NX]), ANY, SPACE_3D},
    {"ny", AT(shape[SHAPE_NY]), ANY, SPACE_3D},           {"nz", AT(shape[SHAPE_NZ]), ANY, SPACE_3D}};
/* clang-format on */

/* `seen` has a word or key of each space that has been used. */
static bool take_item(struct collider *collider, const char *item, enum precision precision,
                      const char *seen[IN_BOTH + 1], struct failure *failure)
{
    const bool plane = strcasecmp(item, "plane") == 0, sphere = strcasecmp(item, "sphere") == 0;
    if (plane || sphere)
        seen[SPACE_3D] = plane ? "plane" : "sphere";
    if (sphere)
        return true;
    if (plane || strcasecmp(item, "wall") == 0)
        return collider->wall = true;
    const size_t length = strcspn(item, "=");
    for (size_t k = 0; item[length] && k < COUNT_OF(keys); k++) {
        if (strlen(keys[k].name) != length || strncasecmp(item, keys[k].name, length) != 0)
            continue;
        seen[keys[k].space] = keys[k].name;
        double *value = (double *)((char *)collider + keys[k].offset);
        if (!parse_real(item + length + 1, value))
            return FAIL(failure, "%s is not a number", keys[k].name);
        if (keys[k].kind == MASS)
            return is_mass(*value) ||
                   FAIL(failure,
                        "%s must be from 2^-100 to 2^100; for one that nothing moves, write inf",
                        keys[k].name);
        if (isfinite(*value) && fabs(*value) > precision_max(precision))
            return FAIL(failure, "%s is too large for %s precision", keys[k].name,
                        precision_name(precision));
        return (isfinite(*value) && (keys[k].kind == ANY || *value >= 0)) ||
               FAIL(failure, "%s must be finite%s", keys[k].name,
                    keys[k].kind == SIZE ? ", and 0 or more" : "");
    }
    failure_write(
        failure,
        "\"%.40s\" is not wall, plane, sphere or KEY=NUMBER, with a decimal point; the keys are",
        item);
    for (size_t k = 0; k < COUNT_OF(keys); k++)
        append(failure->text, sizeof failure->text, "%s %s", k > 0 ? "," : "", keys[k].name);
    return false;
}

static bool complete(struct collider *collider, enum space_index space, struct failure *failure)
{
    double *normal = &collider->shape[SHAPE_NX], *radius = &collider->shape[SHAPE_RADIUS];
    const double length = collider->shape[SHAPE_LENGTH];
    const bool given = !isnan(normal[0]) || !isnan(normal[1]) || !isnan(normal[2]);
    for (size_t k = 0; k < MOST_AXES; k++)
        normal[k] = isnan(normal[k]) ? k == 2 && collider->wall && !given : normal[k];
    if (given && !collider->wall)
        return FAIL(failure, "only a plane has a normal; add the word plane");
    if (given && normal[0] == 0 && normal[1] == 0 && normal[2] == 0)
        return FAIL(failure, "the normal is 0, and so has no direction");
    if (collider->wall && (isfinite(collider->mass) || isfinite(collider->inertia) || length > 0))
        return FAIL(failure,
                    "a wall is fixed and has no end, so it takes no mass, inertia or length");
    if (isnan(*radius))
        *radius = collider->wall || length > 0 ? 0 : 1;
    if (isnan(collider->mass))
        collider->mass = collider->wall ? INFINITY : 1;
    const double gyration_squared[SPACE_COUNT] = {shape_gyration_squared(*radius, length),
                                                  0.4 * *radius * *radius};
    if (isnan(collider->inertia))
        collider->inertia =
            isinf(collider->mass) ? INFINITY : collider->mass * gyration_squared[space];
    collider->body[BODY_INV_MASS] = 1 / collider->mass;
    collider->body[BODY_INV_INERTIA] = 1 / collider->inertia;
    return is_mass(collider->inertia) ||
           FAIL(failure, "its shape gives no usable inertia; give one");
}

static bool take_items(struct collider *collider, const char *text, enum precision precision,
                       const char *seen[IN_BOTH + 1], struct failure *failure)
{
    char copy[1024], *rest = copy;
    *collider = (struct collider){
        {[SHAPE_RADIUS] = NAN, [SHAPE_NX] = NAN, NAN, NAN}, .mass = NAN, .inertia = NAN};
    bool good = (size_t)snprintf(copy, sizeof copy, "%s", text) < sizeof copy ||
                FAIL(failure, "it is too long");
    for (const char *item; good && (item = strsep(&rest, ", "));)
        good = !*item || take_item(collider, item, precision, seen, failure);
    return good;
}

bool colliders_parse(struct collider colliders[2], enum space_index *space,
                     const char *const texts[2], enum precision precision, struct failure *failure)
{
    const char *seen[IN_BOTH + 1] = {NULL};
    for (size_t k = 0; k < 2; k++)
        if (!take_items(&colliders[k], texts[k], precision, seen, failure))
            return FAIL(failure, "%.80s: %s", texts[k], failure->text);
    *space = seen[SPACE_3D] ? SPACE_3D : SPACE_2D;
    if (seen[SPACE_3D] && seen[SPACE_2D])
        return FAIL(failure,
                    "%s is for 2D, and %s is for 3D, where a body is a sphere that spins by "
                    "omega_x, omega_y and omega_z, or a plane that is tilted by nx, ny and nz",
                    seen[SPACE_2D], seen[SPACE_3D]);
    for (size_t k = 0; k < 2; k++)
        if (!complete(&colliders[k], *space, failure))
            return FAIL(failure, "%.80s: %s", texts[k], failure->text);
    return true;
}
