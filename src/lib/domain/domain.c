#include "domain.h"

#include "copies.h"
#include "duplicates.h"

/* Rows on such a body and on the world would tie, and each would wait for the other's colour. */
static carom_status refuse_worlds_id(const struct sharing *sharing, const struct body_table *bodies,
                                     struct error *error)
{
    for (size_t row = 0; row < bodies->count; row++)
        if (sharing->ids[row] == UINT64_MAX && is_used(bodies, row))
            return error_set(error, CAROM_BAD_VALUE, (struct place){"bodies", "id", row},
                             "id is -1, which is the world's once any rank has a world");
    return CAROM_OK;
}

carom_status domain_plan(struct domain *domain, const struct body_table *bodies,
                         struct contact_table *contacts, struct error *error)
{
    struct ranks *ranks = &domain->ranks;
    domain->migration.is_spliced = false;
    carom_status status = sharing_find(&domain->sharing, ranks, bodies, error);
    if (status == CAROM_OK && on_any_rank(ranks, contacts->world != CAROM_NO_WORLD))
        status = refuse_worlds_id(&domain->sharing, bodies, error);
    /* The colours depend on which bodies are fixed. */
    if (status == CAROM_OK)
        status =
            compare_copies(&domain->sharing, ranks, bodies, MASS_COLUMNS, &domain->copies, error);
    if (status == CAROM_OK)
        status =
            migration_plan(&domain->migration, ranks, &domain->sharing, bodies, contacts, error);
    return status == CAROM_OK ? migration_send(&domain->migration, ranks, bodies, contacts, error)
                              : status;
}

carom_status domain_check_contacts(struct domain *domain, struct plan *plan,
                                   const struct contact_table *contacts, struct error *error)
{
    struct duplicate found;
    domain->ranks.lacks_memory |= !find_duplicate(plan, contacts, &found);
    if (!found.exists)
        return domain->ranks.lacks_memory ? ranks_stopped(error) : CAROM_OK;
    /* Whichever rank solves them, the later is at fault. */
    const struct given_row rows[] = {
        migration_origin(&domain->migration, &domain->ranks, found.rows[0]),
        migration_origin(&domain->migration, &domain->ranks, found.rows[1])};
    const size_t later =
        rows[0].rank != rows[1].rank ? rows[0].rank < rows[1].rank : rows[0].row < rows[1].row;
    return error_set(error, CAROM_BAD_VALUE, (struct place){"contacts", "a", found.rows[later]},
                     "it is the same contact as row %zu on rank %d%s; give each contact only once",
                     rows[!later].row, rows[!later].rank,
                     found.is_reversed ? ", with a and b swapped" : "");
}

void domain_release(struct domain *domain)
{
    boundary_release(&domain->boundary);
    pool_release(&domain->migration.pool);
    pool_release(&domain->copies);
    sharing_release(&domain->sharing);
    ranks_close(&domain->ranks);
}
