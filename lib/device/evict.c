#include "device/evict.h"

#include "base/memory.h"

#include <dirent.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

enum {
    DEEPEST = 4,
    ENTRY_PATH_SIZE = 128,
};

typedef struct entry {
    char path[ENTRY_PATH_SIZE];
    uint64_t bytes;
    int64_t used_ms;
} entry;

typedef struct entries {
    entry *items;
    size_t count, capacity;
    uint64_t bytes;
} entries;

static int64_t ms_of(struct timespec time)
{
    return (int64_t)time.tv_sec * 1000 + time.tv_nsec / 1000000;
}

int64_t gi_file_clock_ms(void)
{
    struct timespec now;
    clock_gettime(CLOCK_REALTIME_COARSE, &now);
    return ms_of(now);
}

/* NULL unless it is a folder. A link is never followed. */
static DIR *open_folder(int parent, const char *name)
{
    const int fd = openat(parent, name, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
    DIR *folder = fd >= 0 ? fdopendir(fd) : NULL;
    if (!folder && fd >= 0)
        close(fd);
    return folder;
}

static const char *next_name(DIR *folder)
{
    const struct dirent *item = folder ? readdir(folder) : NULL;
    while (item && (strcmp(item->d_name, ".") == 0 || strcmp(item->d_name, "..") == 0))
        item = readdir(folder);
    return item ? item->d_name : NULL;
}

/* NOLINTBEGIN(misc-no-recursion): folders are followed only DEEPEST levels down. */

static void measure(int parent, const char *name, int depth, entry *sum)
{
    struct stat facts;
    if (fstatat(parent, name, &facts, AT_SYMLINK_NOFOLLOW) != 0)
        return;
    sum->bytes += (uint64_t)facts.st_size;
    if (ms_of(facts.st_mtim) > sum->used_ms)
        sum->used_ms = ms_of(facts.st_mtim);
    DIR *folder = S_ISDIR(facts.st_mode) && depth < DEEPEST ? open_folder(parent, name) : NULL;
    for (const char *inner = NULL; (inner = next_name(folder));)
        measure(dirfd(folder), inner, depth + 1, sum);
    if (folder)
        closedir(folder);
}

static void remove_entry(int parent, const char *name, int depth)
{
    DIR *folder = depth < DEEPEST ? open_folder(parent, name) : NULL;
    for (const char *inner = NULL; (inner = next_name(folder));)
        remove_entry(dirfd(folder), inner, depth + 1);
    unlinkat(parent, name, folder ? AT_REMOVEDIR : 0);
    if (folder)
        closedir(folder);
}

/* Adds the entries in the folder whose path, with its slash, is `prefix`. */
static void list(DIR *folder, const char *prefix, const char *pattern, int depth, entries *found)
{
    for (const char *name = NULL; (name = next_name(folder));) {
        entry next = {0};
        if (snprintf(next.path, sizeof next.path, "%s%s/", prefix, name) >= (int)sizeof next.path)
            continue;
        if (depth > 0) {
            DIR *inner = open_folder(dirfd(folder), name);
            list(inner, next.path, pattern, depth - 1, found);
            if (inner)
                closedir(inner);
            continue;
        }
        next.path[strlen(next.path) - 1] = '\0';
        entry *items = fnmatch(pattern, next.path, FNM_PATHNAME) == 0
                           ? gi_grow(found->items, &found->capacity, found->count + 1, sizeof next)
                           : NULL;
        if (!items)
            continue;
        measure(dirfd(folder), name, 0, &next);
        found->items = items;
        found->items[found->count++] = next;
        found->bytes += next.bytes;
    }
}

/* NOLINTEND(misc-no-recursion) */

static int compare_ages(const void *left, const void *right)
{
    const entry *a = left;
    const entry *b = right;
    return (a->used_ms > b->used_ms) - (a->used_ms < b->used_ms);
}

uint64_t gi_evict(const char *dir, const char *pattern, uint64_t limit, int64_t spared_ms)
{
    DIR *folder = opendir(dir);
    if (!folder)
        return 0;
    int depth = 0;
    for (const char *c = pattern; *c; c++)
        depth += *c == '/';
    entries found = {0};
    list(folder, "", pattern, depth, &found);
    if (found.count > 0)
        qsort(found.items, found.count, sizeof *found.items, compare_ages);
    for (size_t i = 0; i < found.count && found.bytes > limit; i++) {
        if (found.items[i].used_ms >= spared_ms)
            break;
        remove_entry(dirfd(folder), found.items[i].path, 0);
        found.bytes -= found.items[i].bytes;
    }
    free(found.items);
    closedir(folder);
    return found.bytes;
}
