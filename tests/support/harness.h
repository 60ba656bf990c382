/* cmocka, or the few of its macros that the tests use. A cross compiler comes without it, and the
 * NEON kernel must pass the same tests as the rest. */
#ifndef CAROM_TESTS_SUPPORT_HARNESS_H
#define CAROM_TESTS_SUPPORT_HARNESS_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

#ifdef HAVE_CMOCKA
#include <cmocka.h>
#else
struct CMUnitTest {
    const char *name;
    void (*run)(void **state);
};

/* clang-format off */
#define cmocka_unit_test(function) {#function, function}
/* clang-format on */
#define print_error(...) fprintf(stderr, __VA_ARGS__)
#define fail() (print_error("%s:%d: failed\n", __FILE__, __LINE__), exit(1))
#define skip()                                                                                     \
    do {                                                                                           \
        puts("skipped");                                                                           \
        return;                                                                                    \
    } while (0)
#define cmocka_run_group_tests(tests, setup, teardown)                                             \
    run_tests(tests, sizeof(tests) / sizeof *(tests))

static inline int run_tests(const struct CMUnitTest *tests, size_t count)
{
    for (size_t k = 0; k < count; k++) {
        puts(tests[k].name);
        tests[k].run(NULL);
    }
    return 0;
}
#endif

#define TEST(name) static void name(void **state __attribute__((unused)))

/* The abort is never reached, and tells the analyser so. */
#define EXPECT(condition, ...)                                                                     \
    do {                                                                                           \
        if (!(condition)) {                                                                        \
            print_error(__VA_ARGS__);                                                              \
            print_error("\n");                                                                     \
            fail();                                                                                \
            abort();                                                                               \
        }                                                                                          \
    } while (0)

#define CHECK(condition) EXPECT(condition, "%s", #condition)

#endif
