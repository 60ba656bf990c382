#include "units.h"

#include "suite/set/shape.h"
#include "suite/util/text.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

/* The standard unit of each base comes first. Most sizes are whole, so that their ratios are exact.
 * A lone byte above 127 is the sign as Windows-1252 has it. */
static const struct unit known_units[] = {
    {"m", "metre metres meter meters", BASE_LENGTH, 1e10},
    {"kg", "kilogram kilograms", BASE_MASS, 1e15},
    {"s", "sec secs second seconds", BASE_TIME, 1e12},
    {"rad", "rads radian radians", BASE_ANGLE, 1},
    {"1", "", BASE_RATIO, 100},
    {"km", "kilometre kilometres kilometer kilometers", BASE_LENGTH, 1e13},
    {"dm", "", BASE_LENGTH, 1e9},
    {"cm", "centimetre centimetres centimeter centimeters", BASE_LENGTH, 1e8},
    {"mm", "millimetre millimetres millimeter millimeters", BASE_LENGTH, 1e7},
    {"um", "µm μm \xb5m micron microns micrometre micrometres micrometer micrometers", BASE_LENGTH,
     1e4},
    {"nm", "nanometre nanometres nanometer nanometers", BASE_LENGTH, 10},
    {"angstrom", "Å \xe2\x84\xab \xc5 angstroms", BASE_LENGTH, 1},
    {"in", "inch inches", BASE_LENGTH, 254e6},
    {"ft", "foot feet", BASE_LENGTH, 3048e6},
    {"px", "pix pixel pixels", BASE_LENGTH, 0},
    {"tonne", "tonnes", BASE_MASS, 1e18},
    {"g", "gram grams", BASE_MASS, 1e12},
    {"mg", "milligram milligrams", BASE_MASS, 1e9},
    {"ug", "µg μg \xb5g microgram micrograms", BASE_MASS, 1e6},
    {"ng", "", BASE_MASS, 1e3},
    {"pg", "", BASE_MASS, 1},
    {"lb", "lbs lbm pound pounds", BASE_MASS, 45359237e7},
    {"oz", "ounce ounces", BASE_MASS, 28349523125e3},
    {"h", "hr hour hours", BASE_TIME, 3600e12},
    {"min", "minute minutes", BASE_TIME, 60e12},
    {"ms", "msec millisecond milliseconds", BASE_TIME, 1e9},
    {"us", "µs μs \xb5s microsecond microseconds", BASE_TIME, 1e6},
    {"ns", "", BASE_TIME, 1e3},
    {"ps", "", BASE_TIME, 1},
    {"fs", "", BASE_TIME, 1e-3},
    {"frame", "frames", BASE_TIME, 0},
    {"mrad", "", BASE_ANGLE, 1e-3},
    {"deg", "° º ˚ \xb0 \xba degs degree degrees", BASE_ANGLE, PI / 180},
    {"gon", "gradian gradians", BASE_ANGLE, PI / 200},
    {"rev", "revs revolution revolutions turn turns", BASE_ANGLE, 2 * PI},
    {"%", "percent pct", BASE_RATIO, 1},
};

static const char *const abbreviations[][2] = {
    {"rpm", "rev/min"}, {"rps hz", "rev/s"}, {"dps", "deg/s"}, {"mps", "m/s"},
    {"kph", "km/h"},    {"cc ml", "cm3"},    {"n", "kg m/s2"},
};

/* Of length, mass, time and angle. */
static const int powers[QUANTITIES][BASES] = {[QUANTITY_LENGTH] = {1},
                                              [QUANTITY_MASS] = {0, 1},
                                              [QUANTITY_INV_MASS] = {0, -1},
                                              [QUANTITY_TIME] = {0, 0, 1},
                                              [QUANTITY_SPEED] = {1, 0, -1},
                                              [QUANTITY_ANGLE] = {0, 0, 0, 1},
                                              [QUANTITY_SPIN] = {0, 0, -1, 1},
                                              [QUANTITY_INERTIA] = {2, 1},
                                              [QUANTITY_INV_INERTIA] = {-2, -1},
                                              [QUANTITY_DENSITY] = {-2, 1},
                                              [QUANTITY_IMPULSE] = {1, 1, -1},
                                              [QUANTITY_ANGULAR_IMPULSE] = {2, 1, -1},
                                              [QUANTITY_FREQUENCY] = {0, 0, -1},
                                              [QUANTITY_DENSITY_3D] = {-3, 1},
                                              [QUANTITY_ACCELERATION] = {1, 0, -2},
                                              [QUANTITY_FORCE] = {1, 1, -2},
                                              [QUANTITY_AREA] = {2},
                                              [QUANTITY_VOLUME] = {3},
                                              [QUANTITY_STRESS_2D] = {0, 1, -2},
                                              [QUANTITY_STRESS] = {-1, 1, -2}};

const struct unit *standard_unit(int base)
{
    return &known_units[base];
}

int quantity_power(enum quantity quantity, int base)
{
    return powers[quantity][base];
}

double from_standard_units(double value, enum quantity quantity,
                           const struct unit *const units[SET_BASES])
{
    for (int base = 0; base < SET_BASES; base++) {
        const int power = powers[quantity][base];
        if (!power || !units[base])
            continue;
        if (units[base]->size == 0)
            return NAN;
        for (int times = abs(power); times > 0; times--)
            value *= power > 0 ? standard_unit(base)->size / units[base]->size
                               : units[base]->size / standard_unit(base)->size;
    }
    return value;
}

struct step_options default_step_options_in(const struct unit *const units[SET_BASES])
{
    struct step_options step = default_step_options();
    step.hertz = from_standard_units(step.hertz, QUANTITY_FREQUENCY, units);
    step.push_speed = from_standard_units(step.push_speed, QUANTITY_SPEED, units);
    step.bounce_speed = from_standard_units(step.bounce_speed, QUANTITY_SPEED, units);
    return step;
}

/* Superscripts become plain, and every sign of multiplication and bracket becomes a space. */
static void normalise(const char *text, size_t length, char plain[UNIT_BYTES])
{
    static const char *const signs[][2] = {
        {"⁻", "-"},        {"−", "-"},    {"¹", "1"},  {"²", "2"},  {"³", "3"},
        {"\xb2", "2"},     {"\xb3", "3"}, {"·", " "},  {"⋅", " "},  {"\xb7", " "},
        {"\xc2\xa0", " "}, {"（", " "},   {"）", " "}, {"［", " "}, {"］", " "}};
    size_t count = 0;
    for (size_t at = 0; at < length && count + 1 < UNIT_BYTES;) {
        size_t k = 0;
        while (k < COUNT_OF(signs) && strncmp(text + at, signs[k][0], strlen(signs[k][0])) != 0)
            k++;
        const char c = *(k < COUNT_OF(signs) ? signs[k][1] : text + at);
        plain[count++] = strchr("()[]{}<>*^._,:\t\n", c) ? ' ' : c;
        at += k < COUNT_OF(signs) ? strlen(signs[k][0]) : 1;
    }
    plain[count] = '\0';
}

/* Case does not count, for whole files come in capitals. So Mg would be taken for mg. */
const struct unit *unit_named(const char *word)
{
    for (size_t k = 0; k < COUNT_OF(known_units) && strcmp(word, "Mg") != 0; k++)
        if (is_one_of(word, known_units[k].symbol) || is_one_of(word, known_units[k].other_names))
            return &known_units[k];
    return NULL;
}

static bool add_factors(const char *text, bool joined, struct unit_product *product);

static bool add_word(const char *word, int power, struct unit_product *product)
{
    const struct unit *unit = unit_named(word);
    const size_t first = product->count;
    if (unit && first < MOST_UNIT_FACTORS) {
        product->unit[first] = unit;
        product->power[product->count++] = power;
        return true;
    }
    for (size_t k = 0; k < COUNT_OF(abbreviations); k++) {
        if (!is_one_of(word, abbreviations[k][0]))
            continue;
        const bool good = add_factors(abbreviations[k][1], false, product);
        for (size_t added = first; added < product->count; added++)
            product->power[added] *= power;
        return good;
    }
    return false;
}

/* Two symbols with nothing between them, as in kgm2 and ms-1. */
static bool add_joined_words(const char *word, int sign, int power, struct unit_product *product)
{
    const size_t count = product->count;
    for (size_t split = strlen(word) - 1; split > 0; split--) {
        char first[UNIT_BYTES] = "";
        append(first, sizeof first, "%.*s", (int)split, word);
        if (add_word(first, sign, product) && add_word(word + split, sign * power, product))
            return true;
        product->count = count;
    }
    return false;
}

/* All that follows a slash divides. */
static bool add_factors(const char *text, bool joined, struct unit_product *product)
{
    int sign = 1;
    text += strspn(text, " ");
    text += *text == '1' && !isdigit((unsigned char)text[1]);
    while (*(text += strspn(text, " -"))) {
        char word[UNIT_BYTES] = "", *end;
        const size_t length = *text == '/' ? 1 : strcspn(text, " /-0123456789");
        memcpy(word, text, length);
        text += length;
        if (is_one_of(word, "/ per")) {
            sign = -1;
            continue;
        }
        const long stated = strtol(text, &end, 10);
        if (length == 0 || stated < -3 || stated > 3)
            return false;
        const int power = end > text ? (int)stated : 1;
        if (!(joined && add_joined_words(word, sign, power, product)) &&
            !add_word(word, sign * power, product))
            return false;
        text = end;
    }
    return product->count > 0;
}

/* A spin may leave out its radians, and a density in 2D may be of an area or of a volume. */
static bool measures(const struct unit_product *product, enum quantity quantity)
{
    int sum[BASES] = {0};
    for (size_t k = 0; k < product->count; k++)
        sum[product->unit[k]->base] += product->power[k];
    sum[BASE_ANGLE] += quantity == QUANTITY_SPIN && sum[BASE_ANGLE] == 0;
    sum[BASE_LENGTH] += quantity == QUANTITY_DENSITY && sum[BASE_LENGTH] == -3;
    sum[BASE_RATIO] -= quantity == QUANTITY_RATIO;
    return memcmp(sum, powers[quantity], sizeof sum) == 0;
}

/* A name in a program cannot hold a slash, so m_s stands for m/s. */
static bool measures_with_implied_slash(struct unit_product *product, enum quantity quantity)
{
    for (size_t k = 0; k < product->count; k++) {
        if (product->power[k] < 0)
            return false;
        product->power[k] *= powers[quantity][product->unit[k]->base] < 0 ? -1 : 1;
    }
    return product->count > 1 && measures(product, quantity);
}

static bool parse_part(const char *text, size_t length, enum quantity quantity,
                       struct unit_product *product)
{
    char plain[UNIT_BYTES];
    normalise(text, length, plain);
    const char *start = plain + strspn(plain, " ");
    /* The word "in" is inches only if it cannot be the preposition. */
    const char *starts[] = {strncasecmp(start, "in ", 3) == 0 ? start + 3 : start, start};
    for (size_t k = 0; length < UNIT_BYTES && k < 2 * COUNT_OF(starts); k++) {
        product->count = 0;
        if (add_factors(starts[k / 2], k % 2, product) &&
            (measures(product, quantity) || measures_with_implied_slash(product, quantity)))
            return true;
    }
    return false;
}

bool unit_parse(const char *text, enum quantity quantity, struct unit_product *product)
{
    if (quantity == QUANTITY_TEXT)
        return false;
    bool found = parse_part(text, strlen(text), quantity, product);
    /* A remark may stand beside it, as in "(centre) [mm]". */
    for (const char *part = text; !found && (part = strpbrk(part, "([")); part++)
        found = parse_part(part, strcspn(part, ")]"), quantity, product);
    return found;
}

bool unit_is_blank(const char *text)
{
    text += strspn(text, "([ -/");
    text += *text == '1';
    return text[strspn(text, ")] ")] == '\0';
}

void unit_text(enum quantity quantity, const struct unit *const units[SET_BASES],
               char text[UNIT_BYTES])
{
    static const int order[] = {BASE_ANGLE, BASE_MASS, BASE_LENGTH, BASE_TIME};
    char sides[2][UNIT_BYTES] = {"", ""};
    *text = '\0';
    for (size_t k = 0; k < COUNT_OF(order); k++) {
        const int base = order[k], power = powers[quantity][base];
        const struct unit *unit = base == BASE_ANGLE ? standard_unit(base) : units[base];
        char *side = sides[power < 0];
        if (power && !unit)
            return;
        if (power)
            append(side, UNIT_BYTES, "%s%s%s", *side ? " " : "", unit->symbol,
                   abs(power) == 2   ? "^2"
                   : abs(power) == 3 ? "^3"
                                     : "");
    }
    append(text, UNIT_BYTES, "%s", *sides[0] || !*sides[1] ? sides[0] : "1");
    if (*sides[1])
        append(text, UNIT_BYTES, strchr(sides[1], ' ') ? "/(%s)" : "/%s", sides[1]);
}

const char *unit_after_number(enum quantity quantity, const struct unit *const units[SET_BASES],
                              char text[UNIT_BYTES])
{
    const struct unit *known[SET_BASES];
    char unit[UNIT_BYTES];
    for (int base = 0; base < SET_BASES; base++)
        known[base] = units[base] ? units[base] : standard_unit(base);
    unit_text(quantity, known, unit);
    *text = '\0';
    if (units[BASE_LENGTH] || units[BASE_MASS] || units[BASE_TIME])
        append(text, UNIT_BYTES, " %s", unit);
    return text;
}
