/* The sets with a regular plan: hex, bricks, pyramid, chain, islands and pairs. */
#include "builder.h"

#include <math.h>

static const double row_height = 0.86602540378443865; /* of discs of diameter 1 */

void build_hex(struct builder *builder)
{
    const uint32_t columns = (uint32_t)sqrt((double)builder->wanted / 3) + 2;
    builder_begin(builder, builder->wanted / 3 + 2 * (size_t)columns, false);
    builder->set->outline = OUTLINE_CAPSULES;
    add_box(builder, columns + 0.5, 2.0 * columns);
    for (uint32_t k = 0; !builder_done(builder); k++) {
        uint32_t row = k / columns, column = k % columns, odd = row % 2;
        uint32_t disc = add_disc(
            builder, (struct point){column + 0.5 + 0.5 * odd, 0.5 + row * row_height}, 0.5);
        if (row == 0)
            add_disc_contact(builder, disc, FLOOR, true);
        if (row > 0 && column + odd > 0)
            add_disc_contact(builder, disc, disc - columns + odd - 1, false);
        if (row > 0 && column + odd < columns)
            add_disc_contact(builder, disc, disc - columns + odd, false);
        if (column > 0)
            add_disc_contact(builder, disc, disc - 1, false);
        if (odd ? column == columns - 1 : column == 0)
            add_disc_contact(builder, disc, odd ? RIGHT_WALL : LEFT_WALL, true);
    }
}

static void add_face(struct builder *builder, uint32_t a, uint32_t b, struct point normal,
                     struct point from, struct point to)
{
    add_general_contact(builder, a, b, normal, from);
    add_general_contact(builder, a, b, normal, to);
}

/* Bricks 2 by 1 in a running bond. A brick's `length` is its width, and its `radius` half its
 * height. */
void build_bricks(struct builder *builder)
{
    const uint32_t columns = (uint32_t)sqrt((double)builder->wanted / 6) + 2;
    const struct point up = {0, 1}, right = {1, 0};
    builder_begin(builder, builder->wanted / 6 + 2 * (size_t)columns, true);
    builder->set->outline = OUTLINE_BOXES;
    add_body(builder, (struct point){columns + 0.5, 0}, 0, 2.0 * columns + 3, INFINITY, INFINITY);
    for (uint32_t k = 0; !builder_done(builder); k++) {
        uint32_t row = k / columns, column = k % columns, odd = row % 2;
        double x = 2.0 * column + 1 + odd, y = row;
        struct point left = {x - 1, y}, middle = {x, y}, far = {x + 1, y};
        uint32_t brick = add_body(builder, (struct point){x, y + 0.5}, 0.5, 2, 2, 2 * 5.0 / 12);
        if (row == 0)
            add_face(builder, brick, FLOOR, up, left, far);
        if (row > 0 && column + odd > 0)
            add_face(builder, brick, brick - columns + odd - 1, up, left, middle);
        if (row > 0 && column + odd < columns)
            add_face(builder, brick, brick - columns + odd, up, middle, far);
        if (column > 0)
            add_face(builder, brick, brick - 1, right, left, (struct point){x - 1, y + 1});
    }
}

static void add_pyramid(struct builder *builder, double left_edge, uint32_t base)
{
    const struct point up = {0, 1}, right = {1, 0};
    for (uint32_t row = 0; row < base; row++) {
        for (uint32_t column = 0; column < base - row && !builder_done(builder); column++) {
            const double x = left_edge + 0.5 * row + column, y = row;
            const struct point left = {x, y}, middle = {x + 0.5, y}, far = {x + 1, y};
            const uint32_t box =
                add_body(builder, (struct point){x + 0.5, y + 0.5}, 0.5, 1, 1, 1.0 / 6);
            if (row == 0) {
                add_face(builder, box, FLOOR, up, left, far);
            } else {
                add_face(builder, box, box - (base - row) - 1, up, left, middle);
                add_face(builder, box, box - (base - row), up, middle, far);
            }
            if (column > 0)
                add_face(builder, box, box - 1, right, left, (struct point){x, y + 1});
        }
    }
}

static size_t pyramid_contacts(size_t base)
{
    return 3 * base * base - base;
}

/* Unit boxes. A taller pyramid never comes to rest on soft contacts, so a large set has several. */
void build_pyramid(struct builder *builder)
{
    const size_t widest = 100, count = (builder->wanted + pyramid_contacts(widest) - 1) /
                                       pyramid_contacts(widest);
    uint32_t base = 1;
    while (count * pyramid_contacts(base) < builder->wanted)
        base++;
    const double pitch = base + 2, width = (double)count * pitch;
    builder_begin(builder, count * base * (base + 1) / 2, true);
    builder->set->outline = OUTLINE_BOXES;
    add_body(builder, (struct point){0, 0}, 0, width + 2 * pitch, INFINITY, INFINITY);
    for (size_t k = 0; k < count; k++)
        add_pyramid(builder, (double)k * pitch + 1 - width / 2, base);
    make_standing_step(builder);
}

/* At rest it stands upright on its first disc. */
void build_chain(struct builder *builder)
{
    const bool upright = builder->state == STATE_REST;
    const struct point along = {!upright, upright};
    builder_begin(builder, builder->wanted + 1, false);
    hold_at_rest(builder, add_disc(builder, (struct point){0, 0}, 0.5), false);
    for (uint32_t k = 1; !builder_done(builder); k++)
        add_disc_contact(builder, add_disc(builder, times(along, k), 0.5), k - 1, false);
}

/* Each island is a disc with one to six neighbours round it. */
void build_islands(struct builder *builder)
{
    const struct point petals[] = {{1, 0},  {0.5, row_height},   {-0.5, row_height},
                                   {-1, 0}, {-0.5, -row_height}, {0.5, -row_height}};
    const uint32_t columns = (uint32_t)sqrt((double)builder->wanted / 6) + 1;
    builder_begin(builder, builder->wanted * 4 / 5, false);
    for (uint32_t k = 0; !builder_done(builder); k++) {
        uint32_t row = k / columns, count = 1 + random_below(&builder->random, 6);
        struct point at = {4.0 * (k % columns), 4.0 * row};
        uint32_t heart = add_disc(builder, at, 0.5);
        hold_at_rest(builder, heart, false);
        for (uint32_t petal = 0; petal < count && !builder_done(builder); petal++) {
            uint32_t disc = add_disc(
                builder, (struct point){at.x + petals[petal].x, at.y + petals[petal].y}, 0.5);
            add_disc_contact(builder, disc, heart, false);
            if (petal > 0)
                add_disc_contact(builder, disc, disc - 1, false);
            if (petal == 5)
                add_disc_contact(builder, disc, heart + 1, false);
        }
    }
}

static struct point random_direction(struct random *random)
{
    for (;;) {
        double x = random_between(random, -1, 1);
        double y = random_between(random, -1, 1);
        double length = sqrt(x * x + y * y);
        if (length > 0.1 && length <= 1)
            return (struct point){x / length, y / length};
    }
}

/* Sets A's velocity so that the impact separates, sticks or slides, each a third of the time. */
static void aim(struct builder *builder, size_t row, struct point n)
{
    struct set *set = builder->set;
    const uint32_t a = set->a[row], b = set->b[row];
    const struct impact_speeds speeds = random_impact(builder, row, 3); /* as for uniform discs */
    double gn = speeds.normal, gt = speeds.tangent;
    gt -= set_contact_value(set, CONTACT_RA, row) * set_body_value(set, BODY_OMEGA, a) +
          set_contact_value(set, CONTACT_RB, row) * set_body_value(set, BODY_OMEGA, b);
    reals_put(set->body[BODY_VX], a, set_body_value(set, BODY_VX, b) + gn * n.x + gt * n.y);
    reals_put(set->body[BODY_VY], a, set_body_value(set, BODY_VY, b) + gn * n.y - gt * n.x);
}

void build_pairs(struct builder *builder)
{
    const uint32_t count = (uint32_t)builder->wanted;
    struct set *set = builder->set;
    builder_begin(builder, 2 * (size_t)count, false);
    for (uint32_t k = 0; k < 2 * count; k++)
        add_disc(builder, (struct point){4.0 * (k % count), 0},
                 random_between(&builder->random, 0.3, 0.7));
    for (uint32_t k = 0; !builder_done(builder); k++) {
        struct point n = random_direction(&builder->random);
        double ra = set->shape[SHAPE_RADIUS][k], rb = set->shape[SHAPE_RADIUS][count + k];
        set->shape[SHAPE_X][k] += n.x * (ra + rb);
        set->shape[SHAPE_Y][k] += n.y * (ra + rb);
        add_round_contact(builder, k, count + k, n, ra, rb);
        aim(builder, k, n);
    }
    set->pair_step = 1;
}
