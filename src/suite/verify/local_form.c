#include "local_form.h"

#include "posed_contact.h"
#include "suite/solve/solve_set.h"
#include "suite/util/free_memory.h"

#include <sys/param.h>

struct network {
    const struct set *set;
    struct posed_contact *posed;
    size_t *first;      /* of each body's contacts in the list */
    uint32_t *touching; /* they rise for each body; a fixed one has none */
};

static bool passes_through(const struct network *self, size_t row, size_t side)
{
    return !self->posed[row].locked && !set_is_fixed(self->set, self->posed[row].body[side]);
}

/* Returns how many blocks W has, at most. */
static double list_touching(const struct network *self)
{
    const struct set *set = self->set;
    double blocks = (double)set->contacts;
    for (size_t k = 0; k < 2 * set->contacts; k++)
        self->first[self->posed[k / 2].body[k % 2]] += passes_through(self, k / 2, k % 2);
    for (size_t body = 0; body < set->bodies; body++)
        blocks += (double)self->first[body] * ((double)self->first[body] - 1);
    for (size_t body = 0; body < set->bodies; body++)
        self->first[body + 1] += self->first[body];
    for (size_t k = 2 * set->contacts; k-- > 0;)
        if (passes_through(self, k / 2, k % 2))
            self->touching[--self->first[self->posed[k / 2].body[k % 2]]] = (uint32_t)(k / 2);
    return blocks;
}

/* Merges the lists of its two bodies, and returns how long that is. */
static size_t list_neighbours(const struct network *self, size_t row, uint32_t *neighbours)
{
    const size_t *body = self->posed[row].body;
    size_t a = self->first[body[0]], b = self->first[body[1]], count = 0;
    while (a < self->first[body[0] + 1] || b < self->first[body[1] + 1]) {
        const uint32_t of_a = a < self->first[body[0] + 1] ? self->touching[a] : UINT32_MAX,
                       of_b = b < self->first[body[1] + 1] ? self->touching[b] : UINT32_MAX;
        neighbours[count++] = MIN(of_a, of_b);
        a += of_a <= of_b;
        b += of_b <= of_a;
    }
    return count;
}

static void add_row(const struct network *self, size_t row, const struct set *local)
{
    const struct set *set = self->set;
    const struct local_problem *w = &local->local;
    const struct posed_contact *c = &self->posed[row];
    const size_t d = set_space(set)->dimensions, first = w->starts[row];
    const size_t count = c->locked ? 0 : list_neighbours(self, row, w->block_columns + first);
    w->starts[row + 1] = first + MAX(count, 1);
    if (count == 0)
        w->block_columns[first] = (uint32_t)row;
    for (size_t at = first; at < w->starts[row + 1]; at++) {
        double block[MOST_AXES * MOST_AXES] = {0};
        if (!c->locked)
            pose_coupling(set, c, &self->posed[w->block_columns[at]], block);
        for (size_t k = 0; k < d * d; k++)
            reals_put(w->entries, at * d * d + k,
                      c->locked ? k % d == k / d : block[k % d * d + k / d]);
    }
    double impulse[MOST_IMPULSES], r[MOST_AXES];
    for (size_t k = 0; k < set_space(set)->impulses; k++)
        impulse[k] = set_contact_value(set, set_space(set)->impulse[k], row);
    pose_impulse(set, c, impulse, r);
    for (size_t k = 0; !c->locked && k < d; k++) {
        reals_put(w->q, row * d + k, c->free[k]);
        reals_put(w->r, row * d + k, r[k]);
    }
    reals_put(local->contact[CONTACT_FRICTION], row, c->friction);
}

bool local_form_in(enum precision precision, struct set *local, const struct set *set,
                   double bounce_below, struct failure *failure)
{
    *local = (struct set){.precision = precision, .space = set->space};
    memcpy(local->label, set->label, sizeof set->label);
    memcpy(local->suffix, set->suffix, sizeof set->suffix);
    if (procedure_of(set)->moves)
        return FAIL(failure, "%s: a soft step has no local form", set->label);
    if (procedure_of(set)->converges)
        local->capture = set->capture;
    const struct network self = {set, calloc(set->contacts + 1, sizeof *self.posed),
                                 calloc(set->bodies + 1, sizeof *self.first),
                                 calloc(2 * set->contacts + 1, sizeof *self.touching)};
    bool good = (self.posed && self.first && self.touching) || set_out_of_memory(set, failure);
    for (size_t row = 0; good && row < set->contacts; row++)
        self.posed[row] = pose_contact(set, bounce_below, row);
    const double blocks = good ? list_touching(&self) : 0;
    good = good && free_memory_allows(blocks * local_block_bytes(local), set->label, failure) &&
           (set_reserve_local(local, set->contacts, (size_t)blocks) ||
            set_out_of_memory(set, failure));
    for (size_t row = 0; good && row < set->contacts; row++)
        add_row(&self, row, local);
    free(self.posed);
    free(self.first);
    free(self.touching);
    return good;
}

bool local_form_of(struct set *local, const struct set *set, double bounce_below,
                   struct failure *failure)
{
    return local_form_in(set->precision, local, set, bounce_below, failure);
}
