#include "faces.h"

struct face box_face(const struct set *set, size_t edge)
{
    const struct box *box = &set->box;
    const bool is_3d = set->space == SPACE_3D;
    const struct vector edges[MOST_AXES] = {{box->lx, box->yx, box->zx},
                                            {box->xy, box->ly, box->zy},
                                            is_3d ? (struct vector){box->xz, box->yz, box->lz}
                                                  : unit_along(2)};
    const struct vector one = edges[(edge + 1) % 3], other = edges[(edge + 2) % 3],
                        across = cross(one, other);
    const double volume = dot(across, edges[edge]);
    struct vector centre =
        plus_times((struct vector){box->x, box->y, box->z}, 0.5, plus(one, other));
    centre.z = is_3d ? centre.z : 0;
    return (struct face){centre,
                         divided(across, volume != 0 ? copysign(norm(across), volume) : NAN),
                         edges[edge], norm(across)};
}
