/* The space that a kernel computes in. The build defines DIMENSIONS for the 3D models. */
#ifndef CAROM_KERNELS_DIMENSIONS_H
#define CAROM_KERNELS_DIMENSIONS_H

#ifndef DIMENSIONS
#define DIMENSIONS 2
#endif

#if DIMENSIONS == 3
#define BY_DIMENSIONS(for_2d, for_3d) for_3d
#else
#define BY_DIMENSIONS(for_2d, for_3d) for_2d
#endif

/* Of reals, four to a quad. A local problem gathers impulses where the others gather bodies. */
#ifdef IS_LOCAL
#define BODY_QUADS 1
#else
#define BODY_QUADS BY_DIMENSIONS(1, 2)
#endif

/* A gather's offsets count in units of BODY_QUADS reals, so that one plan serves either space. */
#define AT_OFFSET(base, offset) ((base) + (size_t)(offset)*BODY_QUADS)

#endif
