#ifndef TESTS_FUZZ_READERS_H
#define TESTS_FUZZ_READERS_H

#include <stddef.h>
#include <stdint.h>

/* Gives the bytes to every reader, and aborts if one breaks a promise of <gpuimg/io.h>. */
int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);

#endif
