/* The options of a soft step, as carom.h describes them. */
#ifndef CAROM_LIB_METHOD_STEP_OPTIONS_H
#define CAROM_LIB_METHOD_STEP_OPTIONS_H

struct step_options {
    int substeps;
    double hertz, damping_ratio, push_speed, bounce_speed;
};

static inline struct step_options default_step_options(void)
{
    return (struct step_options){
        .substeps = 4, .hertz = 30, .damping_ratio = 10, .push_speed = 3, .bounce_speed = 1};
}

#endif
