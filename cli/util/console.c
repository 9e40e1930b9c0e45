#include "util/console.h"

#include <math.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

enum {
    FIRST_DRAW_MS = 1000,
    REDRAW_MS = 100,
    BAR_WIDTH = 24,
};

static struct {
    bool verbose;
    bool quiet;
    bool shows_progress;

    pthread_mutex_t lock; /* guards the stream, and what follows */
    double start_ms;
    double next_draw_ms;
    int columns; /* that the progress bar or a notice covers now */
} console = {.lock = PTHREAD_MUTEX_INITIALIZER};

static void wipe(void)
{
    if (console.columns > 0)
        fprintf(stderr, "\r%*s\r", console.columns, "");
    console.columns = 0;
}

/* Shows a line that will be wiped, and so must not wrap. */
static void show(const char *line)
{
    struct winsize size;
    const bool has_width = ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 0;
    wipe();
    console.columns = fprintf(stderr, "%.*s", has_width ? size.ws_col - 1 : 79, line);
}

void console_begin(bool verbose, bool quiet)
{
    console.verbose = verbose;
    console.quiet = quiet;
    console.shows_progress = !quiet && isatty(STDERR_FILENO);
    console_restart();
}

void console_restart(void)
{
    pthread_mutex_lock(&console.lock);
    console.start_ms = now_ms();
    console.next_draw_ms = console.start_ms + FIRST_DRAW_MS;
    pthread_mutex_unlock(&console.lock);
}

void console_prompt(const char *name)
{
    pthread_mutex_lock(&console.lock);
    wipe();
    if (isatty(STDERR_FILENO))
        fprintf(stderr, "%s%s", name ? name : "", name ? "> " : "\n");
    pthread_mutex_unlock(&console.lock);
}

/* Lines quote file names and arguments, which must neither break them nor steer the terminal. */
static void print_line(char *line)
{
    for (char *c = line; *c; c++)
        if ((unsigned char)*c < ' ' || *c == '\x7f')
            *c = '?';
    pthread_mutex_lock(&console.lock);
    wipe();
    fprintf(stderr, "gpuimg: %s\n", line);
    pthread_mutex_unlock(&console.lock);
}

void console_error(const gpuimg_error *error)
{
    gpuimg_error copy = *error;
    print_line(copy.message);
}

void console_warning(const char *name, const char *message)
{
    if (console.quiet)
        return;
    char *line = new_text("warning: %s%s%s", name ? name : "", name ? ": " : "", message);
    print_line(line);
    free(line);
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

static void print_progress(FILE *line, double fraction, size_t images, double seconds)
{
    if (fraction > 0) {
        fputc('[', line);
        for (int i = 0; i < BAR_WIDTH; i++)
            fputc(i + 1 <= fraction * BAR_WIDTH ? '#' : '.', line);
        fprintf(line, "] %3d%%  ", (int)(100 * fraction));
    }
    if (images > 0) {
        const double rate = (double)images / seconds;
        fprintf(line, "%zu image%s, %.*f/s  ", images, images == 1 ? "" : "s", rate < 10 ? 2 : 0,
                rate);
    }
    const double left = fraction > 0 ? seconds * (1 - fraction) / fraction + 1 : 0;
    if (left > 1 && left < 1e8)
        fprintf(line, "%ld:%02ld left", (long)left / 60, (long)left % 60);
}

void console_progress(double fraction, size_t images)
{
    if (!console.shows_progress)
        return;
    pthread_mutex_lock(&console.lock);
    const double now = now_ms();
    if (now >= console.next_draw_ms) {
        struct builder builder;
        print_progress(builder_begin(&builder), fraction, images, (now - console.start_ms) / 1e3);
        char *line = builder_end(&builder);
        show(line);
        free(line);
        console.next_draw_ms = now + REDRAW_MS;
    }
    pthread_mutex_unlock(&console.lock);
}

void console_notice(const char *text)
{
    if (!console.shows_progress)
        return;
    pthread_mutex_lock(&console.lock);
    show(text ? text : "");
    pthread_mutex_unlock(&console.lock);
}

static void hold_until(double ms)
{
    pthread_mutex_lock(&console.lock);
    wipe();
    console.next_draw_ms = fmax(console.next_draw_ms, ms);
    pthread_mutex_unlock(&console.lock);
}

void console_hold(void)
{
    /* Lines that go elsewhere than the terminal leave the bar alone. */
    if (console.shows_progress && isatty(STDOUT_FILENO))
        hold_until(now_ms() + REDRAW_MS);
}

void console_summary(size_t failed, size_t inputs)
{
    hold_until(INFINITY);
    if (failed == 0 || inputs < 2 || !(console.shows_progress || console.verbose))
        return;
    char *line = new_text("%zu of %zu inputs failed", failed, inputs);
    print_line(line);
    free(line);
}
