/* The settings that an engine was captured with, as a table of one row. A table that has only the
 * precision, the dimensions and the units is no capture. */
#include "set_parts.h"

#include <math.h>

static const struct limits sweeps = {OF_INTS, 0, CAROM_MAX_SWEEPS, "a whole number from 0 to 10^9"},
                           interval = {OF_INTS, 1, CAROM_MAX_SWEEPS,
                                       "a whole number from 1 to 10^9"},
                           substeps = {OF_INTS, 1, CAROM_MAX_SUBSTEPS,
                                       "a whole number from 1 to 256"},
                           flag = {OF_FLAGS, 0, 1, "0 or 1"},
                           any = {OF_DOUBLES, -INFINITY, INFINITY, "a number"},
                           not_negative = {OF_DOUBLES, 0, INFINITY, "0 or more"},
                           positive = {OF_DOUBLES, 1e-20, INFINITY, "above 0"},
                           time_step = {OF_DOUBLES, 1e-20, 1e20, "from 1e-20 to 1e20"},
                           damping = {OF_DOUBLES, 0, 1e20, "from 0 to 1e20"};

/* clang-format off */
#define NUMBER(name, quantity, values, member) \
    {KEY_NAME(name), quantity, .limits = &(values), .offset = offsetof(struct set, capture.member)}

static const struct key keys[SETTING_KEYS] = {
    NUMBER("sweeps", QUANTITY_RATIO, sweeps, settings.sweeps),
    NUMBER("tolerance", QUANTITY_SPEED, not_negative, settings.tolerance),
    NUMBER("check_every", QUANTITY_RATIO, interval, settings.check_every),
    NUMBER("bounce_below", QUANTITY_SPEED, any, settings.bounce_below),
    NUMBER("pairs", QUANTITY_RATIO, flag, pairs),
    [SETTING_RELATIVE_TOLERANCE] = NUMBER("relative_tolerance", QUANTITY_RATIO, not_negative, settings.relative_tolerance),
    [SETTING_DT] = NUMBER("dt", QUANTITY_TIME, time_step, settings.dt),
    NUMBER("substeps", QUANTITY_RATIO, substeps, settings.step.substeps),
    NUMBER("hertz", QUANTITY_FREQUENCY, positive, settings.step.hertz),
    NUMBER("damping_ratio", QUANTITY_RATIO, damping, settings.step.damping_ratio),
    NUMBER("push_speed", QUANTITY_SPEED, not_negative, settings.step.push_speed),
    NUMBER("bounce_speed", QUANTITY_SPEED, not_negative, settings.step.bounce_speed),
    [SETTING_BOXES] = {KEY_NAME("boxes"), .quantity = QUANTITY_RATIO},
    {KEY_NAME("ordering"), .quantity = QUANTITY_TEXT},
    {KEY_NAME("kernel"), .quantity = QUANTITY_TEXT},
    {KEY_NAME("method"), .quantity = QUANTITY_TEXT},
    {KEY_NAME("precision"), .quantity = QUANTITY_TEXT},
    {KEY_NAME("dimensions"), .quantity = QUANTITY_RATIO},
    {KEY_NAME("length_unit"), .quantity = QUANTITY_TEXT},
    {KEY_NAME("time_unit"), .quantity = QUANTITY_TEXT},
};
/* clang-format on */

static void read_step(struct table *table, struct set *set)
{
    static const struct {
        column_mask shapes;
        const char *names;
    } boxes[SPACE_COUNT] = {{COLUMNS(SHAPE_X, SHAPE_RADIUS), "x, y and radius"},
                            {COLUMNS(SHAPE_X, SHAPE_Y) | COLUMN(SHAPE_Z) | COLUMN(SHAPE_HEIGHT),
                             "x, y, z, length, width and height"}};
    set->capture.settings.step = default_step_options_in(set->units);
    /* Releases up to 0.2.0 stored a greedy step with no ordering, and it must keep its bits. */
    if (!set->capture.settings.ordering)
        set->capture.settings.ordering = &ordering_greedy;
    read_members(table, SETTING_BOXES);
    for (size_t key = SETTING_DT; key < SETTING_BOXES; key++)
        if (isnan(member_of(set, &keys[key])))
            FAIL_TABLE(table,
                       "it needs a column %s, for the default cannot be converted to pixels or "
                       "frames",
                       key_name(table, key));
    const double has_boxes = table_number(table, SETTING_BOXES, 0);
    if (has_boxes != 0 && has_boxes != 1)
        table_refuse(table, SETTING_BOXES, "it must be 0 or 1");
    EACH_COLUMN (k, has_boxes == 1 ? boxes[set->space].shapes : 0)
        if (!set->shape[k])
            table_refuse(table, SETTING_BOXES, "boxes need the columns %s",
                         boxes[set->space].names);
    set->outline = has_boxes == 1 ? OUTLINE_BOXES : set->outline;
}

static void read_capture(struct table *table, struct set *set)
{
    struct capture *capture = &set->capture;
    *capture = (struct capture){.present = true, .settings = default_settings()};
    capture->settings.ordering = ordering_named(table_text(table, SETTING_ORDERING));
    capture->settings.method = method_named(table_text(table, SETTING_METHOD));
    if (!capture->settings.ordering && *table_text(table, SETTING_ORDERING))
        table_refuse(table, SETTING_ORDERING, "there is no such ordering");
    if (!capture->settings.method && *table_text(table, SETTING_METHOD))
        table_refuse(table, SETTING_METHOD, "it must be gauss-seidel or momentum");
    read_members(table, SETTING_DT);
    if (table_has(table, SETTING_DT))
        read_step(table, set);
    const char *kernel = table_text(table, SETTING_KERNEL);
    g_strlcpy(capture->kernel, kernel, sizeof capture->kernel);
    if (kernel[strspn(capture->kernel, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_")])
        table_refuse(table, SETTING_KERNEL, "that is not the name of a kernel");
}

enum precision precision_in_row(const struct table *settings)
{
    const char *name = table_text(settings, SETTING_PRECISION);
    enum precision precision = PRECISION_SINGLE;
    while (*name && precision < PRECISIONS && strcasecmp(name, precision_name(precision)) != 0)
        precision++;
    return precision;
}

bool names_a_setting(const struct table *settings)
{
    return (*table_text(settings, SETTING_PRECISION) && precision_in_row(settings) != PRECISIONS) ||
           method_named(table_text(settings, SETTING_METHOD)) ||
           unit_named(table_text(settings, SETTING_LENGTH_UNIT)) ||
           unit_named(table_text(settings, SETTING_TIME_UNIT));
}

/* Of the set's units, defaults such as gravity depend on those of length and time. */
static void read_unit(const struct table *table, size_t key, int base)
{
    const struct unit **own = &table->reading->set->units[base],
                      *unit = unit_named(table_text(table, key));
    if (table_is_empty(table, key))
        return;
    if (!unit || unit->base != base)
        table_refuse(table, key, "Carom knows no such unit");
    else if (*own && *own != unit)
        table_refuse(table, key, "it must agree with the units in the headings");
    else
        *own = unit;
}

/* The set has its precision and its dimensions already, for its bodies have been read. */
static void read_settings(struct table *table)
{
    struct set *set = table->reading->set;
    const double dimensions = (double)set_space(set)->dimensions;
    if (precision_in_row(table) == PRECISIONS)
        table_refuse(table, SETTING_PRECISION, "it must be single or double");
    if (table_number(table, SETTING_DIMENSIONS, dimensions) != dimensions)
        table_refuse(table, SETTING_DIMENSIONS, "it must be 2 or 3, and agree with --dimensions");
    read_unit(table, SETTING_LENGTH_UNIT, BASE_LENGTH);
    read_unit(table, SETTING_TIME_UNIT, BASE_TIME);
    if (table_mask(table, 0, COLUMN(SETTING_PRECISION) - 1))
        read_capture(table, set);
}

const struct set_part settings_part = {"settings", SETTING_KEYS, {keys, keys}, read_settings, NULL};
