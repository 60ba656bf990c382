/* Columns of any stride, alignment and type give the same bits, and nothing else is touched. */
#include "support.h"

#include <sys/mman.h>
#include <unistd.h>

enum { MOST_COLUMNS = 40 };

/* Each column is moved to its own pages, and ends at a guard page. */
struct column_layout {
    ptrdiff_t stride;
    carom_type real, index;
    char *pages[MOST_COLUMNS];
    size_t used;
};

static size_t span(void)
{
    return 4 * (size_t)sysconf(_SC_PAGESIZE);
}

static size_t bytes_of(carom_type type)
{
    return type == CAROM_DOUBLE || type >= CAROM_INT64   ? 8
           : type == CAROM_INT16 || type == CAROM_UINT16 ? 2
                                                         : 4;
}

static char *make_room(struct column_layout *layout, carom_type type, size_t rows)
{
    char *pages =
        mmap(NULL, 2 * span(), PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    CHECK(pages != MAP_FAILED && mprotect(pages + span(), span(), PROT_NONE) == 0);
    layout->pages[layout->used++] = pages;
    char *last = pages + span() - bytes_of(type);
    return layout->stride > 0 ? last - (ptrdiff_t)(rows - 1) * layout->stride : last;
}

static void move_input(struct column_layout *layout, carom_column *column, size_t rows)
{
    if (!column->data)
        return;
    const carom_type type = column->type == CAROM_FLOAT ? layout->real : layout->index;
    char *first = make_room(layout, type, rows);
    for (size_t row = 0; row < rows; row++) {
        union {
            float single;
            double wide;
            uint64_t index; /* little-endian, as all tested processors are */
        } value = {.index = ((const uint32_t *)column->data)[row]};
        if (type == CAROM_DOUBLE)
            value.wide = ((const float *)column->data)[row];
        memcpy(first + (ptrdiff_t)row * layout->stride, &value, bytes_of(type));
    }
    *column = (carom_column){first, layout->stride, type};
    CHECK(mprotect(layout->pages[layout->used - 1], span(), PROT_READ) == 0);
}

static void move_output(struct column_layout *layout, carom_output *output, size_t rows)
{
    *output = (carom_output){make_room(layout, layout->real, rows), layout->stride, layout->real};
}

static void move_bodies(struct column_layout *layout, carom_bodies *b)
{
    carom_column *inputs[] = {&b->vx,          &b->vy,     &b->omega,  &b->inv_mass,
                              &b->inv_inertia, &b->kick_x, &b->kick_y, &b->kick_omega};
    carom_output *outputs[] = {&b->out_vx, &b->out_vy, &b->out_omega};
    for (size_t k = 0; k < BODY_COLUMNS_2D; k++)
        move_input(layout, inputs[k], b->count);
    for (size_t k = 0; k < VELOCITIES; k++)
        move_output(layout, outputs[k], b->count);
}

static void move_contacts(struct column_layout *layout, carom_contacts *c)
{
    carom_column *inputs[] = {&c->a,
                              &c->b,
                              &c->nx,
                              &c->ny,
                              &c->ra,
                              &c->rb,
                              &c->rax,
                              &c->ray,
                              &c->rbx,
                              &c->rby,
                              &c->friction,
                              &c->restitution,
                              &c->tangential_restitution,
                              &c->bias,
                              &c->jn,
                              &c->jt};
    for (size_t k = 0; k < RIGID_CONTACT_COLUMNS + 2; k++)
        move_input(layout, inputs[k], c->count);
    move_output(layout, &c->out_jn, c->count);
    move_output(layout, &c->out_jt, c->count);
}

static void copy_back(const carom_output *from, const carom_output *to, size_t rows)
{
    for (size_t row = 0; row < rows; row++) {
        const char *cell = (const char *)from->data + (ptrdiff_t)row * from->stride;
        double wide = 0;
        memcpy(from->type == CAROM_DOUBLE ? (void *)&wide : (float *)to->data + row, cell,
               bytes_of(from->type));
        if (from->type == CAROM_DOUBLE)
            ((float *)to->data)[row] = (float)wide;
    }
}

static void copy_bodies_back(const carom_bodies *from, const carom_bodies *to)
{
    copy_back(&from->out_vx, &to->out_vx, to->count);
    copy_back(&from->out_vy, &to->out_vy, to->count);
    copy_back(&from->out_omega, &to->out_omega, to->count);
}

static uint64_t checksum_in(struct column_layout layout, const struct set *set,
                            const struct kernel *kernel)
{
    struct solution solution;
    struct view plain, moved;
    CHECK(solution_create(&solution, set));
    view_open(&plain, set, &solution, false);
    moved = plain;
    move_bodies(&layout, &moved.bodies);
    move_bodies(&layout, &moved.other_side);
    move_contacts(&layout, &moved.contacts);
    CHECK(plan_set(shared_solver(), set, &moved, default_settings(),
                   (struct variant){.kernel = kernel}) == CAROM_OK);
    CHECK(solve_planned_set(shared_solver(), set, &moved, NULL) == CAROM_OK);
    copy_bodies_back(&moved.other_side, &plain.other_side);
    copy_bodies_back(&moved.bodies, &plain.bodies);
    copy_back(&moved.contacts.out_jn, &plain.contacts.out_jn, set->contacts);
    copy_back(&moved.contacts.out_jt, &plain.contacts.out_jt, set->contacts);
    uint64_t checksum = solution_checksum(&solution);
    solution_release(&solution);
    while (layout.used > 0)
        munmap(layout.pages[--layout.used], 2 * span());
    return checksum;
}

static void expect_same_bits_in(struct column_layout layout, size_t step)
{
    for (size_t count = 1; count <= 33 + 300; count += count < 33 ? step : 300) {
        for (int as_pairs = 0; as_pairs <= 1; as_pairs++) {
            struct set set;
            const struct kernel *kernel;
            if (as_pairs)
                random_pairs(&set, count, count, count % 3 == 0, count % 4 < 2);
            else
                random_network(&set, count, count + 1, count, count % 3 == 0);
            uint64_t expected = checksum_of(&set, default_settings(),
                                            (struct variant){.kernel = kernel_table[0]}, NULL);
            EACH_EXACT_KERNEL (kernel)
                EXPECT(checksum_in(layout, &set, kernel) == expected,
                       "%s, %zu contacts, stride %td", kernel->name, count, layout.stride);
            set_release(&set);
        }
    }
}

TEST(stride_13_at_odd_offsets_up_to_a_guard_page)
{
    expect_same_bits_in((struct column_layout){13, CAROM_FLOAT, CAROM_INT32, .used = 0}, 1);
}

TEST(plain_arrays_are_not_read_past_their_end)
{
    expect_same_bits_in((struct column_layout){4, CAROM_FLOAT, CAROM_UINT32, .used = 0}, 1);
}

TEST(doubles_other_indices_and_negative_strides)
{
    expect_same_bits_in((struct column_layout){9, CAROM_DOUBLE, CAROM_INT64, .used = 0}, 8);
    expect_same_bits_in((struct column_layout){-8, CAROM_DOUBLE, CAROM_UINT16, .used = 0}, 8);
    expect_same_bits_in((struct column_layout){-4, CAROM_FLOAT, CAROM_INT16, .used = 0}, 8);
}

TEST(a_fixed_body_keeps_every_digit)
{
    struct {
        double vx, vy, inv_mass;
    } bodies[] = {{0, -1, 1}, {0.1, -0.0, 0}};
    const double zero = 0, one = 1;
    const size_t first = 0, second = 1;
    const carom_bodies both = {.size = sizeof both,
                               .count = 2,
                               .vx = CAROM_MEMBER(bodies, vx),
                               .vy = CAROM_MEMBER(bodies, vy),
                               .inv_mass = CAROM_MEMBER(bodies, inv_mass),
                               .inv_inertia = CAROM_SHARED(&zero),
                               .out_vx = CAROM_MEMBER(bodies, vx),
                               .out_vy = CAROM_MEMBER(bodies, vy)};
    const carom_contacts contact = {.size = sizeof contact,
                                    .count = 1,
                                    .a = CAROM_SHARED(&first),
                                    .b = CAROM_SHARED(&second),
                                    .nx = CAROM_SHARED(&zero),
                                    .ny = CAROM_SHARED(&one),
                                    .ra = CAROM_SHARED(&one),
                                    .rb = CAROM_SHARED(&zero),
                                    .friction = CAROM_SHARED(&one)};
    CHECK(carom_plan(shared_solver(), &both, &contact) == CAROM_OK &&
          carom_solve(shared_solver(), &both, &contact, NULL) == CAROM_OK);
    CHECK(bodies[0].vx == (double)0.1f && bodies[0].vy == 0 && bodies[1].vx == 0.1 &&
          signbit(bodies[1].vy));
}

TEST(the_energy_of_pairs_is_measured_when_asked)
{
    struct set set;
    struct solution solution;
    carom_outcome outcome;
    random_pairs(&set, 5, 5000, false, false);
    const carom_outcome expected = solve_or_fail(NULL, &set, default_settings(), &solution).outcome;
    const uint64_t unmeasured =
        checksum_of(&set, default_settings(), (struct variant){.threads = 2}, &outcome);
    CHECK(isnan(outcome.energy_after));
    carom_set_measures(shared_solver(), CAROM_MEASURE_ENERGY);
    CHECK(checksum_of(&set, default_settings(), (struct variant){.threads = 2}, &outcome) ==
          unmeasured);
    CHECK(fabs(outcome.energy_before / expected.energy_before - 1) < 1e-12 &&
          fabs(outcome.energy_after / expected.energy_after - 1) < 1e-6);
    solution_release(&solution);
    set_release(&set);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(stride_13_at_odd_offsets_up_to_a_guard_page),
        cmocka_unit_test(plain_arrays_are_not_read_past_their_end),
        cmocka_unit_test(doubles_other_indices_and_negative_strides),
        cmocka_unit_test(a_fixed_body_keeps_every_digit),
        cmocka_unit_test(the_energy_of_pairs_is_measured_when_asked),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
