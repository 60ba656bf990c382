#include "force_columns.h"

/* clang-format off */
#define KEY(name, kind) {KEY_NAME(name), .quantity = QUANTITY_##kind}
#define NONE {.name = NULL}

const struct key force_keys[PART_CONTACTS + 1][SPACE_COUNT][FORCE_KEYS] = {
    [PART_BODIES] = {
        {KEY("loaded_contacts", TEXT), KEY("volume", AREA),
         KEY("stress_xx", STRESS_2D), KEY("stress_yy", STRESS_2D), NONE, KEY("stress_xy", STRESS_2D)},
        {KEY("loaded_contacts", TEXT), KEY("volume", VOLUME),
         KEY("stress_xx", STRESS), KEY("stress_yy", STRESS), KEY("stress_zz", STRESS),
         KEY("stress_xy", STRESS), KEY("stress_xz", STRESS), KEY("stress_yz", STRESS)}},
    [PART_CONTACTS] = {
        {KEY("regime", TEXT), KEY("force_n", FORCE), KEY("force_t", FORCE),
         KEY("force_x", FORCE), KEY("force_y", FORCE), NONE,
         KEY("point_x", LENGTH), KEY("point_y", LENGTH)},
        {KEY("regime", TEXT), KEY("force_n", FORCE), KEY("force_t", FORCE),
         KEY("force_x", FORCE), KEY("force_y", FORCE), KEY("force_z", FORCE),
         KEY("point_x", LENGTH), KEY("point_y", LENGTH), KEY("point_z", LENGTH)}}};
/* clang-format on */

void force_columns_drop(struct table *table)
{
    const size_t always = table->part == PART_BODIES ? KEY_STRESS + 2 : KEY_FORCE + 2;
    int fields[FORCE_KEYS];
    for (size_t k = 0; k < FORCE_KEYS; k++) {
        const struct key *key = &force_keys[table->part][table->reading->set->space][k];
        fields[k] = key->name ? table_find_carried(table, key) : -1;
        if (k < always && fields[k] < 0)
            return;
    }
    for (size_t k = 0; k < FORCE_KEYS; k++)
        if (fields[k] >= 0)
            table->fields[fields[k]].is_carried = table->fields[fields[k]].is_unknown = false;
    for (size_t k = 0; k < table->field_count; k++) /* they came from a dump, without a warning */
        table->fields[k].is_unknown &= !is_one_of(table->fields[k].heading, IDLE_ATOM_NAMES);
}
