/* Prints users' text so that it cannot steer a terminal or a shell. */
#ifndef CLI_UTIL_QUOTE_H
#define CLI_UTIL_QUOTE_H

#include <stdio.h>

/* Prints a question mark for each byte that is no part of a printable UTF-8 character. */
void print_plain(FILE *stream, const char *text);

/* Prints one word of a shell's command line. Such bytes are escapes within $'...'. */
void print_quoted(FILE *stream, const char *word);

#endif
