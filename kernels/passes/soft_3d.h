/* The passes of a step in space. Axes of its own repay a face, but not a single point. */
#if POINTS == 1
#include "soft_point.h"
#else
#include "soft_face.h"
#endif
