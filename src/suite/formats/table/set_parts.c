#include "set_parts.h"

#include "bodies_table.h"
#include "box_table.h"
#include "contacts_table.h"
#include "settings_table.h"

const struct set_part set_parts[SET_PARTS] = {{"bodies", bodies_table, read_bodies_table},
                                              {"contacts", contacts_table, read_contacts_table},
                                              {"box", box_table, read_box_table},
                                              {"settings", settings_table, read_settings_table}};
