#include "geometry.h"

#include "suite/set/shape.h"
#include "suite/util/text.h"

struct place_text place_text(struct vector place, size_t dimensions)
{
    struct place_text words = {""};
    for (size_t k = 0; k < dimensions; k++)
        append(words.text, sizeof words.text, "%s%g%s", k > 0 ? ", " : "(", component(place, k),
               k + 1 < dimensions ? "" : ")");
    return words;
}

struct vector direction_of(double angle)
{
    const double turn = fabs(angle) < 2 * PI ? angle : fmod(angle, 2 * PI);
    const double quarters = floor(turn / (PI / 2) + 0.5);
    const double rest = turn - quarters * (PI / 2);
    struct vector unit = {1, 1, 0};
    for (int n = 16; n > 0 && rest != 0; n -= 2) {
        unit.x = 1 - unit.x * rest * rest / (n * (n - 1));
        unit.y = 1 - unit.y * rest * rest / (n * (n + 1));
    }
    unit.y *= rest;
    for (int k = ((int)quarters + 4) % 4; k > 0; k--)
        unit = left_of(unit);
    return unit;
}

static struct vector turned(struct vector axis, double angle)
{
    if (angle == 0)
        return axis;
    const struct vector turn = direction_of(angle);
    return plus_times(times(axis, turn.x), turn.y, left_of(axis));
}

struct moving_pair pair_after(const struct moving_pair *pair, double time)
{
    struct moving_pair later = *pair;
    later.a.centre =
        plus_times(pair->a.centre, time, minus(pair->of_a.velocity, pair->of_b.velocity));
    later.a.axis = turned(pair->a.axis, turning_rate(&pair->a, &pair->of_a) * time);
    later.b.axis = turned(pair->b.axis, turning_rate(&pair->b, &pair->of_b) * time);
    return later;
}
