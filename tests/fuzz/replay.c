/*
 * Runs a target without libFuzzer, on each file of a folder and on seeded mutations of it:
 *
 *     fuzz_replay TARGET FOLDER
 *
 * A file whose name begins with "bad" must be refused, and any other accepted.
 */
#include "targets.h"

#include "base/size.h"

#include <glob.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    LARGEST_INPUT = 1 << 16,
    MUTANTS = 1000,
};

static size_t next_random(uint64_t *state, size_t below)
{
    *state = *state * 6364136223846793005U + 1442695040888963407U;
    return (size_t)(*state >> 33) % below;
}

/* Headers matter most, and formats keep them at one end or the other. */
static void mutate(uint8_t *bytes, size_t size, uint64_t *state)
{
    static const uint8_t telling[] = {0, 1, 0x7f, 0x80, 0xff, '0', '9', ' ', '\n', ','};
    const size_t depth = next_random(state, gi_min(size, (size_t)16 << next_random(state, 8)));
    uint8_t *byte = &bytes[next_random(state, 2) ? depth : size - 1 - depth];
    *byte = next_random(state, 2) ? telling[next_random(state, sizeof telling)]
                                  : *byte ^ 1U << next_random(state, 8);
}

static void run_mutants(const char *target, input seed)
{
    static uint8_t mutant[LARGEST_INPUT];
    uint64_t state = seed.size;
    for (size_t i = 0; i < MUTANTS; i++) {
        memcpy(mutant, seed.bytes, seed.size);
        for (size_t changes = i % 4; changes > 0; changes--)
            mutate(mutant, seed.size, &state);
        run_target(target, (input){mutant, i % 4 ? seed.size : seed.size - i / 4 % seed.size});
    }
}

static void replay(const char *target, const char *path)
{
    static uint8_t bytes[LARGEST_INPUT];
    fprintf(stderr, "%s\n", path);
    FILE *file = fopen(path, "rb");
    require(file != NULL, "the input can be opened");
    const input seed = {bytes, fread(bytes, 1, sizeof bytes, file)};
    fclose(file);
    const bool is_bad = strncmp(strrchr(path, '/'), "/bad", strlen("/bad")) == 0;
    require(run_target(target, seed) != is_bad, is_bad ? "it is refused" : "it is accepted");
    if (seed.size > 0)
        run_mutants(target, seed);
}

int main(int argc, char **argv)
{
    require(argc == 3, "the arguments are a target and a folder");
    char pattern[PATH_MAX];
    snprintf(pattern, sizeof pattern, "%s/*", argv[2]);
    glob_t found;
    require(glob(pattern, 0, NULL, &found) == 0, "the folder holds inputs");
    for (size_t i = 0; i < found.gl_pathc; i++)
        replay(argv[1], found.gl_pathv[i]);
    globfree(&found);
    return EXIT_SUCCESS;
}
