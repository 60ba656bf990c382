/* Brings a table's columns into the set's units, and refuses units that cannot be reconciled. */
#include "set_parts.h"

struct conversion {
    struct table *table;
    const struct unit **units;           /* the set's */
    bool is_default[SET_BASES];          /* no column named that one */
    const struct unit *other[SET_BASES]; /* a second one that the table uses */
    char converted[600], unknown[600];   /* lists, for the warnings */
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

static void scale_column(struct conversion *conversion, size_t key,
                         const struct unit_product *product)
{
    struct table *table = conversion->table;
    struct scale scale = {1, 1};
    choose_units(conversion, product);
    for (size_t k = 0; k < product->count; k++) {
        const struct unit *unit = product->unit[k], *target = target_of(conversion, unit->base);
        if (unit == target)
            continue;
        if (unit->size == 0 || target->size == 0)
            FAIL_TABLE(table,
                       "%s is in %s, but other columns are in %s, and the ratio is not known; use "
                       "one of the two",
                       key_name(table, key), unit->symbol, target->symbol);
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
        append(conversion->converted, sizeof conversion->converted, "%s%s from %s",
               *conversion->converted ? ", " : "", key_name(table, key), table->unit[key]);
    }
}

static void check_missing_unit(struct conversion *conversion, size_t key)
{
    const struct table *table = conversion->table;
    for (int base = 0; base < SET_BASES; base++)
        if (conversion->other[base] && quantity_power(table->keys[key].quantity, base))
            FAIL_TABLE(table,
                       "%s has no unit, and other columns use both %s and %s; write its unit in "
                       "its heading",
                       key_name(table, key), conversion->units[base]->symbol,
                       conversion->other[base]->symbol);
}

/* It can stand only if no known unit has to agree with it. Radians are one. */
static void check_unknown_unit(struct conversion *conversion, size_t key)
{
    const struct table *table = conversion->table;
    const char *unit = table->unit[key], *name = key_name(table, key);
    const bool in_radians = strncmp(unit, "1/", 2) == 0 || strncasecmp(unit, "rad/", 4) == 0;
    for (int base = 0; base <= (in_radians ? BASE_TIME : BASE_ANGLE); base++)
        if (quantity_power(table->keys[key].quantity, base) && target_of(conversion, base))
            FAIL_TABLE(table,
                       "Carom does not know \"%s\" as a unit of %s, so it cannot convert that to "
                       "%s; correct the heading, or rename the column",
                       unit, name, target_of(conversion, base)->symbol);
    if (is_unit_of(unit, QUANTITY_ANGLE))
        FAIL_TABLE(table, "%s is in %s, but it is not an angle", name, unit);
    append(conversion->unknown, sizeof conversion->unknown, "%s%s (%s)",
           *conversion->unknown ? ", " : "", name, unit);
}

static bool needs_unit(const struct table *table, size_t key)
{
    return table_has_numbers(table, key) && table->keys[key].use != KEY_IS_CHECKED;
}

void convert_units(struct table *table, const struct unit *units[SET_BASES])
{
    struct conversion conversion = {.table = table, .units = units};
    struct unit_product product;
    for (enum quantity quantity = 0; quantity < QUANTITIES; quantity++)
        for (size_t key = 0; key < table->key_count; key++)
            if (table->keys[key].quantity == quantity && needs_unit(table, key) &&
                unit_parse(table->unit[key], quantity, &product))
                scale_column(&conversion, key, &product);
    for (size_t key = 0; key < table->key_count; key++)
        if (needs_unit(table, key) && !is_unit_of(table->unit[key], table->keys[key].quantity))
            (unit_is_blank(table->unit[key]) ? check_missing_unit : check_unknown_unit)(&conversion,
                                                                                        key);
    char targets[UNIT_BYTES] = "";
    for (int base = 0; base < SET_BASES; base++)
        if (units[base])
            append(targets, sizeof targets, "%s, ", units[base]->symbol);
    if (*conversion.converted)
        WARN_TABLE(table, "converted %s; the set's units are %srad", conversion.converted, targets);
    if (*conversion.unknown) {
        WARN_TABLE(table, "Carom does not know these units, and takes the values as they stand: %s",
                   conversion.unknown);
        table_keep_comment(table, conversion.unknown);
    }
}
