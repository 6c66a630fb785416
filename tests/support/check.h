/* cmocka, with the headers that it wants first. */
#ifndef SUPPORT_CHECK_H
#define SUPPORT_CHECK_H

#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>

#include <cmocka.h>

#define TEST(name) static void name(__attribute__((unused)) void **state)
#define COUNT_OF(array) (sizeof(array) / sizeof *(array))

#define assert_near(actual, expected, tolerance)                                                   \
    do {                                                                                           \
        double got_ = (actual);                                                                    \
        double wanted_ = (expected);                                                               \
        if (!(fabs(got_ - wanted_) <= (tolerance)))                                                \
            fail_msg("%s is %.17g, not %.17g", #actual, got_, wanted_);                            \
    } while (0)

/* A pointer that the test goes on to use. cmocka's own failures are not marked as not returning. */
static inline void *present(const void *pointer)
{
    assert_non_null(pointer);
    if (!pointer)
        abort();
    return (void *)pointer;
}

#endif
