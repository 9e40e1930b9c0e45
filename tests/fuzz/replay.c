/*
 * Runs the fuzz target without libFuzzer.
 *
 *     fuzz_replay                 on seeded mutations of a small file of each kind
 *     fuzz_replay FILE...         on those files, such as one that a fuzzer found
 *     fuzz_replay --seeds FOLDER  saves the small files instead, to start a corpus
 */
#include "readers.h"

#include "base/size.h"

#include <gpuimg/io.h>

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    LARGEST_INPUT = 1 << 20,
    MUTANTS = 1500,
};

static const char *const texts[] = {
    "P1 3 2 101 010\n",
    "P3\r\n# comment\r\n1 2 300\r\n1 2 3 4 5 300\r\n",
    "# mask\n011\n0,1,0\n",
    "[[-1/3, 0.5e1],\n [2, 3]]\n\"0,5\";1\n",
};

static void die(const char *what)
{
    perror(what);
    exit(EXIT_FAILURE);
}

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

static void run_mutants(const uint8_t *seed, size_t size)
{
    static uint8_t mutant[LARGEST_INPUT];
    uint64_t state = size;
    for (size_t i = 0; i < MUTANTS; i++) {
        memcpy(mutant, seed, size);
        for (size_t changes = i % 4; changes > 0; changes--)
            mutate(mutant, size, &state);
        LLVMFuzzerTestOneInput(mutant, i % 4 ? size : size - i / 4 % size);
    }
}

static void use_seed(const uint8_t *seed, size_t size, const char *folder)
{
    static unsigned saved;
    if (!folder) {
        run_mutants(seed, size);
        return;
    }
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/seed-%u", folder, saved++);
    FILE *file = fopen(path, "wb");
    if (!file || fwrite(seed, 1, size, file) != size || fclose(file) != 0)
        die(path);
}

static size_t encode(const gpuimg_format *format, uint8_t *bytes)
{
    uint16_t pixels[17][5];
    for (unsigned i = 0; i < 17 * 5; i++)
        pixels[i / 5][i % 5] = (uint16_t)(i * i % 1000);
    const gpuimg_image image = {{5, 17, 1, GPUIMG_U16, 1000}, pixels, sizeof pixels[0]};
    FILE *file = tmpfile();
    gpuimg_writer *writer = NULL;
    if (!file ||
        gpuimg_writer_open_fd(fileno(file), GPUIMG_WRITE_PARAMS(.format = format), &writer, NULL) ||
        gpuimg_writer_put(writer, &image, NULL) || gpuimg_writer_commit(writer, NULL))
        die(format->name);
    gpuimg_writer_close(writer);
    const ssize_t size = pread(fileno(file), bytes, LARGEST_INPUT, 0);
    if (size <= 0)
        die(format->name);
    fclose(file);
    return (size_t)size;
}

int main(int argc, char **argv)
{
    static uint8_t bytes[LARGEST_INPUT];
    const char *folder = argc == 3 && strcmp(argv[1], "--seeds") == 0 ? argv[2] : NULL;
    if (argc > 1 && !folder) {
        for (int i = 1; i < argc; i++) {
            FILE *file = fopen(argv[i], "rb");
            if (!file)
                die(argv[i]);
            LLVMFuzzerTestOneInput(bytes, fread(bytes, 1, sizeof bytes, file));
            fclose(file);
        }
        return EXIT_SUCCESS;
    }
    for (size_t i = 0; i < GI_COUNT(texts); i++)
        use_seed((const uint8_t *)texts[i], strlen(texts[i]), folder);
    const gpuimg_format *format = NULL;
    for (size_t i = 0; (format = gpuimg_format_at(i)); i++)
        if (format->available)
            use_seed(bytes, encode(format, bytes), folder);
    return EXIT_SUCCESS;
}
