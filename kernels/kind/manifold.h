/* Points that share their bodies and their normal: two on an edge, or four on a face. */
#define FORM FORM_GENERAL
#define POINTS BY_DIMENSIONS(2, 4)
#include MODEL_PASSES
