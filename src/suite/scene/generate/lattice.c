/* The sets hex and fcc: layers of equal discs or spheres, each in the hollows of the one below. A
 * site's rows and random numbers follow from where it is, so a rank makes its block alone. */
#include "builder.h"

/* Along x, along y, and upwards. In 2D there is one site along y. */
struct site {
    uint64_t at[MOST_AXES];
};

struct lattice {
    size_t across; /* how many axes are level */
    struct site size;
    struct site low, high; /* of this rank's block */
};

/* These count over the first `sites` of a line of `length`. Even layers touch the low walls, and
 * odd ones the high. A site lies on two of the layer below, or on one if it touches a wall. */
static uint64_t supports_in_line(uint64_t length, uint64_t layer, uint64_t sites)
{
    return length == 1 || layer == 0 ? sites
                                     : 2 * sites - (layer % 2 ? sites == length : sites > 0);
}

static uint64_t sides_in_line(uint64_t length, uint64_t layer, uint64_t sites)
{
    return length == 1 ? 0 : layer % 2 ? sites - (sites > 0) + (sites == length) : sites;
}

static uint64_t contacts_in_layer_before(const struct lattice *lattice, struct site site)
{
    const uint64_t x = site.at[0], y = site.at[1], z = site.at[2], nx = lattice->size.at[0],
                   ny = lattice->size.at[1];
    return supports_in_line(ny, z, y) * (supports_in_line(nx, z, nx) - supports_in_line(nx, z, x)) +
           supports_in_line(ny, z, y + 1) * supports_in_line(nx, z, x) +
           sides_in_line(ny, z, y) * (nx - x) + sides_in_line(ny, z, y + 1) * x +
           sides_in_line(nx, z, nx) * y + sides_in_line(nx, z, x);
}

static uint64_t contacts_in_layer(const struct lattice *lattice, uint64_t layer)
{
    return contacts_in_layer_before(lattice, (struct site){{0, lattice->size.at[1], layer}});
}

/* Every layer but the first has as many. */
static uint64_t contacts_before(const struct lattice *lattice, struct site site)
{
    const uint64_t z = site.at[2];
    return contacts_in_layer_before(lattice, site) +
           (z > 0 ? contacts_in_layer(lattice, 0) + (z - 1) * contacts_in_layer(lattice, 1) : 0);
}

/* By recursive bisection. A later axis wins a near tie, for that leaves longer runs of rows. */
static void choose_block(struct lattice *lattice, uint64_t rank, uint64_t ranks)
{
    uint64_t *low = lattice->low.at, *high = lattice->high.at;
    lattice->high = lattice->size;
    while (ranks > 1) {
        size_t axis = 0;
        for (size_t k = 1; k < MOST_AXES; k++)
            axis = 8 * (high[k] - low[k]) >= 7 * (high[axis] - low[axis]) ? k : axis;
        const uint64_t below = ranks / 2,
                       cut = low[axis] + ((high[axis] - low[axis]) * below + ranks / 2) / ranks;
        const bool is_below = rank < below;
        (is_below ? high : low)[axis] = cut;
        ranks = is_below ? below : ranks - below;
        rank -= is_below ? 0 : below;
    }
}

static uint32_t add_site(struct builder *builder, const struct lattice *lattice, struct site site)
{
    const double shift = 0.5 * (double)(site.at[2] % 2), x = (double)site.at[0] + 0.5 + shift,
                 height = 0.5 + (double)site.at[2] * sqrt(1 - 0.25 * (double)lattice->across);
    return lattice->across == 1
               ? add_disc(builder, (struct vector){x, height, 0}, 0.5)
               : add_sphere(builder, (struct vector){x, (double)site.at[1] + 0.5 + shift, height},
                            0.5);
}

/* With earlier sites, whose rows in the set are a stride apart along each axis. */
static void add_contacts(struct builder *builder, const struct lattice *lattice, struct site site,
                         uint32_t body, const uint32_t stride[MOST_AXES])
{
    const uint32_t odd = site.at[2] % 2;
    if (site.at[2] == 0)
        add_disc_contact(builder, body, FLOOR, true);
    for (uint32_t corner = 0; site.at[2] > 0 && corner < 1u << lattice->across; corner++) {
        uint32_t other = body - stride[2];
        bool is_there = true;
        for (size_t k = 0; k < lattice->across; k++) {
            const uint32_t step = (corner >> k & 1) + odd;
            is_there &= site.at[k] + step > 0 && site.at[k] + step <= lattice->size.at[k];
            other += step * stride[k] - stride[k];
        }
        if (is_there)
            add_disc_contact(builder, body, other, false);
    }
    for (uint32_t k = 0; k < lattice->across; k++) {
        if (site.at[k] > 0)
            add_disc_contact(builder, body, body - stride[k], false);
        if (site.at[k] == (odd ? lattice->size.at[k] - 1 : 0))
            add_disc_contact(builder, body, LEFT_WALL + 2 * k + odd, true);
    }
}

static bool is_in_block(const struct lattice *lattice, struct site site)
{
    bool is_in = true;
    for (size_t k = 0; k < MOST_AXES; k++)
        is_in &= site.at[k] >= lattice->low.at[k] && site.at[k] < lattice->high.at[k];
    return is_in;
}

/* The sites from `low` to before `high` are the block, with those round it that it may touch. */
static void fill(struct builder *builder, const struct lattice *lattice, struct site low,
                 struct site high)
{
    const uint64_t *size = lattice->size.at, walls = builder->next_body;
    const uint32_t line = (uint32_t)(high.at[0] - low.at[0]),
                   stride[] = {1, line, line * (uint32_t)(high.at[1] - low.at[1])};
    const struct random start = builder->random;
    builder->first = 0;
    for (struct site site = low; site.at[2] < high.at[2] && !builder->failed;) {
        const bool is_own = is_in_block(lattice, site);
        if (!is_own || site.at[0] == lattice->low.at[0]) {
            const uint64_t before = (site.at[2] * size[1] + site.at[1]) * size[0] + site.at[0];
            builder->next_body = walls + before;
            builder->next_contact = contacts_before(lattice, site);
            builder->random = random_after(start, before * set_space(builder->set)->velocities);
            builder->end = is_own ? UINT64_MAX : 0;
        }
        if (builder->next_contact >= builder->wanted)
            break;
        const uint32_t body = add_site(builder, lattice, site);
        if (is_own)
            add_contacts(builder, lattice, site, body, stride);
        for (size_t k = 0; ++site.at[k] == high.at[k] && k < 2; k++)
            site.at[k] = low.at[k];
    }
}

static void build_lattice(struct builder *builder, size_t across, uint64_t side)
{
    const struct ranks *ranks = builder->set->whole.ranks;
    struct lattice lattice = {across, .size = {{side, across > 1 ? side : 1, 1}}};
    while (contacts_before(&lattice, (struct site){{0, 0, lattice.size.at[2]}}) < builder->wanted)
        lattice.size.at[2]++;
    choose_block(&lattice, (uint64_t)own_rank(ranks), (uint64_t)ranks_count(ranks));
    struct site low = lattice.low, high = lattice.high;
    size_t own = 1, sites = 1;
    for (size_t k = 0; k < MOST_AXES; k++) {
        own *= high.at[k] - low.at[k];
        low.at[k] -= low.at[k] > 0;
        high.at[k] += k < 2 && high.at[k] < lattice.size.at[k];
        sites *= high.at[k] - low.at[k];
    }
    builder_begin_with_room(builder, sites, ranks ? 3 * across * own + 16 : builder->wanted);
    if (across == 1)
        add_bin(builder, (double)side + 0.5, 2.0 * (double)side);
    else
        add_planes(builder, (double)side + 0.5);
    if (own > 0)
        fill(builder, &lattice, low, high);
}

void build_hex(struct builder *builder)
{
    build_lattice(builder, 1, (uint64_t)sqrt((double)builder->wanted / 3) + 2);
}

void build_fcc(struct builder *builder)
{
    build_lattice(builder, 2, side_of_cube(builder, 6));
}
