/*
 * A fuzz target for each parser. Its folder in corpus/ has small inputs, among them each that once
 * found a fault. To run one under libFuzzer:
 *
 *     CC=clang meson setup build-fuzz -Db_sanitize=address,undefined -Db_lundef=false \
 *         -Dc_args='-fsanitize=fuzzer-no-link -fno-sanitize-recover=all'
 *     meson compile -C build-fuzz fuzz_cube
 *     mkdir found && build-fuzz/tests/fuzz/fuzz_cube found tests/fuzz/corpus/cube
 */
#ifndef TESTS_FUZZ_TARGETS_H
#define TESTS_FUZZ_TARGETS_H

#include <gpuimg/status.h>

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum {
    MAX_PIXELS = 1 << 16,
};

typedef struct input {
    const uint8_t *bytes;
    size_t size;
} input;

/* Aborts if the parser breaks a promise of the public headers. Returns whether it took the input.
 */
bool run_target(const char *name, input given);

_Noreturn void break_promise(const char *promise);

static inline void require(bool holds, const char *promise)
{
    if (!holds)
        break_promise(promise);
}

void require_message(gpuimg_status status, const gpuimg_error *error);

/* A descriptor of a file in memory that holds the input. */
int store_input(input given);

/* What the targets call. */
bool try_images(input given);
bool try_png(input given);
bool try_tiff(input given);
bool try_description(input given);
bool try_imagej_tags(input given);
bool try_volume(input given);
bool try_npy(input given);
bool try_exif(input given);
bool try_element(input given);
bool try_stencil(input given);
bool try_expression(input given);

#endif
