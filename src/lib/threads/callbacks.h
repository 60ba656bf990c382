/* The caller's own pool as an executor. */
#ifndef CAROM_LIB_THREADS_CALLBACKS_H
#define CAROM_LIB_THREADS_CALLBACKS_H

#include "executor.h"

#include <carom.h>

struct callback_executor {
    struct executor executor;
    carom_executor pool;
};

struct callback_executor callback_executor(const carom_executor *pool);

#endif
