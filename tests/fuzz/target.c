#include "target.h"

#include <zlib.h>

#include <ftw.h>
#include <limits.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

size_t accepted, refused;

void require(bool condition, const char *claim)
{
    if (!condition) {
        fprintf(stderr, "failed: %s\n", claim);
        abort();
    }
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *walk)
{
    (void)status;
    (void)kind;
    (void)walk;
    return remove(path);
}

static void remove_folder(void)
{
    nftw(scratch_folder(), remove_entry, 2, FTW_DEPTH | FTW_PHYS);
}

const char *scratch_folder(void)
{
    static char folder[PATH_MAX / 2];
    if (!*folder) {
        const char *parent = getenv("TMPDIR");
        snprintf(folder, sizeof folder, "%s/carom-fuzz-XXXXXX", parent ? parent : "/tmp");
        require(mkdtemp(folder) && atexit(remove_folder) == 0, "a folder can be made");
    }
    return folder;
}

const char *put_file(const char *name, const uint8_t *data, size_t size, bool gzipped)
{
    static char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/%s", scratch_folder(), name);
    unlink(path);
    if (data) {
        gzFile file = gzopen(path, gzipped ? "wb1" : "wbT");
        require(file && gzwrite(file, data, (unsigned)size) == (int)size && gzclose(file) == Z_OK,
                "the input can be written");
    }
    return path;
}

static void check_blocks(const struct local_problem *w, size_t row, size_t contacts)
{
    bool has_diagonal = false;
    for (size_t at = w->starts[row]; at < w->starts[row + 1]; at++) {
        require(w->block_columns[at] < contacts &&
                    (at == w->starts[row] || w->block_columns[at] > w->block_columns[at - 1]),
                "a row's blocks rise");
        has_diagonal |= w->block_columns[at] == row;
    }
    require(has_diagonal, "a row has its own block");
}

static uint64_t check_set(const struct set *set)
{
    const bool is_local = procedure_of(set)->is_local;
    uint64_t hash = set_checksum(set);
    for (size_t row = 0; is_local && row < set->contacts; row++)
        check_blocks(&set->local, row, set->contacts);
    require(set->bodies <= set->body_room && set->contacts <= set->contact_room, "the rows fit");
    require(isfinite(set->box.x + 0 * set->box.y + 0 * set->box.xy) &&
                (set->box.is_turned || (set->box.lx >= 0 && set->box.ly >= 0 && set->box.lz >= 0)),
            "the box is finite");
    require(isfinite(set->box.z + 0 * set->box.xz + 0 * set->box.yz) &&
                (set->space == SPACE_3D || (!set->shape[SHAPE_Z] && set->box.lz == 0)),
            "only a 3D set has a third axis");
    for (size_t row = 0; row < set->bodies; row++) {
        for (size_t k = 0; k < SHAPE_COLUMNS; k++)
            require(isfinite(set_shape_value(set, k, row)), "shapes are finite");
        for (size_t k = BODY_INV_MASS; k <= BODY_INV_INERTIA; k++)
            require(set_body_value(set, k, row) >= 0 && isfinite(set_body_value(set, k, row)),
                    "masses are above 0");
        require(set_shape_value(set, SHAPE_RADIUS, row) >= 0, "no radius is negative");
        require(!set->id || *set->id[row], "every body has an id");
    }
    for (size_t row = 0; !is_local && row < set->contacts; row++)
        require(set->a[row] < set->bodies && set->b[row] < set->bodies, "contacts join bodies");
    for (size_t part = PART_BODIES; !is_local && part <= PART_CONTACTS; part++) {
        const struct user_data *data = &set->user_data[part];
        const size_t rows = part == PART_BODIES ? set->bodies : set->contacts;
        require(data->rows == rows, "the user's columns have a cell for each row");
        for (size_t k = 0; rows > 0 && k < data->column_count; k++)
            hash += 2 * strlen(user_column_cell(&data->columns[k], rows - 1));
    }
    return hash | 1;
}

uint64_t try_reading(const char *path, const struct read_options *options)
{
    struct set set = {.bodies = 0};
    struct failure failure = {""};
    bool has_contacts;
    const bool good = read_set(&set, path, options, 0, &has_contacts, &failure);
    const uint64_t hash = good ? check_set(&set) : 0;
    require(good || strstr(failure.text, path) == failure.text, "a refusal names the file");
    ++*(good ? &accepted : &refused);
    set_release(&set);
    return hash;
}
