#include "to_set.h"

#include "recovery.h"
#include "suite/formats/tensor.h"
#include "suite/util/free_memory.h"

static const struct rigid_fit *fit_of(const struct recovery *self)
{
    return self->problem->dimension == 3 ? &rigid_fit_3d : &rigid_fit_2d;
}

static bool gather_blocks(const struct recovery *self, struct failure *failure)
{
    const struct matrix *m = &self->problem->m;
    const size_t freedoms = self->freedoms;
    for (size_t k = 0; k < m->count; k++) {
        const struct entry e = m->entries[k];
        if (e.row / freedoms != e.column / freedoms)
            return FAIL(failure,
                        "M couples bodies %zu and %zu, at the entry (%u, %u); a set has only "
                        "separate rigid bodies",
                        e.row / freedoms, e.column / freedoms, e.row, e.column);
        block_row(self, e.row / freedoms, e.row % freedoms)[e.column % freedoms] += e.value;
    }
    bool good = true;
    for (size_t body = 0; good && body < self->bodies; body++)
        good = fit_of(self)->fit_body(self, body, failure);
    return good;
}

/* False if the contact already has two other bodies. */
static bool add_end(struct joined *ends, uint32_t body)
{
    for (size_t k = 0; k < ends->count; k++)
        if (ends->body[k] == body)
            return true;
    if (ends->count == 2)
        return false;
    const bool is_first = ends->count++ == 0 || body < ends->body[0];
    ends->body[1] = is_first ? ends->body[0] : body;
    ends->body[0] = is_first ? body : ends->body[0];
    return true;
}

/* Null, or what keeps the columns from being those of a contact. */
static const char *find_misfit(const struct recovery *self, size_t contact)
{
    const size_t dimension = self->problem->dimension;
    double force[3] = {0};
    if (self->ends[contact].count == 0)
        return "they are 0, so it touches no body";
    memcpy(force, load_of(self, contact, 0, 0), dimension * sizeof *force);
    if (!(fabs(magnitude_of(force) - 1) <= LENGTH_FIT))
        return "its normal is not of length 1";
    const char *misfit = fit_of(self)->find_misfit(self, contact);
    for (size_t axis = 0; !misfit && self->ends[contact].count == 2 && axis < dimension; axis++) {
        for (size_t k = 0; k < dimension; k++)
            force[k] = load_of(self, contact, 0, axis)[k] + load_of(self, contact, 1, axis)[k];
        if (!(magnitude_of(force) <= FIT))
            misfit = "it does not push its two bodies equally and oppositely";
    }
    return misfit;
}

static bool gather_loads(const struct recovery *self, struct failure *failure)
{
    const struct matrix *h = &self->problem->h;
    const size_t dimension = self->problem->dimension, freedoms = self->freedoms;
    for (const struct entry *e = h->entries; h->count > 0 && e < h->entries + h->count; e++) {
        struct joined *ends = &self->ends[e->column / dimension];
        if (!add_end(ends, (uint32_t)(e->row / freedoms)))
            return FAIL(failure,
                        "contact %zu has three bodies, %u, %u and %zu, at the entry (%u, %u) of H; "
                        "a contact joins at most two",
                        e->column / dimension, ends->body[0], ends->body[1], e->row / freedoms,
                        e->row, e->column);
    }
    for (const struct entry *e = h->entries; h->count > 0 && e < h->entries + h->count; e++) {
        const size_t contact = e->column / dimension,
                     side = e->row / freedoms != self->ends[contact].body[0];
        load_of(self, contact, side, e->column % dimension)[e->row % freedoms] += e->value;
    }
    for (size_t contact = 0; contact < self->problem->contacts; contact++) {
        const char *misfit = find_misfit(self, contact);
        if (misfit)
            return FAIL(failure,
                        "no rigid contact gives columns %zu %s %zu of H, those of contact %zu: %s",
                        dimension * contact, dimension == 2 ? "and" : "to",
                        dimension * (contact + 1) - 1, contact, misfit);
    }
    return true;
}

static void recovery_release(struct recovery *self)
{
    free(self->ends);
    free(self->blocks);
    free(self->loads);
    free(self->own_axes);
    *self = (struct recovery){.problem = self->problem};
}

static bool recover(struct recovery *self, size_t freedoms, struct failure *failure)
{
    const size_t contacts = self->problem->contacts, dimension = self->problem->dimension,
                 width = rigid_freedoms(dimension);
    recovery_release(self);
    self->freedoms = freedoms;
    self->bodies = self->problem->m.rows / freedoms;
    const size_t in_blocks = self->bodies * width * width,
                 in_loads = contacts * 2 * dimension * width;
    /* Each body's own axes, and the set that follows, are no larger than these. */
    const double bytes = (double)(dimension * in_blocks + 2 * in_loads) * sizeof(double);
    if (!free_memory_allows(bytes, "finding its bodies", failure))
        return false;
    self->ends = calloc(contacts + 1, sizeof *self->ends);
    self->blocks = calloc(in_blocks + 1, sizeof *self->blocks);
    self->loads = calloc(in_loads + 1, sizeof *self->loads);
    if (!self->ends || !self->blocks || !self->loads)
        return FAIL(failure, "out of memory");
    return gather_blocks(self, failure) && gather_loads(self, failure) &&
           (!fit_of(self)->fit_axes || fit_of(self)->fit_axes(self, failure));
}

/* The file does not say how many freedoms a body has. If both counts fit, they pose one problem. */
static bool recover_either(struct recovery *self, struct failure *failure)
{
    const size_t rows = self->problem->m.rows, of_point = self->problem->dimension,
                 of_body = rigid_freedoms(of_point);
    struct failure as_points;
    if (rows % of_body == 0)
        return recover(self, of_body, failure) ||
               (rows % of_point == 0 && recover(self, of_point, &as_points));
    if (rows % of_point != 0)
        return FAIL(failure,
                    "M is not that of rigid bodies: it has %zu rows, and each body needs %zu, or "
                    "each point mass %zu",
                    rows, of_body, of_point);
    return recover(self, of_point, &as_points) ||
           FAIL(failure, "M's %zu rows are not %zu to a body, and as point masses: %s", rows,
                of_body, as_points.text);
}

static bool put_body(const struct recovery *self, struct set *set, size_t body,
                     struct failure *failure)
{
    const double mass = *block_row(self, body, 0);
    double values[BODY_COLUMNS] = {[BODY_INV_MASS] = 1 / mass}, inertia;
    fit_of(self)->describe_body(self, body, values, &inertia);
    for (size_t k = 0; k < BODY_COLUMNS; k++)
        if (reals_present(set->body[k]))
            reals_put(set->body[k], body, values[k]);
    /* An inverse that rounded to 0 would silently fix the body. */
    return (isnormal(set_round(set, 1 / mass)) && (self->freedoms == self->problem->dimension ||
                                                   isnormal(set_round(set, 1 / inertia)))) ||
           FAIL(failure,
                "body %zu has the mass %g and the inertia %g, which this precision cannot hold; "
                "use units nearer 1",
                body, mass, inertia);
}

static void put_contact(const struct recovery *self, struct set *set, size_t row)
{
    const struct joined *ends = &self->ends[row];
    double values[CONTACT_COLUMNS] = {[CONTACT_FRICTION] = self->problem->vector[VECTOR_MU][row]};
    fit_of(self)->describe_contact(self, row, values);
    set->a[row] = ends->body[0];
    set->b[row] = ends->count == 2 ? ends->body[1] : (uint32_t)self->bodies;
    for (size_t k = 0; k < CONTACT_COLUMNS; k++)
        if (reals_present(set->contact[k]))
            reals_put(set->contact[k], row, values[k] + 0.0); /* with no negative zeros */
}

static bool reserve_rows(const struct recovery *self, struct set *set)
{
    const size_t contacts = self->problem->contacts;
    unsigned columns = NORMAL_COLUMNS | COLUMN(CONTACT_FRICTION);
    bool is_round = true, has_world = false, has_tensors = false;
    for (size_t row = 0; row < contacts; row++) {
        double values[CONTACT_COLUMNS] = {0};
        is_round &= fit_of(self)->describe_contact(self, row, values);
        has_world |= self->ends[row].count == 1;
        columns |= values[CONTACT_BIAS] != 0 ? COLUMN(CONTACT_BIAS) : 0;
        EACH_COLUMN (k, SURFACE_COLUMNS)
            columns |= values[k] != 0 ? SURFACE_COLUMNS : 0;
    }
    for (size_t body = 0; body < self->bodies; body++)
        has_tensors |=
            fit_of(self)->describe_body(self, body, (double[BODY_COLUMNS]){0}, &(double){0});
    columns |= is_round ? ROUND_COLUMNS : ARM_COLUMNS;
    const size_t bodies = self->bodies + has_world;
    if (!set_reserve_bodies(set, bodies, 0, has_tensors ? TENSOR_COLUMNS : 0) ||
        !set_reserve_contacts(set, contacts, columns & set_space(set)->contact_columns))
        return false;
    set->user_data[PART_BODIES].rows = set->bodies = bodies;
    set->user_data[PART_CONTACTS].rows = set->contacts = contacts;
    return true;
}

bool problem_to_set(const struct global_problem *problem, struct set *set, size_t *skewed,
                    struct failure *failure)
{
    struct recovery self = {.problem = problem};
    set->is_3d = problem->dimension == 3;
    bool good = recover_either(&self, failure) &&
                (reserve_rows(&self, set) || FAIL(failure, "out of memory"));
    *skewed = 0;
    for (size_t row = 0; good && row < problem->contacts; row++) {
        put_contact(&self, set, row);
        *skewed += set->is_3d && has_skewed_tangents(&self, row);
    }
    for (size_t body = 0; good && body < self.bodies; body++)
        good = put_body(&self, set, body, failure);
    recovery_release(&self);
    return good;
}
