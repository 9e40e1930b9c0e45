/* What the suites of volume files share. */
#ifndef TESTS_IO_VOLUMES_H
#define TESTS_IO_VOLUMES_H

#include "fixtures.h"

#define SHAPE(...) ((const size_t[3]){__VA_ARGS__})

/* Saves text, made as by printf, under the name "text". */
__attribute__((format(printf, 1, 2))) const char *save_text(const char *format, ...);

/* Adds a gzip member to a file that holds `content` so many times. Returns `path`. */
const char *append_gzip(const char *path, blob content, size_t times);

gpuimg_host_volume read_volume(const char *path, const gpuimg_read_params *params);

/* Frees the volume. `samples` have x fastest, and complex ones two numbers each. */
void expect_volume(gpuimg_host_volume volume, const size_t shape[3], gpuimg_type type,
                   const double *samples);

/* `place` is the origin and then the three axes. */
void assert_placed(const gpuimg_host_volume *volume, double unit, const double place[12]);

void assert_no_volume(const char *path, const gpuimg_read_params *params, const char *words);

/* The text must give the same volume however an editor saves it, and gzipped, and from a pipe. */
void assert_reads_alike(const char *text);

#endif
