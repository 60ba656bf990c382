#include "settings_table.h"

#include <carom.h>

#include <math.h>
#include <stdio.h>
#include <string.h>

static const struct key keys[SETTING_COLUMNS] = {
    {KEY_NAME("sweeps"), .quantity = QUANTITY_RATIO},
    {KEY_NAME("tolerance"), .quantity = QUANTITY_SPEED},
    {KEY_NAME("check_every"), .quantity = QUANTITY_RATIO},
    {KEY_NAME("bounce_below"), .quantity = QUANTITY_SPEED},
    {KEY_NAME("pairs"), .quantity = QUANTITY_RATIO},
    {KEY_NAME("kernel"), .quantity = QUANTITY_TEXT},
};

void capture_to_row(const struct capture *capture, double row[SETTING_KERNEL])
{
    const struct settings *settings = &capture->settings;
    const double values[SETTING_KERNEL] = {settings->sweeps, settings->tolerance,
                                           settings->check_every, settings->bounce_below,
                                           capture->pairs};
    memcpy(row, values, sizeof values);
}

struct table settings_table(const char *path)
{
    return (struct table){.path = path, .keys = keys, .key_count = SETTING_COLUMNS};
}

static bool read_row(struct table *table, struct set *set, struct failure *failure)
{
    struct capture *capture = &set->capture;
    static const struct {
        double least, most;
        bool whole;
        const char *advice;
    } ranges[SETTING_KERNEL] = {
        {0, CAROM_MAX_SWEEPS, true, "it must be a whole number from 0 to 10^9"},
        {0, INFINITY, false, "it must be 0 or more"},
        {1, CAROM_MAX_SWEEPS, true, "it must be a whole number from 1 to 10^9"},
        {-INFINITY, INFINITY, false, "it must be a number"},
        {0, 1, true, "it must be 0 or 1"}};
    double row[SETTING_KERNEL];
    capture_to_row(&(struct capture){.settings = default_settings()}, row);
    for (size_t key = 0; key < SETTING_KERNEL; key++) {
        if (table_has(table, key) && !table_number(table, key, &row[key], failure))
            return false;
        if (!(row[key] >= ranges[key].least && row[key] <= ranges[key].most) ||
            (ranges[key].whole && row[key] != floor(row[key])))
            return table_refuse(table, key, ranges[key].advice, failure);
    }
    *capture = (struct capture){.present = true,
                                .settings = {.sweeps = (int)row[SETTING_SWEEPS],
                                             .tolerance = row[SETTING_TOLERANCE],
                                             .check_every = (int)row[SETTING_CHECK_EVERY],
                                             .bounce_below = row[SETTING_BOUNCE_BELOW]},
                                .pairs = row[SETTING_PAIRS] == 1};
    const char *kernel = table_text(table, SETTING_KERNEL);
    snprintf(capture->kernel, sizeof capture->kernel, "%s", kernel);
    return strspn(capture->kernel,
                  "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_") ==
               strlen(kernel) ||
           table_refuse(table, SETTING_KERNEL, "that is not the name of a kernel", failure);
}

bool read_settings_table(struct reading *reading, struct table *table, struct failure *failure)
{
    return read_single_row(reading, table, PART_SETTINGS, read_row, failure);
}
