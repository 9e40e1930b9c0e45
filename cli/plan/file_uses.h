/* Tables of the files that a command reads or writes. */
#ifndef CLI_PLAN_FILE_USES_H
#define CLI_PLAN_FILE_USES_H

#include "plan/route.h"

#include <sys/types.h>

struct file_use {
    char *path; /* resolved, and owned */
    bool has_inode;
    dev_t device;
    ino_t inode;
    size_t order; /* in which it was added */

    const char *option;        /* that writes it; NULL if it is read */
    const struct route *route; /* that writes it; NULL for the report too */
    const struct input *input; /* NULL if it serves the whole batch */
    bool is_stream;            /* written through a descriptor that is open already */
    bool is_late;              /* written for a later frame than the first, or for a part */
    bool is_side_input;
};

struct file_uses {
    struct file_use *items;
    size_t count, capacity;
};

/*
 * Returns `use` with the inode of its file, if that exists, and is then compared by it. Hard links,
 * mounts and file systems that ignore case give one file several resolved paths.
 */
struct file_use with_inode(struct file_use use);

/* Takes over the path. */
void uses_add(struct file_uses *uses, struct file_use use);

/* Call it after the last one is added, and before any is looked up. */
void uses_sort(struct file_uses *uses);

/* The uses of the same file as `key` in turn, from `last`, which is NULL at first. */
const struct file_use *uses_next(const struct file_uses *uses, const struct file_use *key,
                                 const struct file_use *last);

#endif
