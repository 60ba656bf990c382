/* The sets with a regular plan: bricks, pyramid, tumbler, chain, islands and boxes. */
#include "builder.h"

#include "suite/set/shape.h"

static const double row_height = 0.86602540378443865; /* of discs of diameter 1 */

static void add_face(struct builder *builder, uint32_t a, uint32_t b, struct vector normal,
                     struct vector from, struct vector to)
{
    add_contact_at(builder, a, b, normal, from);
    add_contact_at(builder, a, b, normal, to);
}

/* A brick of height 1, from its lower left corner. Its `length` is its width, and its `radius` half
 * its height. Above the floor, it lies on the bricks that are so many rows back, unless that is 0.
 */
static void lay_brick(struct builder *builder, double x, double y, double width, uint32_t to_left,
                      uint32_t to_right, bool follows_one)
{
    const struct vector up = {0, 1, 0}, left = {x, y, 0}, middle = {x + width / 2, y, 0},
                        right = {x + width, y, 0};
    const uint32_t brick = add_capsule(builder, plus_times(middle, 0.5, up), 0.5, width, width,
                                       width * (width * width + 1) / 12);
    if (y == 0)
        add_face(builder, brick, FLOOR, up, left, right);
    if (y > 0 && to_left > 0)
        add_face(builder, brick, brick - to_left, up, left, middle);
    if (y > 0 && to_right > 0)
        add_face(builder, brick, brick - to_right, up, middle, right);
    if (follows_one)
        add_face(builder, brick, brick - 1, unit_along(0), left, plus(left, up));
}

/* Bricks 2 by 1 in a running bond. */
void build_bricks(struct builder *builder)
{
    const uint32_t columns = (uint32_t)sqrt((double)builder->wanted / 6) + 2;
    builder_begin(builder, builder->wanted / 6 + 2 * (size_t)columns);
    add_capsule(builder, (struct vector){columns + 0.5, 0, 0}, 0, 2.0 * columns + 3, INFINITY,
                INFINITY);
    for (size_t k = 0; !builder_done(builder); k++) {
        const uint32_t row = (uint32_t)(k / columns), column = k % columns, odd = row % 2;
        builder_forget_all_but(builder, columns + 1);
        lay_brick(builder, 2.0 * column + odd, row, 2, column + odd > 0 ? columns - odd + 1 : 0,
                  column + odd < columns ? columns - odd : 0, column > 0);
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
    builder_begin(builder, count * base * (base + 1) / 2);
    add_capsule(builder, ORIGIN, 0, width + 2 * pitch, INFINITY, INFINITY);
    for (size_t k = 0; k < count && !builder_done(builder); k++) {
        builder_forget_all_but(builder, 0);
        const double left_edge = (double)k * pitch + 1 - width / 2;
        for (uint32_t row = 0; row < base; row++)
            for (uint32_t column = 0; column < base - row && !builder_done(builder); column++)
                lay_brick(builder, left_edge + 0.5 * row + column, row, 1, base - row + 1,
                          base - row, column > 0);
    }
}

/* Four fixed boxes of thickness 1, the floor first. Each moves along the chord of its circle, which
 * keeps them square from step to step. Returns the floor. */
static uint32_t add_drum(struct builder *builder, struct vector middle, double inside)
{
    const double spin = 25 * PI / 180, t = spin * GENERATED_DT;
    const double inwards = t * t / 2 - t * t * t * t / 24, along = t - t * t * t / 6;
    const uint32_t floor = (uint32_t)builder->set->bodies;
    struct vector arm = {0, -(inside + 1) / 2, 0};
    for (size_t k = 0; k < 4; k++, arm = left_of(arm)) {
        const uint32_t wall =
            add_capsule(builder, plus(middle, arm), 0.5, inside + 2, INFINITY, INFINITY);
        if (builder->failed)
            break;
        const struct vector chord = plus_times(times(arm, -inwards), along, left_of(arm));
        builder->set->shape[SHAPE_ANGLE][wall] = (double)(k % 2) * PI / 2;
        put_motion(builder->set, wall, (struct motion){divided(chord, GENERATED_DT), {0, 0, spin}});
    }
    return floor;
}

/* After Box2D's benchmark, with its sizes and its rate of turning. The boxes start as a loose bond,
 * which falls in. Deeper drums would crush soft contacts, so a large set has several. */
void build_tumbler(struct builder *builder)
{
    const double side = 0.25, pitch = 0.4, mass = side * side;
    const size_t most_in_one = 10000, drums = (builder->wanted + most_in_one - 1) / most_in_one;
    uint32_t columns = 3;
    while (drums * 4 * columns * columns < builder->wanted)
        columns++;
    const double inside = pitch * columns + 1;
    const struct vector up = {0, 1, 0};
    builder_begin(builder, builder->wanted / 4 + drums * (columns + 4));
    for (size_t drum = 0; !builder_done(builder); drum++) {
        const struct vector middle = {1.5 * (inside + 2) * (double)drum, 0, 0};
        const uint32_t floor = add_drum(builder, middle, inside);
        const size_t last = (drum + 1) * builder->wanted / drums;
        for (uint32_t k = 0; !builder_done(builder) && builder->set->contacts < last; k++) {
            const uint32_t row = k / columns, column = k % columns, odd = row % 2;
            const double x = middle.x + pitch * (column + 0.5 * odd - 0.5 * columns + 0.25),
                         y = side * row - inside / 2, ledge = side - pitch / 2;
            const struct vector left = {x - side / 2, y, 0}, right = {x + side / 2, y, 0};
            const uint32_t box = add_capsule(builder, (struct vector){x, y + side / 2, 0}, side / 2,
                                             side, mass, mass * side * side / 6);
            if (row == 0)
                add_face(builder, box, floor, up, left, right);
            if (row > 0 && column + odd > 0)
                add_face(builder, box, box - columns + odd - 1, up, left,
                         (struct vector){left.x + ledge, y, 0});
            if (row > 0 && column + odd < columns)
                add_face(builder, box, box - columns + odd, up,
                         (struct vector){right.x - ledge, y, 0}, right);
        }
    }
}

/* At rest it stands upright on its first disc. */
void build_chain(struct builder *builder)
{
    const struct vector along = unit_along(builder->at_rest);
    builder_begin(builder, builder->wanted + 1);
    hold_at_rest(builder, add_disc(builder, ORIGIN, 0.5), false);
    for (uint32_t k = 1; !builder_done(builder); k++)
        add_disc_contact(builder, add_disc(builder, times(along, k), 0.5), k - 1, false);
}

/* Each island is a disc with one to six neighbours round it. */
void build_islands(struct builder *builder)
{
    const struct vector petals[] = {{1, 0, 0},  {0.5, row_height, 0},   {-0.5, row_height, 0},
                                    {-1, 0, 0}, {-0.5, -row_height, 0}, {0.5, -row_height, 0}};
    const uint32_t columns = (uint32_t)sqrt((double)builder->wanted / 6) + 1;
    builder_begin(builder, builder->wanted * 4 / 5);
    for (uint32_t k = 0; !builder_done(builder); k++) {
        uint32_t row = k / columns, count = 1 + random_below(&builder->random, 6);
        struct vector at = {4.0 * (k % columns), 4.0 * row, 0};
        uint32_t heart = add_disc(builder, at, 0.5);
        hold_at_rest(builder, heart, false);
        for (uint32_t petal = 0; petal < count && !builder_done(builder); petal++) {
            uint32_t disc = add_disc(builder, plus(at, petals[petal]), 0.5);
            add_disc_contact(builder, disc, heart, false);
            if (petal > 0)
                add_disc_contact(builder, disc, disc - 1, false);
            if (petal == 5)
                add_disc_contact(builder, disc, heart + 1, false);
        }
    }
}

/* Its boxes are square with each other but off centre, so two meet in a rectangle. */
static void add_stack(struct builder *builder, struct vector foot, size_t boxes)
{
    const struct vector up = {0, 0, 1};
    const struct quaternion turn = random_turn(&builder->random, up);
    struct vector under[2] = {{-INFINITY, -INFINITY, 0}, {INFINITY, INFINITY, 0}};
    for (size_t k = 0; k < boxes && !builder_done(builder); k++) {
        const struct vector edges = random_edges(&builder->random);
        struct vector centre = random_vector(&builder->random, (struct vector){-0.1, -0.1, 0},
                                             (struct vector){0.1, 0.1, 0});
        centre.z = under[1].z + edges.z / 2;
        const struct vector low = plus_times(centre, -0.5, edges),
                            high = plus_times(centre, 0.5, edges);
        const uint32_t box = add_cuboid(builder, plus(foot, rotated(turn, centre)), edges, turn);
        const double x[] = {fmax(low.x, under[0].x), fmin(high.x, under[1].x)},
                     y[] = {fmax(low.y, under[0].y), fmin(high.y, under[1].y)};
        for (size_t corner = 0; corner < 4; corner++) {
            const struct vector at = {x[corner % 2], y[corner / 2], low.z};
            add_contact_at(builder, box, k == 0 ? FLOOR : box - 1, up,
                           plus(foot, rotated(turn, at)));
        }
        under[0] = low;
        under[1] = high;
    }
}

void build_boxes(struct builder *builder)
{
    const size_t height = 10;
    const size_t columns = (size_t)sqrt((double)builder->wanted / (4.0 * (double)height)) + 1;
    const double pitch = 3, first = pitch * (1 - (double)columns) / 2;
    builder_begin(builder, builder->wanted / 4);
    add_plane(builder, ORIGIN, unit_along(2));
    for (size_t k = 0; !builder_done(builder); k++) {
        const size_t row = k / columns, column = k % columns;
        builder_forget_all_but(builder, 0);
        add_stack(builder,
                  (struct vector){first + pitch * (double)column, first + pitch * (double)row, 0},
                  height);
    }
}
