/* What every unit test starts with. */
#pragma once

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "base/error.h"

/* A fresh arena for each test that is listed with UNIT_TEST. */
static struct arena *arena;

static inline int arena_setup(void **state)
{
    (void)state;
    arena = arena_create();
    return 0;
}

static inline int arena_teardown(void **state)
{
    (void)state;
    arena_destroy(arena);
    return 0;
}

#define TEST(name) static void name(__attribute__((unused)) void **state)
#define UNIT_TEST(name) cmocka_unit_test_setup_teardown(name, arena_setup, arena_teardown)
#define UNIT_MAIN(...)                                    \
    int main(void)                                        \
    {                                                     \
        const struct CMUnitTest tests[] = {__VA_ARGS__};  \
        return cmocka_run_group_tests(tests, NULL, NULL); \
    }
