#include "conversion.h"

#include "suite/util/text.h"

#include <stdlib.h>
#include <string.h>

struct conversion {
    struct table *table;
    const struct unit **units;           /* the set's */
    bool is_default[SET_BASES];          /* no column named that one */
    const struct unit *other[SET_BASES]; /* a second one that the table uses */
    struct failure converted, unknown;   /* lists, for the warnings */
};

static const struct unit *target_of(const struct conversion *conversion, int base)
{
    return base < SET_BASES ? conversion->units[base] : standard_unit(base);
}

/* A column that must be converted anyway asks for standard units: rpm gives seconds. */
static void choose_units(struct conversion *conversion, const struct unit_product *product)
{
    bool differs = false;
    for (size_t k = 0; k < product->count; k++) {
        const struct unit *target = target_of(conversion, product->unit[k]->base);
        differs |= target && target != product->unit[k];
    }
    for (size_t k = 0; k < product->count; k++) {
        const struct unit *unit = product->unit[k];
        if (target_of(conversion, unit->base))
            continue;
        conversion->is_default[unit->base] = differs && unit->size > 0;
        conversion->units[unit->base] =
            conversion->is_default[unit->base] ? standard_unit(unit->base) : unit;
    }
}

static bool scale_column(struct conversion *conversion, size_t key,
                         const struct unit_product *product, struct failure *failure)
{
    struct table *table = conversion->table;
    struct scale scale = {1, 1};
    choose_units(conversion, product);
    for (size_t k = 0; k < product->count; k++) {
        const struct unit *unit = product->unit[k], *target = target_of(conversion, unit->base);
        if (unit == target)
            continue;
        if (unit->size == 0 || target->size == 0)
            return FAIL(failure,
                        "%s: %s is in %s, but other columns are in %s, and the ratio is not known; "
                        "use one of the two",
                        table->path, key_name(table, key), unit->symbol, target->symbol);
        if (unit->base < SET_BASES && !conversion->is_default[unit->base])
            conversion->other[unit->base] = unit;
        /* Dividing by 1000 rounds once, and multiplying by 0.001 twice. */
        const bool larger = unit->size > target->size || unit->base == BASE_ANGLE;
        const double ratio = larger ? unit->size / target->size : target->size / unit->size;
        for (int times = abs(product->power[k]); times > 0; times--)
            *(larger == (product->power[k] > 0) ? &scale.times : &scale.over) *= ratio;
    }
    if (scale.times != scale.over) {
        table->scale[key] = scale;
        append(conversion->converted.text, sizeof conversion->converted.text, "%s%s from %s",
               *conversion->converted.text ? ", " : "", key_name(table, key), table->unit[key]);
    }
    return true;
}

static bool check_missing_unit(const struct conversion *conversion, size_t key,
                               struct failure *failure)
{
    const struct table *table = conversion->table;
    for (int base = 0; base < SET_BASES; base++)
        if (conversion->other[base] && quantity_power(table->keys[key].quantity, base))
            return FAIL(failure,
                        "%s: %s has no unit, and other columns use both %s and %s; write its unit "
                        "in its heading",
                        table->path, key_name(table, key), conversion->units[base]->symbol,
                        conversion->other[base]->symbol);
    return true;
}

/* It can stand only if no known unit has to agree with it. Radians are one. */
static bool check_unknown_unit(struct conversion *conversion, size_t key, struct failure *failure)
{
    struct table *table = conversion->table;
    const enum quantity quantity = table->keys[key].quantity;
    const char *unit = table->unit[key];
    const bool in_radians = strncmp(unit, "1/", 2) == 0 || strncasecmp(unit, "rad/", 4) == 0;
    const struct unit *rival = NULL;
    for (int base = 0; base <= BASE_ANGLE; base++)
        if (quantity_power(quantity, base) && !rival && !(base == BASE_ANGLE && in_radians))
            rival = target_of(conversion, base);
    if (rival)
        return FAIL(failure,
                    "%s: Carom does not know \"%s\" as a unit of %s, so it cannot convert that to "
                    "%s; correct the heading, or rename the column",
                    table->path, unit, key_name(table, key), rival->symbol);
    if (unit_parse(unit, QUANTITY_ANGLE, &(struct unit_product){.count = 0}))
        return FAIL(failure, "%s: %s is in %s, but it is not an angle", table->path,
                    key_name(table, key), unit);
    append(conversion->unknown.text, sizeof conversion->unknown.text, "%s%s (%s)",
           *conversion->unknown.text ? ", " : "", key_name(table, key), unit);
    return true;
}

static bool needs_unit(const struct table *table, size_t key)
{
    return table_has(table, key) && table->keys[key].quantity != QUANTITY_TEXT &&
           table->keys[key].use != KEY_IS_CHECKED;
}

static void warn_of_scales(const struct conversion *conversion, const struct read_options *options)
{
    char targets[UNIT_BYTES] = "";
    for (int base = 0; base < SET_BASES; base++)
        if (conversion->units[base])
            append(targets, sizeof targets, "%s, ", conversion->units[base]->symbol);
    WARN(options, "%s: converted %s; the set's units are %srad", conversion->table->path,
         conversion->converted.text, targets);
}

bool convert_units(struct table *table, const struct unit *units[SET_BASES],
                   const struct read_options *options, struct failure *failure)
{
    struct conversion conversion = {.table = table, .units = units};
    bool is_known[MOST_KEYS] = {false};
    for (enum quantity quantity = 0; quantity < QUANTITIES; quantity++) {
        for (size_t key = 0; key < table->key_count; key++) {
            struct unit_product product;
            if (table->keys[key].quantity == quantity && needs_unit(table, key) &&
                (is_known[key] = unit_parse(table->unit[key], quantity, &product)) &&
                !scale_column(&conversion, key, &product, failure))
                return false;
        }
    }
    for (size_t key = 0; key < table->key_count; key++)
        if (needs_unit(table, key) && !is_known[key] &&
            !(unit_is_blank(table->unit[key]) ? check_missing_unit(&conversion, key, failure)
                                              : check_unknown_unit(&conversion, key, failure)))
            return false;
    if (*conversion.converted.text)
        warn_of_scales(&conversion, options);
    if (!*conversion.unknown.text)
        return true;
    WARN(options, "%s: Carom does not know these units, and takes the values as they stand: %s",
         table->path, conversion.unknown.text);
    return table_keep_comment(table, conversion.unknown.text, failure);
}
