/* Scans the lines and numbers of a text format as they arrive. */
#ifndef GI_IO_VOLUME_SCAN_H
#define GI_IO_VOLUME_SCAN_H

#include "io/codec.h"

#define GI_LINE_SIZE 4096

typedef struct gi_scanner {
    gi_source *source;
    size_t lines; /* how many have ended */

    bool commas_separate;
    float *values; /* to be freed */
    size_t count, capacity;
    size_t whole;     /* how many were written with digits alone */
    size_t last_line; /* that of the last value, from 1 */
} gi_scanner;

/*
 * Takes a line, which may end in LF, CRLF, CR or the file's end, and keeps as much as fits without
 * the white space around it. Returns false if there is none.
 */
bool gi_scan_line(gi_scanner *scanner, char line[GI_LINE_SIZE]);

/* Reads values until there are `maximum` in all, or the file ends. */
gpuimg_status gi_scan_values(gi_scanner *scanner, size_t maximum, gpuimg_error *error);

/* Explains that there are not the `expected` values, after the first `skipped`. */
gpuimg_status gi_scan_miscount(gi_scanner *scanner, size_t skipped, size_t expected,
                               gpuimg_error *error);

/* Explains that a word on that line, counted from 1, is no number. */
gpuimg_status gi_not_a_number(size_t line, const char *word, gpuimg_error *error);

#endif
