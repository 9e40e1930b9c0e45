#include "plan/file_uses.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

struct file_use with_inode(struct file_use use)
{
    struct stat facts = {0};
    use.has_inode = stat(use.path, &facts) == 0;
    use.device = facts.st_dev;
    use.inode = facts.st_ino;
    return use;
}

void uses_add(struct file_uses *uses, struct file_use use)
{
    if (uses->count == uses->capacity) {
        uses->capacity = 2 * uses->capacity + 8;
        uses->items = resize_items(uses->items, uses->capacity, sizeof *uses->items);
    }
    use.order = uses->count;
    uses->items[uses->count++] = use;
}

#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

static int compare_files(const struct file_use *a, const struct file_use *b)
{
    if (a->has_inode != b->has_inode)
        return COMPARE(a->has_inode, b->has_inode);
    if (!a->has_inode)
        return strcmp(a->path, b->path);
    return a->device != b->device ? COMPARE(a->device, b->device) : COMPARE(a->inode, b->inode);
}

static int compare_uses(const void *left, const void *right)
{
    const struct file_use *a = left;
    const struct file_use *b = right;
    const int by_file = compare_files(a, b);
    return by_file ? by_file : COMPARE(a->order, b->order);
}

void uses_sort(struct file_uses *uses)
{
    if (uses->count > 0)
        qsort(uses->items, uses->count, sizeof *uses->items, compare_uses);
}

static size_t lower_bound(const struct file_uses *uses, const struct file_use *key)
{
    size_t low = 0;
    for (size_t high = uses->count; low < high;) {
        const size_t middle = low + (high - low) / 2;
        if (compare_files(&uses->items[middle], key) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

const struct file_use *uses_next(const struct file_uses *uses, const struct file_use *key,
                                 const struct file_use *last)
{
    const size_t next = last ? (size_t)(last - uses->items) + 1 : lower_bound(uses, key);
    return next < uses->count && compare_files(&uses->items[next], key) == 0 ? &uses->items[next]
                                                                             : NULL;
}
