/* Where fixed shapes join flush, as the pieces of a floor do, a body that has sunk a little into
 * one would catch on the end of the next. Such an end makes no contact. */
#ifndef CAROM_SUITE_SCENE_COLLIDE_SEAMS_H
#define CAROM_SUITE_SCENE_COLLIDE_SEAMS_H

#include "contact_list.h"
#include "neighbours.h"

enum { MOST_SUPPORTS = 4 };

/* The rows at which a body lies on the flat side of a fixed shape. */
struct supports {
    uint32_t count, row[MOST_SUPPORTS];
};

/* Fills in one for each body. */
void list_supports(const struct neighbours *neighbours, const struct contact_list *list,
                   struct supports *supports);

/* Whether the contact is with the end of a fixed shape that lies wholly behind one of the body's
 * supports. With `holding`, that support must also hold through the movement. */
bool is_seam(const struct neighbours *neighbours, const struct contact_list *list,
             const struct supports *supports, const struct step_contact *contact,
             struct movement movement, bool holding);

#endif
