/* One point, where two discs or spheres meet along their radii. */
#define FORM FORM_ROUND
#define POINTS 1
#include MODEL_PASSES
