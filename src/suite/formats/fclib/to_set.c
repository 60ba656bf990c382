/* Finds the rigid bodies and the contacts that a global problem describes, or does without. */
#include "condense.h"
#include "recovery.h"
#include "to_local.h"

static bool fits(const struct recovery *self)
{
    return !has_failed(self->problem.fault);
}

/* A body's block is symmetric, with one mass along every axis. */
static void check_body(const struct recovery *self, size_t body)
{
    const size_t spin = self->problem.dimension;
    const double mass = *block_row(self, body, 0), inertia = self->fit->least_inertia(self, body);
    bool is_rigid = mass > 0 && (self->freedoms == spin || inertia > 0);
    for (size_t i = 0; i < self->freedoms; i++) {
        for (size_t j = 0; j <= i; j++) {
            const double *row = block_row(self, body, i), *other = block_row(self, body, j);
            is_rigid &=
                fabs(row[j] - other[i]) <= FIT * sqrt(fabs(row[i])) * sqrt(fabs(other[j])) &&
                (i >= spin || fabs(row[j] - (i == j ? mass : 0)) <= FIT * mass);
        }
    }
    if (!is_rigid)
        FAIL_PROBLEM(&self->problem,
                     "M is not a rigid body's at body %zu, from row %zu, where its diagonal starts "
                     "%g, %g and its least inertia is %g",
                     body, body * self->freedoms, mass, block_row(self, body, 1)[1], inertia);
}

static void gather_blocks(const struct recovery *self)
{
    const struct matrix *m = &self->problem.m;
    const size_t freedoms = self->freedoms;
    for (size_t k = 0; fits(self) && k < m->count; k++) {
        const size_t row = (size_t)m->row[k], column = (size_t)m->column[k];
        if (row / freedoms != column / freedoms)
            FAIL_PROBLEM(&self->problem, "M couples bodies %zu and %zu, at the entry (%zu, %zu)",
                         row / freedoms, column / freedoms, row, column);
        block_row(self, row / freedoms, row % freedoms)[column % freedoms] += m->value[k];
    }
    for (size_t body = 0; fits(self) && body < self->bodies; body++)
        check_body(self, body);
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
    const size_t dimension = self->problem.dimension;
    double force[3] = {0};
    if (self->ends[contact].count == 0)
        return "they are 0, so it touches no body";
    memcpy(force, load_of(self, contact, 0, 0), dimension * sizeof *force);
    if (!(fabs(norm(vector_from(force)) - 1) <= LENGTH_FIT))
        return "its normal is not of length 1";
    const char *misfit = self->fit->find_misfit(self, contact);
    for (size_t axis = 0; !misfit && self->ends[contact].count == 2 && axis < dimension; axis++) {
        for (size_t k = 0; k < dimension; k++)
            force[k] = load_of(self, contact, 0, axis)[k] + load_of(self, contact, 1, axis)[k];
        if (!(norm(vector_from(force)) <= FIT))
            misfit = "it does not push its two bodies equally and oppositely";
    }
    return misfit;
}

static void gather_loads(const struct recovery *self)
{
    const struct matrix *h = &self->problem.h;
    const size_t dimension = self->problem.dimension, freedoms = self->freedoms;
    for (size_t k = 0; fits(self) && k < h->count; k++) {
        const size_t contact = (size_t)h->column[k] / dimension,
                     body = (size_t)h->row[k] / freedoms;
        struct joined *ends = &self->ends[contact];
        if (!add_end(ends, (uint32_t)body))
            FAIL_PROBLEM(&self->problem,
                         "contact %zu has three bodies, %u, %u and %zu, at the entry (%d, %d) of "
                         "H",
                         contact, ends->body[0], ends->body[1], body, h->row[k], h->column[k]);
    }
    for (size_t k = 0; fits(self) && k < h->count; k++) {
        const size_t row = (size_t)h->row[k], column = (size_t)h->column[k],
                     side = row / freedoms != self->ends[column / dimension].body[0];
        load_of(self, column / dimension, side, column % dimension)[row % freedoms] += h->value[k];
    }
    for (size_t contact = 0; fits(self) && contact < self->problem.contacts; contact++) {
        const char *misfit = find_misfit(self, contact);
        if (misfit)
            FAIL_PROBLEM(&self->problem,
                         "no rigid contact gives columns %zu to %zu of H, those of contact %zu: %s",
                         dimension * contact, dimension * (contact + 1) - 1, contact, misfit);
    }
}

static void recovery_release(struct recovery *self)
{
    free(self->ends);
    free(self->blocks);
    free(self->loads);
    free(self->own_axes);
    *self = (struct recovery){self->problem, .fit = self->fit};
}

static bool recover(struct recovery *self, size_t freedoms, struct failure *fault)
{
    const struct fclib_problem *problem = &self->problem;
    const size_t width = self->fit->space->velocities, load = width * sizeof(double);
    recovery_release(self);
    self->problem.fault = fault;
    self->freedoms = freedoms;
    self->bodies = problem->m.rows / freedoms;
    self->ends = problem_make_room(problem, NULL, problem->contacts, sizeof *self->ends);
    self->blocks = problem_make_room(problem, NULL, self->bodies * width, load);
    self->loads = problem_make_room(problem, NULL, 2 * problem->h.columns, load);
    if (!self->ends || !self->blocks || !self->loads)
        return false;
    gather_blocks(self);
    gather_loads(self);
    if (self->fit->fit_axes)
        self->fit->fit_axes(self);
    return fits(self);
}

/* The file does not say how many freedoms a body has. If both counts fit, they pose one problem. */
static bool recover_either(struct recovery *self, const struct fclib_problem *problem,
                           struct failure *misfit)
{
    const size_t rows = problem->m.rows, of_point = problem->dimension,
                 of_body = self->fit->space->velocities;
    struct failure as_points = {""};
    const bool good = (rows % of_body == 0 && recover(self, of_body, misfit)) ||
                      (rows % of_point == 0 && recover(self, of_point, &as_points));
    self->problem = *problem;
    if (has_failed(&as_points))
        failure_note(misfit, NULL, NO_LINE, "as point masses, %s", as_points.text);
    failure_note(misfit, NULL, NO_LINE, "M has %zu rows, and each body needs %zu", rows, of_body);
    return good;
}

static void put_body(const struct recovery *self, struct set *set, size_t body)
{
    const double mass = *block_row(self, body, 0), inertia = self->fit->least_inertia(self, body);
    double values[BODY_COLUMNS] = {[BODY_INV_MASS] = 1 / mass};
    self->fit->describe_body(self, body, values);
    for (size_t k = 0; k < BODY_COLUMNS; k++)
        if (reals_present(set->body[k]))
            reals_put(set->body[k], body, values[k]);
    /* An inverse that rounded to 0 would silently fix the body. */
    if (!isnormal(set_round(set, 1 / mass)) ||
        (self->freedoms > self->problem.dimension && !isnormal(set_round(set, 1 / inertia))))
        FAIL_PROBLEM(&self->problem,
                     "body %zu has the mass %g and the inertia %g, which this precision cannot "
                     "hold; use units nearer 1",
                     body, mass, inertia);
}

static void put_contact(const struct recovery *self, struct set *set, size_t row)
{
    const struct joined *ends = &self->ends[row];
    double values[CONTACT_COLUMNS] = {[CONTACT_FRICTION] = self->problem.vector[VECTOR_MU][row]};
    self->fit->describe_contact(self, row, values);
    set->a[row] = ends->body[0];
    set->b[row] = ends->count == 2 ? ends->body[1] : (uint32_t)self->bodies;
    for (size_t k = 0; k < CONTACT_COLUMNS; k++)
        if (reals_present(set->contact[k]))
            reals_put(set->contact[k], row, values[k] + 0.0); /* with no negative zeros */
}

static bool reserve_rows(const struct recovery *self, struct set *set)
{
    const size_t contacts = self->problem.contacts;
    column_mask columns = NORMAL_COLUMNS | COLUMN(CONTACT_FRICTION);
    bool is_round = true, has_world = false, has_tensors = false;
    for (size_t row = 0; row < contacts; row++) {
        double values[CONTACT_COLUMNS] = {0};
        is_round &= self->fit->describe_contact(self, row, values);
        has_world |= self->ends[row].count == 1;
        columns |= values[CONTACT_BIAS] != 0 ? COLUMN(CONTACT_BIAS) : 0;
        EACH_COLUMN (k, SURFACE_COLUMNS)
            columns |= values[k] != 0 ? SURFACE_COLUMNS : 0;
    }
    for (size_t body = 0; body < self->bodies; body++)
        has_tensors |= self->fit->describe_body(self, body, (double[BODY_COLUMNS]){0});
    columns |= is_round ? ROUND_COLUMNS : ARM_COLUMNS;
    const size_t bodies = self->bodies + has_world;
    if (!set_reserve_bodies(set, bodies, 0, has_tensors ? TENSOR_COLUMNS : 0) ||
        !set_reserve_contacts(set, contacts, columns & set_space(set)->contact_columns))
        return false;
    set->user_data[PART_BODIES].rows = set->bodies = bodies;
    set->user_data[PART_CONTACTS].rows = set->contacts = contacts;
    return true;
}

/* False if the problem is not of rigid bodies. */
static bool rigid_to_set(const struct fclib_problem *problem, struct set *set,
                         struct failure *misfit)
{
    struct recovery self = {*problem,
                            .fit = problem->dimension == 3 ? &rigid_fit_3d : &rigid_fit_2d};
    self.problem.place = NULL;
    const bool is_rigid = recover_either(&self, problem, misfit),
               good =
                   is_rigid && (reserve_rows(&self, set) || FAIL_PROBLEM(problem, "out of memory"));
    for (size_t row = 0; good && row < problem->contacts; row++)
        put_contact(&self, set, row);
    for (size_t body = 0; good && body < self.bodies; body++)
        put_body(&self, set, body);
    recovery_release(&self);
    return is_rigid;
}

static void free_global(struct fclib_problem *global)
{
    problem_release(global);
    g_free(global);
}

void problem_to_set(struct fclib_problem *problem, struct reading *reading, const char *path)
{
    const struct read_options *options = reading->options;
    struct set *set = reading->set;
    struct failure misfit = {""};
    problem->place = path;
    set->space = problem->dimension == 3 ? SPACE_3D : SPACE_2D;
    reading->has_contacts = true;
    if (options->dimensions && (size_t)options->dimensions != problem->dimension)
        FAIL_PROBLEM(problem, "the problem is %zuD, but --dimensions is %d", problem->dimension,
                     options->dimensions);
    if (options->columns || !isnan(options->radius) || options->mass_as || options->inertia_as)
        WARN_AT(reading, path, NO_LINE,
                "the problem has no shapes or columns, so options for them are ignored");
    if (!is_good(reading) || (!problem->is_local && rigid_to_set(problem, set, &misfit)))
        return;
    /* W is often ill-conditioned, and rounding its entries alone would change the answer. */
    if (!reading->knows_precision)
        set->precision = PRECISION_DOUBLE;
    if (problem->is_local) {
        local_to_set(problem, set);
        return;
    }
    WARN_AT(reading, path, NO_LINE,
            "it is taken as the local problem W = H'M^-1 H, for it is not of rigid bodies: %s",
            misfit.text);
    condense_to_set(problem, set);
    set->local.global = g_memdup2(problem, sizeof *problem);
    set->local.free_global = free_global;
    *problem = (struct fclib_problem){.fault = problem->fault};
}
