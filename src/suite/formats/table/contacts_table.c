/* The table of contacts. */
#include "set_parts.h"

/* clang-format off */
#define CONTACT(column, kind, ...) [column] = {&contact_column_names[column], .quantity = kind, __VA_ARGS__}
#define VECTOR(x, kind) CONTACT(x, kind, ), CONTACT((x) + 1, kind, ), CONTACT((x) + 2, kind, )
#define TOTAL(index, name, kind) [KEY_STEP_IMPULSE + (index)] = {KEY_NAME(name), kind, .use = KEY_IS_CARRIED}

#define KEYS_OF_BOTH \
    CONTACT(CONTACT_NX, QUANTITY_RATIO, ), \
    CONTACT(CONTACT_NY, QUANTITY_RATIO, ), \
    CONTACT(CONTACT_RA, QUANTITY_LENGTH, ), \
    CONTACT(CONTACT_RB, QUANTITY_LENGTH, ), \
    CONTACT(CONTACT_RAX, QUANTITY_LENGTH, ), \
    CONTACT(CONTACT_RAY, QUANTITY_LENGTH, ), \
    CONTACT(CONTACT_RBX, QUANTITY_LENGTH, ), \
    CONTACT(CONTACT_RBY, QUANTITY_LENGTH, ), \
    CONTACT(CONTACT_FRICTION, QUANTITY_RATIO, .other_names = "mu"), \
    CONTACT(CONTACT_RESTITUTION, QUANTITY_RATIO, .other_names = "e"), \
    CONTACT(CONTACT_TANGENTIAL_RESTITUTION, QUANTITY_RATIO, .other_names = "beta"), \
    CONTACT(CONTACT_BIAS, QUANTITY_SPEED, ), \
    CONTACT(CONTACT_JN, QUANTITY_IMPULSE, ), \
    CONTACT(CONTACT_SEPARATION, QUANTITY_LENGTH, ), \
    CONTACT(CONTACT_ROLLING_RESISTANCE, QUANTITY_LENGTH, ), \
    CONTACT(CONTACT_COMPLIANCE, QUANTITY_INV_MASS, ), \
    [KEY_A] = {KEY_NAME("a"), .quantity = QUANTITY_TEXT}, \
    [KEY_B] = {KEY_NAME("b"), .quantity = QUANTITY_TEXT}, \
    [KEY_COLOUR] = {KEY_NAME("colour"), QUANTITY_TEXT, .use = KEY_IS_CARRIED}, \
    [KEY_REGIME] = {KEY_NAME("regime"), QUANTITY_TEXT, .use = KEY_IS_CARRIED}, \
    TOTAL(0, "step_jn", QUANTITY_IMPULSE)

static const struct key keys_2d[CONTACT_KEYS] = {
    KEYS_OF_BOTH,
    CONTACT(CONTACT_JT, QUANTITY_IMPULSE, ),
    CONTACT(CONTACT_SURFACE_SPEED, QUANTITY_SPEED, ),
    CONTACT(CONTACT_JR, QUANTITY_ANGULAR_IMPULSE, ),
    TOTAL(1, "step_jt", QUANTITY_IMPULSE),
    TOTAL(2, "step_jr", QUANTITY_ANGULAR_IMPULSE),
};

static const struct key keys_3d[CONTACT_KEYS] = {
    KEYS_OF_BOTH,
    CONTACT(CONTACT_JT, QUANTITY_IMPULSE, .instead = "jt_x, jt_y and jt_z"),
    CONTACT(CONTACT_SURFACE_SPEED, QUANTITY_SPEED, .instead = "surface_vx, surface_vy and surface_vz"),
    CONTACT(CONTACT_JR, QUANTITY_ANGULAR_IMPULSE, .instead = "jr_x, jr_y and jr_z"),
    CONTACT(CONTACT_NZ, QUANTITY_RATIO, ),
    CONTACT(CONTACT_RAZ, QUANTITY_LENGTH, ),
    CONTACT(CONTACT_RBZ, QUANTITY_LENGTH, ),
    VECTOR(CONTACT_JT_X, QUANTITY_IMPULSE),
    VECTOR(CONTACT_SURFACE_VX, QUANTITY_SPEED),
    VECTOR(CONTACT_JR_X, QUANTITY_ANGULAR_IMPULSE),
    TOTAL(1, "step_jt_x", QUANTITY_IMPULSE),
    TOTAL(2, "step_jt_y", QUANTITY_IMPULSE),
    TOTAL(3, "step_jt_z", QUANTITY_IMPULSE),
    TOTAL(4, "step_jr_x", QUANTITY_ANGULAR_IMPULSE),
    TOTAL(5, "step_jr_y", QUANTITY_ANGULAR_IMPULSE),
    TOTAL(6, "step_jr_z", QUANTITY_ANGULAR_IMPULSE),
};
/* clang-format on */

static bool has_its_columns(struct table *table)
{
    static const char *const lists[SPACE_COUNT] = {
        "nx, ny, then ra, rb or rax, ray, rbx, rby",
        "nx, ny, nz, then ra, rb or rax, ray, raz, rbx, rby, rbz"};
    const struct reading *reading = table->reading;
    const column_mask own = set_space(reading->set)->contact_columns,
                      present = table_mask(table, 0, own),
                      needed = NORMAL_COLUMNS |
                               (present & ARM_COLUMNS ? ARM_COLUMNS : ROUND_COLUMNS) |
                               (present & ROUND_COLUMNS ? ROUND_COLUMNS : 0),
                      missing = needed & own & ~present;
    const size_t key = missing                   ? (size_t)__builtin_ctzll(missing)
                       : table_has(table, KEY_A) ? KEY_B
                                                 : KEY_A;
    return table_has(table, key) ||
           FAIL_TABLE(table, "there is no column %s; contacts need a, b, %s%s%s",
                      key_name(table, key), lists[reading->set->space],
                      *reading->why_3d ? ". The set is 3D, for " : "", reading->why_3d);
}

/* A slice whose bodies have ids of their own leaves the id in `end`, to be found later. */
static uint32_t read_body(const struct table *table, size_t key, uint64_t *end)
{
    const struct reading *reading = table->reading;
    const struct slice *slice = reading->options->slice;
    const char *id = table_id(table, key);
    const size_t bodies = slice ? slice->rows[PART_BODIES] : reading->set->bodies;
    if (end)
        *end = number_of_id(id);
    const size_t row = end     ? (reading->has_names || parse_integer(id, end) ? 0 : SIZE_MAX)
                       : slice ? row_of_id(id, bodies)
                               : ids_find(reading->ids, reading->set, id);
    if (row == SIZE_MAX && (reading->ids || end))
        table_refuse(table, key, "no body has that id");
    else if (row == SIZE_MAX)
        table_refuse(table, key, "no body has that id; the %zu bodies are numbered from 0", bodies);
    return (uint32_t)row;
}

static int64_t read_colour(const struct table *table)
{
    uint64_t colour;
    if (!parse_integer(table_id(table, KEY_COLOUR), &colour))
        table_refuse(table, KEY_COLOUR, "the ordering given needs a whole number");
    return (int64_t)colour;
}

/* In a table with both the radii and the arms, a row that gives arms uses them, and its radii are
 * not read. Returns whether those are arms of 0 beside a radius, which may be meant as empty. */
static bool read_geometry(struct table *table, column_mask geometry)
{
    struct set *set = table->reading->set;
    bool are_filled = false, are_zero = true;
    EACH_COLUMN (k, geometry & ARM_COLUMNS) {
        are_filled |= !table_is_empty(table, k);
        are_zero &= table_is_empty(table, k) || table_number(table, k, 0) == 0;
    }
    const bool gives_arms = table->reading->pads_arms ? !are_zero : are_filled;
    EACH_COLUMN (k, geometry & (gives_arms ? ARM_COLUMNS : ROUND_COLUMNS))
        table_real(table, k, set->contact[k], set->contacts);
    return gives_arms && are_zero &&
           (strpbrk(table_text(table, CONTACT_RA), "123456789") ||
            strpbrk(table_text(table, CONTACT_RB), "123456789"));
}

/* The user's cells follow their two bodies, if the contacts are found anew. */
static bool keep_pairs(struct user_data *data, const struct set *set)
{
    const size_t bytes = set->contacts * sizeof *set->a;
    if (data->column_count == 0 || bytes == 0)
        return true;
    if (!(data->a = malloc(bytes)) || !(data->b = malloc(bytes)))
        return false;
    memcpy(data->a, set->a, bytes);
    memcpy(data->b, set->b, bytes);
    return true;
}

static void read_contacts(struct table *table)
{
    struct set *set = table->reading->set;
    const bool is_step = procedure_of(set)->moves;
    const column_mask columns =
        table_mask(table, 0, set_space(set)->contact_columns & ~(is_step ? 0 : STEP_COLUMNS));
    const bool mixes = (columns & ROUND_COLUMNS) && (columns & ARM_COLUMNS);
    const column_mask mixed = mixes ? columns & (ROUND_COLUMNS | ARM_COLUMNS) : 0;
    const bool has_colours =
        table->keys[KEY_COLOUR].use == KEY_IS_STORED && table_has(table, KEY_COLOUR);
    const size_t row_bytes =
        3 * sizeof(uint32_t) + (has_colours ? sizeof *set->colour : 0) +
        precision_bytes(set->precision) * (size_t)__builtin_popcountll(columns);
    if (!table_begin_rows(table, row_bytes))
        return;
    const bool is_slice = table->reading->options->slice, defers = is_slice && set->id_number;
    uint64_t *ends = defers ? calloc(2 * table->most_rows + 1, sizeof *ends) : NULL;
    if (is_step && !table_has(table, CONTACT_SEPARATION))
        FAIL_TABLE(table, "there is no column separation, but the settings are those of a step");
    else if (!set_reserve_contacts(set, table->most_rows, columns) ||
             (has_colours && !set_reserve_colours(set)) || (defers && !ends))
        FAIL_TABLE(table, "out of memory for %zu contacts", table->most_rows);
    table->reading->has_contacts = true;
    bool has_round_rows = false, has_warned = false;
    for (size_t row = 0; table_next_row(table, row); set->contacts = ++row) {
        set->a[row] = read_body(table, KEY_A, ends ? &ends[2 * row] : NULL);
        set->b[row] = read_body(table, KEY_B, ends ? &ends[2 * row + 1] : NULL);
        if (has_colours)
            set->colour[row] = read_colour(table);
        EACH_COLUMN (k, columns & ~mixed)
            table_real(table, k, set->contact[k], row);
        if (mixed && read_geometry(table, mixed) && !has_warned) {
            if (is_slice) /* only the first rank can warn */
                refuse_slices(table->reading, table->path, "a row has a radius and arms of 0");
            WARN_AT(table->reading, table->path, table->line,
                    "the row has a radius, but its arms of 0 are used; to make such rows round, %s",
                    table->format->is_text ? "leave their arms empty" : "set format_version to 3");
            has_warned = true;
        }
        has_round_rows |= mixed && set_is_round(set, row);
        set->contact_origin.line[row] = (uint32_t)table->line;
    }
    if (ends)
        find_ends_in_slices(table, ends);
    free(ends);
    if (mixed && !in_any_slice(table->reading, has_round_rows))
        set_drop_contact_columns(set, ROUND_COLUMNS);
    if (!keep_pairs(&set->user_data[PART_CONTACTS], set))
        FAIL_TABLE(table, "out of memory");
}

const struct set_part contacts_part = {
    "contacts", CONTACT_KEYS, {keys_2d, keys_3d}, read_contacts, has_its_columns};
