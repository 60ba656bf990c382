#include "snapshot.h"

#include "colours.h"
#include "layout.h"

#include <string.h>

enum { TABLES = 2 };

static const char magic[8] = "carom\0s";

/* The arrays follow, each cut at its table's rows. */
struct header {
    char magic[8];
    uint64_t checksum; /* of all that follows it */
    uint64_t size;
    uint32_t version[3], real_bytes, dimensions, uses;
    uint64_t shape; /* a checksum of the sizes of the arrays' rows */
    double substep, kicked_for;
    struct {
        uint32_t rows, first_free, mark;
    } tables[TABLES];
};

static uint64_t mix(uint64_t sum, uint64_t word)
{
    sum = (sum ^ word) * 0x9e3779b97f4a7c15u;
    return sum ^ sum >> 32;
}

/* It finds damage, and is no defence against forgery. Its lanes hide the multiplier's delay. */
static uint64_t checksum_of(const void *data, size_t size)
{
    enum { LANES = 8 };
    uint64_t sums[LANES] = {0}, words[LANES], sum = size;
    size_t at = 0;
    for (; at + sizeof words <= size; at += sizeof words) {
        memcpy(words, (const char *)data + at, sizeof words);
        for (size_t k = 0; k < LANES; k++)
            sums[k] = mix(sums[k], words[k]);
    }
    for (size_t k = 0; k < LANES; k++)
        sum = mix(sum, sums[k]);
    for (; at < size; at++)
        sum = mix(sum, ((const unsigned char *)data)[at]);
    return sum;
}

static uint64_t checksum_after_header(const void *buffer, size_t size)
{
    const size_t first = offsetof(struct header, size);
    return checksum_of((const char *)buffer + first, size - first);
}

static size_t stored_bytes(const struct persistent *self, const struct table *table, size_t array)
{
    return table == &self->manifolds && array >= MANIFOLD_ARRAY_SLOTS
               ? 0
               : (size_t)table->rows * table->row_bytes[array];
}

static uint64_t shape_of(const struct persistent *self)
{
    return mix(checksum_of(self->bodies.row_bytes, sizeof self->bodies.row_bytes),
               checksum_of(self->manifolds.row_bytes, sizeof self->manifolds.row_bytes));
}

size_t snapshot_size(const struct persistent *self)
{
    size_t size = sizeof(struct header);
    for (size_t k = 0; k < MOST_ARRAYS; k++)
        size += stored_bytes(self, &self->bodies, k) + stored_bytes(self, &self->manifolds, k);
    return size;
}

void snapshot_write(struct persistent *self, const struct state *state, void *buffer)
{
    const struct table *const tables[TABLES] = {&self->bodies, &self->manifolds};
    struct header header = {
        .size = snapshot_size(self),
        .version = {CAROM_VERSION_MAJOR, CAROM_VERSION_MINOR, CAROM_VERSION_PATCH},
        .real_bytes = (uint32_t)precision_bytes(self->precision),
        .dimensions = (uint32_t)self->space->dimensions,
        .uses = self->uses,
        .shape = shape_of(self),
        .substep = self->substep,
        .kicked_for = self->kicked_for};
    memcpy(header.magic, magic, sizeof magic);
    const struct manifold_head *heads = MANIFOLD_ARRAY(self, struct manifold_head, HEADS);
    const size_t all_bytes = self->manifolds.row_bytes[MANIFOLD_ARRAY_HISTORIES];
    for (size_t row = 0; row < self->manifolds.rows; row++) {
        char *history = row_in(&self->manifolds, MANIFOLD_ARRAY_HISTORIES, row);
        const size_t used = all_bytes / most_points(self->space) * heads[row].count;
        history_copy(self, state, row, history);
        memset(history + used, 0, all_bytes - used);
    }
    char *next = (char *)buffer + sizeof header;
    for (size_t t = 0; t < TABLES; t++) {
        header.tables[t].rows = tables[t]->rows;
        header.tables[t].first_free = tables[t]->first_free;
        header.tables[t].mark = tables[t]->mark;
        for (size_t k = 0; k < MOST_ARRAYS; next += stored_bytes(self, tables[t], k++))
            memcpy(next, tables[t]->arrays[k], stored_bytes(self, tables[t], k));
    }
    memcpy(buffer, &header, sizeof header);
    header.checksum = checksum_after_header(buffer, header.size);
    memcpy(buffer, &header, sizeof header);
}

#define REFUSE(...)                                                                                \
    error_set(error, CAROM_BAD_FILE, (struct place){"snapshot", "", CAROM_NO_ROW}, __VA_ARGS__)

static carom_status read_header(const void *buffer, size_t size, enum precision precision,
                                struct header *header, struct error *error)
{
    if (size < sizeof *header || memcmp(buffer, magic, sizeof magic) != 0)
        return REFUSE("these %zu bytes are not from carom_snapshot", size);
    memcpy(header, buffer, sizeof *header);
    const uint32_t *version = header->version;
    if (version[0] != CAROM_VERSION_MAJOR || version[1] != CAROM_VERSION_MINOR ||
        version[2] != CAROM_VERSION_PATCH)
        return REFUSE("it is from Carom %u.%u.%u, and only that release can restore it", version[0],
                      version[1], version[2]);
    if (header->size > size)
        return REFUSE("it is cut short, at %zu bytes", size);
    if (header->size < sizeof *header ||
        header->checksum != checksum_after_header(buffer, (size_t)header->size))
        return REFUSE("it is damaged");
    if (header->real_bytes != precision_bytes(precision))
        return REFUSE("it is not in %s precision; call carom_set_precision first",
                      precision_name(precision));
    return CAROM_OK;
}

/* The tables have room. Rows past the snapshot's go back to zeros, as if never used. */
static void copy_tables(struct persistent *self, const struct header *header, const char *next)
{
    struct table *const tables[TABLES] = {&self->bodies, &self->manifolds};
    for (size_t t = 0; t < TABLES; t++) {
        struct table *table = tables[t];
        const size_t old_rows = table->rows;
        table->rows = header->tables[t].rows;
        table->first_free = header->tables[t].first_free;
        table->mark = header->tables[t].mark;
        for (size_t k = 0; k < MOST_ARRAYS; k++) {
            const size_t bytes = stored_bytes(self, table, k), old = old_rows * table->row_bytes[k];
            memcpy(table->arrays[k], next, bytes);
            memset((char *)table->arrays[k] + bytes, 0, old > bytes ? old - bytes : 0);
            next += bytes;
        }
    }
}

static void restore(struct persistent *self, const struct header *header, const char *arrays)
{
    copy_tables(self, header, arrays);
    self->uses = header->uses;
    self->substep = header->substep;
    self->kicked_for = header->kicked_for;
    self->kinds[0] = kind_index(&kind_round);
    self->layout.is_made = false;
    self->coloured = self->faces = 0;
    memset(self->colour_size, 0, sizeof self->colour_size);
    memset(MANIFOLD_ARRAY(self, uint8_t, PENDING), 1, self->manifolds.rows);
    for (size_t row = 0; row < self->manifolds.rows; row++)
        if (has_colour(self, row))
            colour_count(self, row, 1);
}

carom_status snapshot_read(struct persistent *self, enum precision precision, const void *buffer,
                           size_t size, struct error *error)
{
    struct header header = {.size = 0};
    carom_status status = read_header(buffer, size, precision, &header, error);
    if (status != CAROM_OK)
        return status;
    const struct space *space = header.dimensions == 3 ? &space_3d : &space_2d;
    struct persistent other = persistent_of(space, precision);
    other.bodies.rows = header.tables[0].rows;
    other.manifolds.rows = header.tables[1].rows;
    if (header.shape != shape_of(&other) || header.size != snapshot_size(&other))
        return REFUSE("it is from another build of this release, which stores other things");
    struct persistent *target =
        self->space == space && self->precision == precision ? self : &other;
    if (!table_reserve(&target->bodies, other.bodies.rows) ||
        !table_reserve(&target->manifolds, other.manifolds.rows)) {
        persistent_release(&other);
        return error_set(error, CAROM_NO_MEMORY, NOWHERE,
                         "out of memory for a snapshot of %zu bytes", size);
    }
    if (target == &other) {
        persistent_release(self);
        *self = other;
    }
    restore(self, &header, (const char *)buffer + sizeof header);
    return CAROM_OK;
}
