/* What `state=` makes of a set: a network at rest, a soft step, or impacts of its shapes. */
#ifndef CAROM_SUITE_SCENE_GENERATE_RECIPE_STATE_H
#define CAROM_SUITE_SCENE_GENERATE_RECIPE_STATE_H

enum recipe_state { STATE_USUAL, STATE_REST, STATE_STEP, STATE_PAIRS, RECIPE_STATES };

#endif
