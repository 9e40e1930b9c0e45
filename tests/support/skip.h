/* Skips a test with a reason, in the form that .ci/run compares with .ci/skips. Needs cmocka.h. */
#ifndef TESTS_SUPPORT_SKIP_H
#define TESTS_SUPPORT_SKIP_H

#define skip_because(reason) (print_message("SKIPPED: %s\n", reason), skip())

#endif
