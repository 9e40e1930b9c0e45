/* Numbers in text, with a decimal point whatever the program's locale. */
#ifndef GI_BASE_NUMBER_H
#define GI_BASE_NUMBER_H

/* Reads a finite decimal number at the very start of `text`. Returns its end, or NULL if none. */
const char *gi_parse_number(const char *text, double *number);

#endif
