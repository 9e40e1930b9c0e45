/* The values of a live option, from standard input. */
#ifndef CLI_LINES_H
#define CLI_LINES_H

/*
 * The next line that is not blank, without the space around it; NULL after the last. The caller
 * frees it. A terminal is prompted with the option's name.
 */
char *lines_next(const char *option);

#endif
