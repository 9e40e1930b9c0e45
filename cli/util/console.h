/* Standard error: errors, warnings, explanations and the progress bar. Any thread may use it. */
#ifndef CLI_UTIL_CONSOLE_H
#define CLI_UTIL_CONSOLE_H

#include "util/support.h"

#include <gpuimg/status.h>

/* Starts the clock that holds the progress bar back. */
void console_begin(bool verbose, bool quiet);

/* Starts it again, after a wait that was the user's. */
void console_restart(void);

/* Asks a terminal for a value. NULL ends the line of a question that got no answer. */
void console_prompt(const char *name);

void console_error(const gpuimg_error *error);

/* One line, unless --quiet. `name` is that of the file that it is about, or NULL. */
void console_warning(const char *name, const char *message);

/* Indents lines that are safe to print under the error before them. */
void console_quote(const char *lines);

/* One line, under --verbose. */
PRINTF_LIKE(1) void console_explain(const char *format, ...);

/* `fraction` is of all the work, or 0 if that is unknown; `images` have been finished. */
void console_progress(double fraction, size_t images);

/* Tells a terminal why it waits, in the bar's place. NULL ends that. */
void console_notice(const char *text);

/* Takes the bar away for a moment, so that a line for standard output does not land beside it. */
void console_hold(void);

/* Ends the progress bar, and tells a terminal how many of several inputs failed, if any did. */
void console_summary(size_t failed, size_t inputs);

#endif
