#include "view/terminal.h"

#include "util/failure.h"
#include "util/interrupt.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <termios.h>
#include <unistd.h>

/* The alternate screen, no cursor, no wrapping, and mouse reports of all motion in SGR form. */
#define ENTER "\033[?1049h\033[?25l\033[?7l\033[?1002h\033[?1003h\033[?1006h"
#define LEAVE "\033[?2026l\033[?1006l\033[?1003l\033[?1002l\033[?7h\033[?25h\033[?1049l"

/* Ends a picture that was cut short, and resets the colours. */
#define INTERRUPT_OUTPUT "\030\033\\\033[0m"

enum {
    ANSWER_MS = 300,
    ESCAPE_MS = 50, /* after which an escape byte is the key, and no start of a sequence */
    RESTORE_MS = 500,
    SIXEL_ATTRIBUTE = 4,
};

static struct {
    int fd;
    int signals[2]; /* a pipe of their numbers, which wakes the thread that waits for events */
    struct termios found;
    atomic_bool is_raw, has_screen, is_writing;
    atomic_bool is_ending; /* a signal handler has restored it, perhaps on another thread */
    struct terminal_info answers;
    unsigned char input[256];
    size_t input_size;
} terminal = {.signals = {-1, -1}};

/* Gives up if the terminal takes nothing for so long, or never if that is negative. */
static void write_within(const char *text, int milliseconds)
{
    size_t size = strlen(text);
    while (size > 0 && (milliseconds >= 0 || !terminal.is_ending)) {
        const ssize_t written = write(terminal.fd, text, size);
        if (written > 0) {
            text += written;
            size -= (size_t)written;
        } else if ((errno != EAGAIN && errno != EINTR) ||
                   poll(&(struct pollfd){terminal.fd, POLLOUT}, 1, milliseconds) == 0) {
            return;
        }
    }
}

void terminal_write(const char *text)
{
    terminal.is_writing = true;
    write_within(text, -1);
    terminal.is_writing = terminal.is_ending;
}

static void make_raw(void)
{
    struct termios raw = terminal.found;
    raw.c_lflag &= ~(tcflag_t)(ICANON | ECHO);
    raw.c_cc[VMIN] = 1;
    raw.c_cc[VTIME] = 0;
    terminal.is_raw = true;
    tcsetattr(terminal.fd, TCSANOW, &raw);
}

static void take_screen(void)
{
    make_raw();
    if (!atomic_exchange(&terminal.has_screen, true))
        terminal_write(ENTER);
}

/* This is safe in a signal handler. Mouse reports that wait must not reach the shell. */
static void restore(void)
{
    if (atomic_exchange(&terminal.is_writing, false))
        write_within(INTERRUPT_OUTPUT, RESTORE_MS);
    if (atomic_exchange(&terminal.has_screen, false)) {
        write_within(LEAVE, RESTORE_MS);
        tcflush(terminal.fd, TCIFLUSH);
    }
    if (atomic_exchange(&terminal.is_raw, false))
        tcsetattr(terminal.fd, TCSANOW, &terminal.found);
}

static void leave_for_good(void)
{
    terminal.is_ending = true;
    restore();
}

static void end_by(int number)
{
    leave_for_good();
    signal(number, SIG_DFL);
    raise(number);
}

static void pass_on(int number)
{
    const int saved = errno;
    if (write(terminal.signals[1], &(char){(char)number}, 1) < 0)
        errno = saved;
}

/* A signal that the caller ignores stays ignored. */
static void handle(int number, void (*handler)(int))
{
    struct sigaction old;
    if (sigaction(number, NULL, &old) == 0 && old.sa_handler != SIG_IGN)
        sigaction(number, &(struct sigaction){.sa_handler = handler, .sa_flags = SA_RESTART}, NULL);
}

/* The signals that end a batch in order are those of util/interrupt.h. A driver may call exit. */
static void guard_against_endings(void)
{
    static const int fatal[] = {SIGQUIT, SIGABRT, SIGSEGV, SIGBUS, SIGILL,
                                SIGALRM, SIGUSR1, SIGUSR2, SIGXCPU};
    for (size_t i = 0; i < COUNT(fatal); i++)
        handle(fatal[i], end_by);
    interrupt_set_restorer(leave_for_good);
    atexit(leave_for_good);
}

static bool take_event(bool is_overdue, struct event *event)
{
    size_t size = event_decode(terminal.input, terminal.input_size, event);
    if (size == 0 && (is_overdue || terminal.input_size == sizeof terminal.input)) {
        size = terminal.input_size;
        *event = (struct event){size == 1 ? EVENT_KEY : EVENT_NONE, KEY_ESCAPE};
    }
    terminal.input_size -= size;
    memmove(terminal.input, terminal.input + size, terminal.input_size);
    return size > 0;
}

/* A shell may have changed the modes while the program was stopped. */
static void answer_signal(void)
{
    char number = 0;
    if (read(terminal.signals[0], &number, 1) != 1 || number == SIGWINCH)
        return;
    if (number == SIGTSTP) {
        restore();
        signal(SIGTSTP, SIG_DFL);
        raise(SIGTSTP);
        handle(SIGTSTP, pass_on);
    }
    take_screen();
}

bool terminal_next_event(int milliseconds, struct event *event)
{
    while (!take_event(false, event)) {
        struct pollfd waits[] = {{terminal.fd, POLLIN}, {terminal.signals[0], POLLIN}};
        const int ready = poll(waits, 2, terminal.input_size > 0 ? ESCAPE_MS : milliseconds);
        if (ready == 0)
            return take_event(true, event);
        if (waits[1].revents) {
            answer_signal();
            *event = (struct event){EVENT_REDRAW};
            return true;
        }
        const ssize_t size = read(terminal.fd, terminal.input + terminal.input_size,
                                  sizeof terminal.input - terminal.input_size);
        if (size == 0 || (size < 0 && errno != EAGAIN && errno != EINTR)) {
            *event = (struct event){EVENT_HANGUP};
            return true;
        }
        terminal.input_size += size > 0 ? (size_t)size : 0;
    }
    return true;
}

static void note_answer(const struct event *event)
{
    struct terminal_info *answers = &terminal.answers;
    const int *numbers = event->numbers;
    if (event->key == 't' && numbers[0] == 6) {
        answers->cell_height = numbers[1];
        answers->cell_width = numbers[2];
    } else if (event->key == 'S' && numbers[0] == 2 && numbers[1] == 0) {
        answers->sixel_width = numbers[2];
        answers->sixel_height = numbers[3];
    }
    for (size_t i = 1; event->key == 'c' && i < event->count; i++)
        answers->has_sixel |= numbers[i] == SIXEL_ATTRIBUTE;
}

/* Nearly every terminal tells its attributes, so that answer ends the wait for the query's. */
static void ask(const char *query)
{
    terminal_write(query);
    terminal_write("\033[c");
    const double deadline = now_ms() + ANSWER_MS;
    struct event event = {0};
    while (!(event.kind == EVENT_ANSWER && event.key == 'c') && now_ms() < deadline &&
           terminal_next_event((int)(deadline - now_ms()) + 1, &event))
        if (event.kind == EVENT_ANSWER)
            note_answer(&event);
}

gpuimg_status terminal_open(const char *option, gpuimg_error *error)
{
    terminal.fd = open("/dev/tty", O_RDWR | O_NONBLOCK | O_CLOEXEC);
    if (terminal.fd < 0 || tcgetattr(terminal.fd, &terminal.found) != 0)
        return MISUSE(error, "--%s needs a terminal, and there is none; write a file with -o",
                      option);
    guard_against_endings();

    /* A job in the background would be stopped for asking. */
    if (tcgetpgrp(terminal.fd) != getpgrp())
        return GPUIMG_OK;
    make_raw();
    ask("\033[16t");
    if (terminal.answers.has_sixel)
        ask("\033[?2;1;0S");
    restore();
    return GPUIMG_OK;
}

gpuimg_status terminal_enter(gpuimg_error *error)
{
    if (pipe(terminal.signals) != 0)
        return SYSTEM_FAILURE(error, "make a pipe");
    for (size_t i = 0; i < COUNT(terminal.signals); i++) {
        fcntl(terminal.signals[i], F_SETFL, O_NONBLOCK);
        fcntl(terminal.signals[i], F_SETFD, FD_CLOEXEC);
    }
    handle(SIGWINCH, pass_on);
    handle(SIGTSTP, pass_on);
    handle(SIGCONT, pass_on);
    take_screen();
    return GPUIMG_OK;
}

void terminal_leave(void)
{
    handle(SIGTSTP, SIG_DFL);
    restore();
}

static int first_positive(int a, int b, int otherwise)
{
    return a > 0 ? a : b > 0 ? b : otherwise;
}

struct terminal_info terminal_info(void)
{
    struct winsize size = {0};
    ioctl(terminal.fd, TIOCGWINSZ, &size);
    struct terminal_info info = terminal.answers;
    info.columns = first_positive(size.ws_col, 0, 80);
    info.rows = first_positive(size.ws_row, 0, 24);
    info.cell_width = first_positive(size.ws_xpixel / info.columns, info.cell_width, 8);
    info.cell_height = first_positive(size.ws_ypixel / info.rows, info.cell_height, 16);
    return info;
}
