#include "names.h"

#define INPUT_NAME(constant, member, range) #member,
#define OUTPUT_NAME(constant, member) #member,

const char *const body_column_names[] = {EACH_BODY_COLUMN(INPUT_NAME)};
const char *const contact_column_names[] = {EACH_CONTACT_COLUMN(INPUT_NAME)};
const char *const body_output_names[] = {EACH_BODY_OUTPUT(OUTPUT_NAME)};
const char *const contact_output_names[] = {EACH_CONTACT_OUTPUT(OUTPUT_NAME)};
