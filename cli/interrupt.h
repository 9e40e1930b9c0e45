/*
 * Removes unfinished files when a signal ends the program. Few need it: where the file system
 * allows, they have no name.
 */
#ifndef CLI_INTERRUPT_H
#define CLI_INTERRUPT_H

/* Starts as zero, and must not move or end once it has held a path. */
struct interrupt_guard {
    _Atomic(char *) path;
    struct interrupt_guard *next;
};

/* Guards a copy of `path` in place of the last one; NULL guards nothing. */
void interrupt_guard_set(struct interrupt_guard *guard, const char *path);

#endif
