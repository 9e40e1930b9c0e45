#include "console.h"

#include <stdarg.h>
#include <string.h>
#include <unistd.h>

enum {
    FIRST_DRAW_MS = 1000,
    REDRAW_MS = 100,
    BAR_WIDTH = 24,
};

static struct {
    bool verbose;
    bool shows_progress;
    double next_draw_ms;
    int columns; /* that the progress bar covers now */
} console;

void console_begin(bool verbose, bool quiet)
{
    console.verbose = verbose;
    console.shows_progress = !quiet && isatty(STDERR_FILENO);
    console_restart();
}

void console_restart(void)
{
    console.next_draw_ms = now_ms() + FIRST_DRAW_MS;
}

void console_prompt(const char *name)
{
    console_clear();
    if (isatty(STDERR_FILENO))
        fprintf(stderr, "%s%s", name ? name : "", name ? "> " : "\n");
}

/* Lines quote file names and arguments, which must neither break them nor steer the terminal. */
static void print_line(char *line)
{
    for (char *c = line; *c; c++)
        if ((unsigned char)*c < ' ' || *c == '\x7f')
            *c = '?';
    console_clear();
    fprintf(stderr, "gpuimg: %s\n", line);
}

void console_error(const gpuimg_error *error)
{
    gpuimg_error copy = *error;
    print_line(copy.message);
}

void console_quote(const char *lines)
{
    while (*lines) {
        const int length = (int)strcspn(lines, "\n");
        fprintf(stderr, "    %.*s\n", length, lines);
        lines += length + (lines[length] != '\0');
    }
}

void console_explain(const char *format, ...)
{
    if (!console.verbose)
        return;
    char line[2048];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(line, sizeof line, format, arguments);
    va_end(arguments);
    print_line(line);
}

static int draw_bar(double fraction)
{
    char bar[BAR_WIDTH + 1] = "";
    for (int i = 0; i < BAR_WIDTH; i++)
        bar[i] = i + 1 <= fraction * BAR_WIDTH ? '#' : '.';
    return fprintf(stderr, "[%s] %3d%%  ", bar, (int)(100 * fraction));
}

void console_progress(double fraction, size_t images)
{
    if (!console.shows_progress || now_ms() < console.next_draw_ms)
        return;
    console.next_draw_ms = now_ms() + REDRAW_MS;
    console_clear();
    if (fraction > 0)
        console.columns += draw_bar(fraction);
    if (images > 0)
        console.columns += fprintf(stderr, "%zu image%s", images, images == 1 ? "" : "s");
}

void console_clear(void)
{
    if (console.columns > 0)
        fprintf(stderr, "\r%*s\r", console.columns, "");
    console.columns = 0;
}
