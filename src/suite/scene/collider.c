#include "collider.h"

#include "suite/set/shape.h"
#include "suite/util/text.h"

#include <stdio.h>
#include <string.h>

#define AT(member) offsetof(struct collider, member)

static const struct {
    const char *name;
    size_t offset;
    enum { ANY, SIZE, MASS } kind;
} keys[] = {{"x", AT(x), ANY},
            {"y", AT(y), ANY},
            {"vx", AT(velocity[BODY_VX]), ANY},
            {"vy", AT(velocity[BODY_VY]), ANY},
            {"omega", AT(velocity[BODY_OMEGA]), ANY},
            {"mass", AT(mass), MASS},
            {"inertia", AT(inertia), MASS},
            {"radius", AT(radius), SIZE},
            {"length", AT(length), SIZE},
            {"angle", AT(angle), ANY}};

static bool take_item(struct collider *collider, const char *item, enum precision precision,
                      struct failure *failure)
{
    if (strcasecmp(item, "wall") == 0)
        return collider->wall = true;
    const size_t length = strcspn(item, "=");
    for (size_t k = 0; item[length] && k < COUNT_OF(keys); k++) {
        if (strlen(keys[k].name) != length || strncasecmp(item, keys[k].name, length) != 0)
            continue;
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
    failure_write(failure,
                  "\"%.40s\" is neither wall nor KEY=NUMBER, with a decimal point; the keys are",
                  item);
    for (size_t k = 0; k < COUNT_OF(keys); k++)
        append(failure->text, sizeof failure->text, "%s %s", k > 0 ? "," : "", keys[k].name);
    return false;
}

static bool complete(struct collider *collider, struct failure *failure)
{
    if (collider->wall &&
        (isfinite(collider->mass) || isfinite(collider->inertia) || collider->length > 0))
        return FAIL(failure,
                    "a wall is fixed and has no end, so it takes no mass, inertia or length");
    if (isnan(collider->radius))
        collider->radius = collider->wall || collider->length > 0 ? 0 : 1;
    if (isnan(collider->mass))
        collider->mass = collider->wall ? INFINITY : 1;
    if (isnan(collider->inertia))
        collider->inertia =
            isinf(collider->mass)
                ? INFINITY
                : collider->mass * shape_gyration_squared(collider->radius, collider->length);
    return is_mass(collider->inertia) ||
           FAIL(failure, "its shape gives no usable inertia; give one");
}

bool collider_parse(struct collider *collider, const char *text, enum precision precision,
                    struct failure *failure)
{
    char copy[1024], *rest = copy;
    *collider = (struct collider){.radius = NAN, .mass = NAN, .inertia = NAN};
    bool good = (size_t)snprintf(copy, sizeof copy, "%s", text) < sizeof copy ||
                FAIL(failure, "it is too long");
    for (const char *item; good && (item = strsep(&rest, ", "));)
        good = !*item || take_item(collider, item, precision, failure);
    return (good && complete(collider, failure)) || FAIL(failure, "%.80s: %s", text, failure->text);
}
