/* One point, anywhere on two bodies. */
#define FORM FORM_GENERAL
#define POINTS 1
#include MODEL_PASSES
