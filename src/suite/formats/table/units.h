/* Units of measurement, as people write them in headings: "mm", "deg/s", "kg m^2".
 * This is not UDUNITS-2, which refuses "deg", "MM", "mm_s", "kgm2" and pixels, and gives only a
 * factor, where a set takes its unit of length from the "mm" in "mm/s". */
#ifndef CAROM_SUITE_FORMATS_TABLE_UNITS_H
#define CAROM_SUITE_FORMATS_TABLE_UNITS_H

#include "suite/set/set.h"

/* In the order in which columns get to choose the set's units. */
enum quantity {
    QUANTITY_TEXT,
    QUANTITY_RATIO,
    QUANTITY_LENGTH,
    QUANTITY_MASS,
    QUANTITY_INV_MASS,
    QUANTITY_TIME,
    QUANTITY_SPEED,
    QUANTITY_ANGLE,
    QUANTITY_SPIN,
    QUANTITY_INERTIA,
    QUANTITY_INV_INERTIA,
    QUANTITY_DENSITY,
    QUANTITY_DENSITY_3D,
    QUANTITY_IMPULSE,
    QUANTITY_ANGULAR_IMPULSE,
    QUANTITY_FREQUENCY,
    QUANTITY_ACCELERATION,
    QUANTITY_FORCE,
    QUANTITY_AREA,
    QUANTITY_VOLUME,
    QUANTITY_STRESS_2D,
    QUANTITY_STRESS,
    QUANTITIES
};

enum { BASE_ANGLE = SET_BASES, BASE_RATIO, BASES, MOST_UNIT_FACTORS = 8 };

struct unit {
    const char *symbol, *other_names;
    int base;
    double size; /* against the others of its base; 0 if it has no fixed size, as a pixel */
};

/* Such as kg m^2. */
struct unit_product {
    size_t count;
    const struct unit *unit[MOST_UNIT_FACTORS];
    int power[MOST_UNIT_FACTORS];
};

/* False unless the text is a known unit of that quantity. */
bool unit_parse(const char *text, enum quantity quantity, struct unit_product *product);

static inline bool is_unit_of(const char *text, enum quantity quantity)
{
    return unit_parse(text, quantity, &(struct unit_product){.count = 0});
}

/* Whether the text is empty, or only says that there is no unit, as "[-]" does. */
bool unit_is_blank(const char *text);

/* The metre, kilogram, second or radian. */
const struct unit *standard_unit(int base);

/* By its symbol or one of its names. Null if there is none. */
const struct unit *unit_named(const char *word);

/* A default, which is in metres, kilograms and seconds, in these units. A null one is standard.
 * NaN if that takes a unit of no fixed size. */
double from_standard_units(double value, enum quantity quantity,
                           const struct unit *const units[SET_BASES]);

/* Likewise each that has a unit. */
struct step_options default_step_options_in(const struct unit *const units[SET_BASES]);

int quantity_power(enum quantity quantity, int base);

/* The quantity's unit in a set with these units, or "" if one that it needs is null. */
void unit_text(enum quantity quantity, const struct unit *const units[SET_BASES],
               char text[UNIT_BYTES]);

/* A space and that unit, with the standard for any that is null. It is "" if all of them are. */
const char *unit_after_number(enum quantity quantity, const struct unit *const units[SET_BASES],
                              char text[UNIT_BYTES]);

#endif
