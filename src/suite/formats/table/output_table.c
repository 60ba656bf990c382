#include "output_table.h"

#include "suite/scene/statics/forces.h"
#include "suite/util/random.h"

/* Null if the space or the set has no such column. Untyped values are ids. */
static struct output_column *add_column(struct output_table *table, const struct key *key,
                                        enum cell_type type, const void *values)
{
    const enum output_kind kind = type == CELLS_UNTYPED ? OUTPUT_IDS
                                  : type == CELLS_TEXT  ? OUTPUT_TEXT
                                                        : OUTPUT_REALS;
    struct output_column *column = &table->columns[table->count];
    const struct unit *const *units = table->set->units;
    if (!key->name || (!values && kind != OUTPUT_IDS))
        return NULL;
    *column = (struct output_column){*key->name, kind, type, .values = values};
    if (units[BASE_LENGTH] || units[BASE_MASS] || units[BASE_TIME])
        unit_text(key->quantity, units, column->unit);
    table->count++;
    return column;
}

static struct output_column *add_reals(struct output_table *table, const struct key *key,
                                       struct reals reals)
{
    return add_column(table, key, reals.doubles ? CELLS_DOUBLE : CELLS_FLOAT, reals_data(reals));
}

static void add_number(struct output_table *table, const struct key *key, double number)
{
    add_column(table, key, CELLS_DOUBLE, &table->columns[table->count].number)->number = number;
}

static void add_integers(struct output_table *table, const struct key *key, const int64_t *values)
{
    if (values)
        table->columns[table->count++] =
            (struct output_column){*key->name, OUTPUT_INTEGERS, CELLS_UNTYPED, .values = values};
}

static void add_bodies(struct output_table *table, const struct key *keys,
                       const struct solution *solution)
{
    static const column_mask shapes[] = {
        COLUMNS(SHAPE_X, SHAPE_Y), COLUMN(SHAPE_Z), COLUMNS(SHAPE_RADIUS, SHAPE_ANGLE),
        COLUMNS(SHAPE_WIDTH, SHAPE_QZ), COLUMNS(SHAPE_NX, SHAPE_NZ)};
    const struct set *set = table->set;
    const struct space *space = set_space(set);
    table->rows = set->bodies;
    add_column(table, &keys[KEY_ID], CELLS_UNTYPED, NULL);
    for (size_t group = 0; group < COUNT_OF(shapes); group++)
        EACH_COLUMN (k, shapes[group])
            add_column(table, &keys[KEY_SHAPE + k], CELLS_DOUBLE, set->shape[k]);
    for (size_t k = 0; k < space->velocities; k++)
        add_reals(table, &keys[space->velocity[k]], set->body[space->velocity[k]]);
    EACH_COLUMN (k, COLUMNS(BODY_INV_MASS, BODY_INV_INERTIA) | TENSOR_COLUMNS)
        add_reals(table, &keys[k], set->body[k]);
    for (size_t k = 0; k < space->velocities; k++)
        add_reals(table, &keys[space->kick[k]], set->body[space->kick[k]]);
    EACH_COLUMN (k, LIMIT_COLUMNS)
        add_reals(table, &keys[k], set->body[k]);
    for (size_t k = 0; solution && k < space->velocities; k++)
        add_reals(table, &keys[KEY_STEP_MOVE + k], solution->move[k]);
}

static void add_contacts(struct output_table *table, const struct key *keys,
                         const struct solution *solution)
{
    /* Each vector's components stand together. */
    static const column_mask groups[] = {
        NORMAL_COLUMNS, COLUMNS(CONTACT_RA, CONTACT_RAY) | COLUMN(CONTACT_RAZ),
        COLUMNS(CONTACT_RBX, CONTACT_RBY) | COLUMN(CONTACT_RBZ),
        COLUMNS(CONTACT_FRICTION, CONTACT_BIAS) | COLUMN(CONTACT_COMPLIANCE) | WARM_COLUMNS,
        STEP_COLUMNS | SURFACE_COLUMNS};
    const struct set *set = table->set;
    const struct space *space = set_space(set);
    table->rows = set->contacts;
    add_column(table, &keys[KEY_A], CELLS_UNTYPED, set->a);
    add_column(table, &keys[KEY_B], CELLS_UNTYPED, set->b);
    for (size_t group = 0; group < COUNT_OF(groups); group++) {
        EACH_COLUMN (k, groups[group]) {
            struct output_column *column = add_reals(table, &keys[k], set->contact[k]);
            if (column && set_mixes_kinds(set) && (COLUMN(k) & (ROUND_COLUMNS | ARM_COLUMNS)))
                column->only_of = COLUMN(k) & ROUND_COLUMNS ? &kind_round : &kind_general;
        }
    }
    add_integers(table, &keys[KEY_COLOUR], set->colour);
    const size_t totals = solution && procedure_of(set)->moves ? space->impulses + space->spins : 0;
    for (size_t k = 0; k < totals; k++)
        add_reals(table, &keys[KEY_STEP_IMPULSE + k],
                  k < space->impulses ? solution->impulse[k]
                                      : solution->rolling[k - space->impulses]);
}

/* Zeros, with room in each cell for a real, a count or a word. */
static void add_force_columns(struct output_table *table, size_t part, size_t count)
{
    const struct key *keys = force_keys[part][table->set->space];
    for (size_t k = 0; k < count; k++) {
        void *values = table->forces[k] = keys[k].name ? g_new0(double, table->rows + 1) : NULL;
        if (!values || keys[k].quantity != QUANTITY_TEXT)
            add_column(table, &keys[k], CELLS_DOUBLE, values);
        else if (part == PART_BODIES)
            add_integers(table, &keys[k], values);
        else
            add_column(table, &keys[k], CELLS_TEXT, values)->kind = OUTPUT_WORDS;
    }
}

static void add_stresses(struct output_table *table, const struct solution *solution)
{
    double *stress[TENSOR_ENTRIES];
    add_force_columns(table, PART_BODIES, FORCE_KEYS);
    for (size_t k = 0; k < TENSOR_ENTRIES; k++)
        stress[k] = table->forces[KEY_STRESS + k];
    add_up_stresses(table->set, solution, table->forces[KEY_LOADED_CONTACTS],
                    table->forces[KEY_VOLUME], stress);
}

static void add_forces(struct output_table *table, const struct solution *solution)
{
    static const char *const regimes[] = {
        [REGIME_OPEN] = "open", [REGIME_STICK] = "stick", [REGIME_SLIDE] = "slide"};
    const struct set *set = table->set;
    const bool has_places = set->shape[SHAPE_X] && set->shape[SHAPE_Y];
    add_force_columns(table, PART_CONTACTS, has_places ? FORCE_KEYS : KEY_POINT);
    for (size_t row = 0; row < set->contacts; row++) {
        const struct contact_force force = contact_force(set, solution, row);
        double numbers[FORCE_KEYS] = {[KEY_FORCE_N] = force.normal, force.tangential};
        vector_into(numbers + KEY_FORCE, force.on_a);
        vector_into(numbers + KEY_POINT, has_places ? contact_place(set, row) : ORIGIN);
        ((const char **)table->forces[KEY_FORCE_REGIME])[row] = regimes[force.regime];
        for (size_t k = KEY_FORCE_N; k < FORCE_KEYS; k++)
            if (table->forces[k])
                ((double *)table->forces[k])[row] = numbers[k];
    }
}

static void add_box(struct output_table *table, const struct key *keys)
{
    const struct box *box = &table->set->box;
    for (size_t k = 0; box_is_given(box) && k < (box->is_turned ? BOX_KEYS : BOX_YX); k++)
        if (keys[k].name)
            add_number(table, &keys[k], member_of(table->set, &keys[k]));
}

/* The later additions to the format are left out at their defaults. */
static void add_capture(struct output_table *table, const struct key *keys)
{
    const struct set *set = table->set;
    const struct settings *settings = &set->capture.settings;
    for (size_t k = 0; k < (procedure_of(set)->moves ? SETTING_BOXES + 1 : SETTING_DT); k++)
        if (k == SETTING_BOXES)
            add_number(table, &keys[k], set->outline == OUTLINE_BOXES);
        else if (k != SETTING_RELATIVE_TOLERANCE || settings->relative_tolerance > 0)
            add_number(table, &keys[k], member_of(set, &keys[k]));
    if (settings->ordering || procedure_of(set)->moves)
        add_column(table, &keys[SETTING_ORDERING], CELLS_TEXT, set_ordering(set, *settings)->name);
    if (*set->capture.kernel)
        add_column(table, &keys[SETTING_KERNEL], CELLS_TEXT, set->capture.kernel);
    if (method_of(*settings) != &method_gauss_seidel)
        add_column(table, &keys[SETTING_METHOD], CELLS_TEXT, method_name(settings->method));
}

static void add_unit(struct output_table *table, const struct key *key, int base)
{
    const struct unit *unit = table->set->units[base];
    if (unit && unit != standard_unit(base))
        add_column(table, key, CELLS_TEXT, unit->symbol);
}

static void add_settings(struct output_table *table, const struct key *keys)
{
    const struct set *set = table->set;
    if (set->capture.present)
        add_capture(table, keys);
    if (set->precision != PRECISION_SINGLE)
        add_column(table, &keys[SETTING_PRECISION], CELLS_TEXT, precision_name(set->precision));
    if (set->space != SPACE_2D) /* the values of a flat set would not show it */
        add_number(table, &keys[SETTING_DIMENSIONS], (double)set_space(set)->dimensions);
    add_unit(table, &keys[SETTING_LENGTH_UNIT], BASE_LENGTH);
    add_unit(table, &keys[SETTING_TIME_UNIT], BASE_TIME);
}

/* The user's own column makes way for the set's colours, and for the forces. */
static const struct key *key_in_the_way(const struct output_table *table, size_t part,
                                        const char *name)
{
    const struct key *colours = &contacts_part.keys[table->set->space][KEY_COLOUR];
    if (table->forces[0]) {
        const struct key *keys = force_keys[part][table->set->space];
        const struct heading heading = heading_parse(name, keys, FORCE_KEYS);
        if (heading.key >= 0 && !heading.has_suffix)
            return &keys[heading.key];
    }
    return part == PART_CONTACTS && table->set->colour && heading_parse(name, colours, 1).key == 0
               ? colours
               : NULL;
}

static void add_user_columns(struct output_table *table, size_t part)
{
    const struct set *set = table->set;
    const struct user_data *data = &set->user_data[part];
    const size_t set_columns = table->count;
    for (size_t k = 0, unnamed = 0; k < data->column_count; k++) {
        const struct user_column *own = &data->columns[k];
        const struct key *taken = key_in_the_way(table, part, own->name);
        /* The rows only ended in a separator, or it is an earlier step's result. */
        bool is_left_out = !*own->name && own->cells.size == data->rows;
        for (size_t other = 0; other < set_columns; other++)
            is_left_out |= !taken && strcmp(table->columns[other].name, own->name) == 0;
        if (is_left_out)
            continue;
        struct output_column *column = &table->columns[table->count++];
        *column = (struct output_column){*own->name && !taken ? own->name : column->made_name,
                                         OUTPUT_USER, own->type, .values = own};
        memcpy(column->unit, own->unit, sizeof column->unit);
        if (taken)
            append(column->made_name, DECIMAL_BYTES, "own_%s", *taken->name);
        else
            append(column->made_name, DECIMAL_BYTES, "unnamed_%zu", unnamed += !*own->name);
    }
}

/* It is scrambled, for GLib may hash only the low half. */
static uint64_t pair_of(uint32_t a, uint32_t b)
{
    return scramble((uint64_t)MIN(a, b) << 32 | MAX(a, b));
}

/* Contacts that were found anew take the cells of the rows that joined the same two bodies. */
static void match_contacts(struct output_table *table, const struct user_data *data)
{
    const struct set *set = table->set;
    const size_t bytes = data->rows * sizeof *set->a;
    if (data->column_count == 0 ||
        (data->rows == set->contacts && (bytes == 0 || (memcmp(data->a, set->a, bytes) == 0 &&
                                                        memcmp(data->b, set->b, bytes) == 0))))
        return;
    g_autofree struct link {
        uint64_t pair;
        struct link *next; /* a later row with the same pair */
    } *links = g_new(struct link, data->rows);
    g_autoptr(GHashTable) unused = g_hash_table_new(g_int64_hash, g_int64_equal);
    for (size_t row = data->rows; row-- > 0;) {
        links[row].pair = pair_of(data->a[row], data->b[row]);
        links[row].next = g_hash_table_lookup(unused, &links[row].pair);
        g_hash_table_insert(unused, &links[row].pair, &links[row]);
    }
    table->user_rows = g_new0(uint32_t, set->contacts);
    for (size_t row = 0; row < set->contacts; row++) {
        struct link *link =
            g_hash_table_lookup(unused, &(uint64_t){pair_of(set->a[row], set->b[row])});
        if (link) {
            table->user_rows[row] = (uint32_t)(link - links) + 1;
            g_hash_table_insert(unused, &link->pair, link->next);
        }
    }
}

void output_tables_describe(struct output_table tables[SET_PARTS], const struct set *set,
                            const struct solution *solution)
{
    for (size_t part = 0; part < SET_PARTS; part++) {
        const size_t most = MOST_KEYS + FORCE_KEYS + set->user_data[part].column_count;
        tables[part] =
            (struct output_table){.set = set, 1, .columns = g_new0(struct output_column, most)};
    }
    add_bodies(&tables[PART_BODIES], bodies_part.keys[set->space], solution);
    add_contacts(&tables[PART_CONTACTS], contacts_part.keys[set->space], solution);
    if (solution && set->kick_time > 0) {
        add_stresses(&tables[PART_BODIES], solution);
        add_forces(&tables[PART_CONTACTS], solution);
    }
    add_box(&tables[PART_BOX], box_part.keys[set->space]);
    add_settings(&tables[PART_SETTINGS], settings_part.keys[set->space]);
    for (size_t part = 0; part < SET_PARTS; part++)
        add_user_columns(&tables[part], part);
    match_contacts(&tables[PART_CONTACTS], &set->user_data[PART_CONTACTS]);
}

void output_tables_release(struct output_table tables[SET_PARTS])
{
    for (size_t part = 0; part < SET_PARTS; part++) {
        g_free(tables[part].columns);
        g_free(tables[part].user_rows);
        for (size_t k = 0; k < FORCE_KEYS; k++)
            g_free(tables[part].forces[k]);
    }
}

const char *output_table_text(const struct output_table *table, const struct output_column *column,
                              size_t row, char buffer[WHOLE_BYTES])
{
    if (column->kind == OUTPUT_TEXT)
        return column->values;
    if (column->kind == OUTPUT_WORDS)
        return ((const char *const *)column->values)[row];
    if (column->kind == OUTPUT_INTEGERS)
        return id_of_whole(((const int64_t *)column->values)[row], buffer);
    if (column->kind == OUTPUT_USER) {
        const size_t source = table->user_rows ? table->user_rows[row] : row + 1;
        return source ? user_column_cell(column->values, source - 1) : "";
    }
    const size_t body = column->values ? ((const uint32_t *)column->values)[row] : row;
    return table->set->id ? table->set->id[body] : id_of_whole((int64_t)body, buffer);
}
