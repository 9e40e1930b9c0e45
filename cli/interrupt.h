/*
 * Removes unfinished files when a signal or a lack of memory ends the program. Few need it: where
 * the file system allows, they have no name.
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

/* These enclose the making of a file and the setting of its guard. */
void interrupt_hold(void);
void interrupt_release(void);

/* Removes every guarded file, and lets no other be made. The program must then end. */
void interrupt_clean_up(void);

#endif
