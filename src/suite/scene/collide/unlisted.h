#include "find.h"
