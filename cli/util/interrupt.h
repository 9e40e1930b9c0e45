/*
 * Signal handling. When a signal ends the program, unfinished files are removed, and reports and
 * tables get the lines of the work that was finished. A lack of memory removes those files too. Few
 * need it: where the file system allows, they have no name.
 */
#ifndef CLI_UTIL_INTERRUPT_H
#define CLI_UTIL_INTERRUPT_H

/* Starts as zero, and must not move or end once it has held a path. */
struct interrupt_guard {
    _Atomic(char *) path;
    struct interrupt_guard *next;
};

/* Guards a copy of `path` in place of the last one; NULL guards nothing. */
void interrupt_guard_set(struct interrupt_guard *guard, const char *path);

/* These enclose the making of a file and the setting of its guard. */
void interrupt_hold(void);
void interrupt_release(void);

/* Says so, removes every guarded file, and ends the program. */
_Noreturn void exit_out_of_memory(void);

/* Names the one function that runs before a signal ends the program. It must be safe there. */
void interrupt_set_hook(void (*hook)(void *user), void *user);

/* Names another, which restores the terminal. It also runs when memory runs out. */
void interrupt_set_restorer(void (*restorer)(void));

/*
 * Between these two, the hook does not run and a signal waits. One thread at a time may use them.
 * Neither call minds being repeated.
 */
void interrupt_defer(void);
void interrupt_allow(void);

#endif
