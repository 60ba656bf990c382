/* The methods of a solve, as the suite names them. */
#ifndef CAROM_LIB_METHOD_NAMES_H
#define CAROM_LIB_METHOD_NAMES_H

/* The cap on sweeps that the command and Python give a tolerance. In C the default stays 8, since
 * an engine's tolerance only ends its sweeps early. */
enum { USUAL_CAP = 10000 };

struct method;

extern const struct method method_gauss_seidel, method_momentum;

/* Every method, then null. */
extern const struct method *const method_table[];

/* Null if there is none of that name. */
const struct method *method_named(const char *name);
const char *method_name(const struct method *method);

#endif
