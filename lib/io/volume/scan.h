/* Scans the lines and numbers of a text format as they arrive. */
#ifndef GI_IO_VOLUME_SCAN_H
#define GI_IO_VOLUME_SCAN_H

#include "io/volume/lattice.h"

#define GI_LINE_SIZE 4096
#define GI_PROBE_SIZE 16384 /* the bytes from which a text format is recognised */

typedef struct gi_scanner {
    gi_source *source;
    size_t lines; /* how many have ended */

    bool commas_separate;
    float *values; /* to be freed */
    size_t count, capacity;
    size_t whole;     /* how many were written with digits alone */
    size_t last_line; /* that of the last value, from 1 */
} gi_scanner;

/* Passes over a byte-order mark. */
void gi_scan_start(gi_scanner *scanner);

/* Frees the values. After a success, it reads a gzip stream to its end, for the checksum. */
void gi_scan_finish(gi_scanner *scanner, gpuimg_status status);

/*
 * Takes a line, which may end in LF, CRLF, CR or the file's end, and keeps as much as fits without
 * the white space around it. Returns false if there is none.
 */
bool gi_scan_line(gi_scanner *scanner, char line[GI_LINE_SIZE]);

/* The same for the next line that is neither blank nor a comment that begins with #. */
bool gi_scan_statement(gi_scanner *scanner, char line[GI_LINE_SIZE]);

/* The word after the one that begins a line, or else the line's end. */
const char *gi_next_word(const char *line);

/* Counts the numbers that begin a line, and stores up to `maximum` of them. */
size_t gi_line_numbers(const char *line, double *numbers, size_t maximum);

/* Explains that the line that was read last, or the end of the file, is not `what` it should be. */
gpuimg_status gi_scan_expected(gi_scanner *scanner, const char *what, gpuimg_error *error);

/* Replaces the values by the next `count`, which must all be there. */
gpuimg_status gi_scan_block(gi_scanner *scanner, size_t count, gpuimg_error *error);

/* Reads values until there are `maximum` in all, or the file ends. */
gpuimg_status gi_scan_values(gi_scanner *scanner, size_t maximum, gpuimg_error *error);

/* Explains that there are not the `expected` values, after the first `skipped`. */
gpuimg_status gi_scan_miscount(gi_scanner *scanner, size_t skipped, size_t expected,
                               gpuimg_error *error);

/* Explains that a word on that line, counted from 1, is no number. */
gpuimg_status gi_not_a_number(size_t line, const char *word, gpuimg_error *error);

#endif
