/* Up to two points that share their bodies and their normal, as on the face of a polygon. */
#define FORM FORM_GENERAL
#define POINTS 2
#include MODEL_PASSES
