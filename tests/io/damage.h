/* Reading files that are damaged outside their pixels. */
#ifndef TESTS_IO_DAMAGE_H
#define TESTS_IO_DAMAGE_H

#include "fixtures.h"

/* Parameters that collect warnings, with none collected so far. */
const gpuimg_read_params *collecting(void);

/* Some warning since then must hold `words`; if that is NULL, there must be none. */
void assert_collected(const char *words);

/* The file must give the expected pixels, and such a warning. */
void assert_reads_as(blob content, const gpuimg_image *expected, const char *words);

/* A copy in which `removed` bytes at `offset` are replaced. It lasts until the next call. */
blob spliced(blob content, size_t offset, size_t removed, blob inserted);

/* A file's bytes, to be freed with free_blob. */
blob load_blob(const char *path);
void free_blob(blob content);

/* Where some bytes first stand. They must be there. */
size_t offset_of(blob content, blob wanted);

#endif
