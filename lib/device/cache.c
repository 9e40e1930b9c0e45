#include "device/cache.h"

#include "base/status.h"
#include "device/evict.h"

#include <gpuimg/device.h>

#include <ctype.h>
#include <errno.h>
#include <limits.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define DEFAULT_LIMIT (UINT64_C(128) << 20)
#define HEX4 "[0-9a-f][0-9a-f][0-9a-f][0-9a-f]"

/* An entry is this header, the key and the binary. */
typedef struct header {
    uint64_t key_size;
    uint64_t binary_size;
    uint64_t checksum; /* of the binary */
} header;

/* FNV-1a. */
static uint64_t hash(const void *data, size_t size)
{
    uint64_t state = 0xcbf29ce484222325;
    for (size_t i = 0; i < size; i++)
        state = (state ^ ((const unsigned char *)data)[i]) * 0x100000001b3;
    return state;
}

static char *join(const char *dir, const char *rest)
{
    char *path = NULL;
    return dir && *dir && asprintf(&path, "%s%s", dir, rest) >= 0 ? path : NULL;
}

char *gi_cache_dir(const char *chosen)
{
    if (!chosen)
        chosen = getenv("GPUIMG_CACHE_DIR");
    if (chosen)
        return join(chosen, "");
    char *dir = join(getenv("XDG_CACHE_HOME"), "/gpuimg");
    return dir ? dir : join(getenv("HOME"), "/.cache/gpuimg");
}

const char *gpuimg_system_cache_dir(void)
{
    const char *dir = getenv("GPUIMG_SYSTEM_CACHE_DIR");
    return dir ? dir : "/var/cache/gpuimg";
}

gpuimg_status gpuimg_check_cache(gpuimg_error *error)
{
    char *dir = gi_cache_dir(NULL);
    char *inside = join(dir, "/");
    gpuimg_status status = GPUIMG_OK;
    if (inside)
        gi_make_parents(inside);
    if (!inside)
        status = GI_FAIL(error, GPUIMG_ERROR_USAGE,
                         "no kernels would be kept; set GPUIMG_CACHE_DIR to a folder");
    else if (access(inside, W_OK | X_OK) != 0)
        status =
            GI_FAIL(error, GPUIMG_ERROR_INPUT,
                    "cannot keep kernels in %.500s: %s; set GPUIMG_CACHE_DIR to another folder",
                    dir, strerror(errno));
    free(inside);
    free(dir);
    return status;
}

gpuimg_status gi_cache_limit(uint64_t *limit, gpuimg_error *error)
{
    static const char units[] = "KMGT";
    const char *text = getenv("GPUIMG_CACHE_SIZE");
    *limit = DEFAULT_LIMIT;
    if (!text || !*text)
        return GPUIMG_OK;
    char *end = NULL;
    const uint64_t amount = strtoull(text, &end, 10);
    const char *unit = *end ? strchr(units, toupper((unsigned char)*end)) : NULL;
    if (!isdigit((unsigned char)*text) || end[unit != NULL])
        return GI_FAIL(error, GPUIMG_ERROR_USAGE,
                       "GPUIMG_CACHE_SIZE takes a size such as 500M or 2G, not '%s'", text);
    const int shift = unit ? 10 * (int)(unit - units + 1) : 0;
    *limit = amount > UINT64_MAX >> shift ? UINT64_MAX : amount << shift;
    return GPUIMG_OK;
}

static bool entry_path(const char *dir, const char *key, const char *suffix, char path[PATH_MAX])
{
    const unsigned long long name = hash(key, strlen(key));
    return snprintf(path, PATH_MAX, "%s/%016llx%s", dir, name, suffix) < PATH_MAX;
}

static unsigned char *read_entry(FILE *file, const char *key, size_t *size)
{
    header head;
    struct stat facts;
    const size_t key_size = strlen(key);
    if (fstat(fileno(file), &facts) != 0 || (size_t)facts.st_size <= sizeof head + key_size ||
        fread(&head, sizeof head, 1, file) != 1)
        return NULL;

    const size_t rest = (size_t)facts.st_size - sizeof head;
    *size = rest - key_size;
    if (head.key_size != key_size || head.binary_size != *size)
        return NULL;
    unsigned char *data = malloc(rest);
    if (!data || fread(data, rest, 1, file) != 1 || memcmp(data, key, key_size) != 0 ||
        hash(data + key_size, *size) != head.checksum) {
        free(data);
        return NULL;
    }
    return memmove(data, data + key_size, *size);
}

static unsigned char *load_from(const char *dir, bool notes_use, const char *key, size_t *size)
{
    char path[PATH_MAX];
    FILE *file = dir && *dir && entry_path(dir, key, ".bin", path) ? fopen(path, "rbe") : NULL;
    if (!file)
        return NULL;
    unsigned char *binary = read_entry(file, key, size);
    if (notes_use)
        futimens(fileno(file), NULL);
    fclose(file);
    return binary;
}

unsigned char *gi_cache_load(const char *dir, const char *key, size_t *size)
{
    unsigned char *binary = load_from(dir, true, key, size);
    return binary ? binary : load_from(gpuimg_system_cache_dir(), false, key, size);
}

void gi_make_parents(char *path)
{
    for (char *slash = strchr(path + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        mkdir(path, S_IRWXU);
        *slash = '/';
    }
}

static bool write_whole(int fd, const void *data, size_t size)
{
    return write(fd, data, size) == (ssize_t)size;
}

void gi_cache_store(const char *dir, const char *key, const unsigned char *binary, size_t size)
{
    char path[PATH_MAX];
    char temporary[PATH_MAX];
    if (!entry_path(dir, key, ".bin", path) || !entry_path(dir, key, ".XXXXXX", temporary))
        return;
    gi_make_parents(path);
    const int fd = mkstemp(temporary);
    if (fd < 0)
        return;

    const header head = {strlen(key), size, hash(binary, size)};
    const bool written = write_whole(fd, &head, sizeof head) &&
                         write_whole(fd, key, head.key_size) && write_whole(fd, binary, size);
    if (close(fd) != 0 || !written || rename(temporary, path) != 0)
        unlink(temporary);
}

/* A store that was stopped leaves its temporary file, which no store needs after an hour. */
uint64_t gi_cache_evict(const char *dir, uint64_t limit)
{
    gi_evict(dir, HEX4 HEX4 HEX4 HEX4 ".??????", 0, gi_file_clock_ms() - INT64_C(3600000));
    return gi_evict(dir, HEX4 HEX4 HEX4 HEX4 ".bin", limit, INT64_MAX);
}
