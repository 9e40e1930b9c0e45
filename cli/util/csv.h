/* Writes one line of CSV, quoted as in RFC 4180. The same calls give the header or a row. */
#ifndef CLI_UTIL_CSV_H
#define CLI_UTIL_CSV_H

#include <gpuimg/value.h>

#include <stdio.h>

struct csv {
    FILE *stream;
    bool is_header; /* write each cell's name, not its value */
    bool has_cells;
};

/* NULL leaves the cell empty. */
void csv_text(struct csv *csv, const char *name, const char *text);

/* Reads back as the same double. NaN and the infinities leave the cell empty. */
void csv_number(struct csv *csv, const char *name, double number);

/* Adds every field of a record without lists. Member x of a field pupil becomes pupil_x. */
void csv_fields(struct csv *csv, const gpuimg_record *record);

/* Adds a cell for each column. A header needs no row. */
void csv_row(struct csv *csv, const gpuimg_table *table, size_t row);

void csv_end(struct csv *csv);

#endif
