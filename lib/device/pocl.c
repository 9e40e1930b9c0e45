#include "device/pocl.h"

#include "base/status.h"
#include "device/cache.h"
#include "device/evict.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

#define OWN_NAME "/gpuimg"

enum {
    MIN_SPACE = 1 << 20, /* for the temporary files of one compilation */
    AMPLE_SPACE = 8 << 20,
    MIN_FILES = 32,
};

bool gi_is_pocl(const gi_candidate *hardware)
{
    return strcmp(hardware->platform, "Portable Computing Language") == 0;
}

static const char *variable(const char *name)
{
    const char *value = getenv(name);
    return value && *value ? value : NULL;
}

/* The folder that PoCL takes, or one of whose subfolders it takes. */
static void find_folder(char path[PATH_MAX])
{
    const char *chosen = variable("POCL_CACHE_DIR");
    const char *caches = variable("XDG_CACHE_HOME");
    const char *home = variable("HOME");
    if (chosen)
        snprintf(path, PATH_MAX, "%s", chosen);
    else if (caches || !home)
        snprintf(path, PATH_MAX, "%s/pocl", caches ? caches : "/tmp");
    else
        snprintf(path, PATH_MAX, "%s/.cache/pocl", home);
}

/* NULL unless PoCL has been given a folder that only gpuimg uses. */
static const char *own_folder(void)
{
    const char *path = variable("POCL_CACHE_DIR");
    const char *name = path ? strrchr(path, '/') : NULL;
    return name && strcmp(name, OWN_NAME) == 0 ? path : NULL;
}

/* Some file systems count neither their blocks nor their files. */
static bool lacks_space(const char *path, uint64_t bytes)
{
    struct statvfs disk;
    if (statvfs(path, &disk) != 0)
        return false;
    const uint64_t blocks = geteuid() == 0 ? disk.f_bfree : disk.f_bavail;
    return (disk.f_blocks > 0 && blocks * disk.f_frsize < bytes) ||
           (disk.f_files > 0 && disk.f_ffree < MIN_FILES);
}

/* Makes the folder if need be. */
static bool is_usable(char *path)
{
    if (access(path, W_OK | X_OK) != 0) {
        gi_make_parents(path);
        if (mkdir(path, S_IRWXU) != 0 && access(path, W_OK | X_OK) != 0)
            return false;
    }
    return !lacks_space(path, AMPLE_SPACE);
}

/* Anyone may have made a folder of that name, and what it holds is run as code. */
static bool make_temporary_folder(char path[PATH_MAX])
{
    const char *top = variable("TMPDIR");
    snprintf(path, PATH_MAX, "%s/gpuimg-cache-%ju", top ? top : "/tmp", (uintmax_t)geteuid());
    mkdir(path, S_IRWXU);
    struct stat facts;
    return lstat(path, &facts) == 0 && S_ISDIR(facts.st_mode) && facts.st_uid == geteuid() &&
           (facts.st_mode & (S_IRWXG | S_IRWXO)) == 0;
}

/* A process may change its working folder later, so the path is made absolute. */
static bool claim_within(const char *folder)
{
    char path[PATH_MAX + sizeof OWN_NAME];
    char working[PATH_MAX] = "";
    if (folder[0] != '/' && !getcwd(working, sizeof working))
        return false;
    const int length =
        snprintf(path, sizeof path, "%s%s%s" OWN_NAME, working, *working ? "/" : "", folder);
    return length < PATH_MAX && is_usable(path) && setenv("POCL_CACHE_DIR", path, 1) == 0;
}

/* Compiled programs move to the temporary folder too, unless there are some to be read. */
static void move_programs(const char *folder)
{
    char *usual = gi_cache_dir(NULL);
    if (!getenv("GPUIMG_CACHE_DIR") && (!usual || access(usual, R_OK | X_OK) != 0))
        setenv("GPUIMG_CACHE_DIR", folder, 1);
    free(usual);
}

void gpuimg_claim_driver_cache(void)
{
    char folder[PATH_MAX];
    find_folder(folder);
    if (own_folder())
        folder[strlen(folder) - strlen(OWN_NAME)] = '\0';
    const bool has_place =
        variable("POCL_CACHE_DIR") || variable("XDG_CACHE_HOME") || variable("HOME");
    if (has_place && claim_within(folder))
        return;
    if (make_temporary_folder(folder) && claim_within(folder))
        move_programs(folder);
}

/* The files of a compilation that is under way have extensions. */
void gi_pocl_sweep(void)
{
    DIR *folder = own_folder() ? opendir(own_folder()) : NULL;
    if (!folder)
        return;
    for (const struct dirent *item = NULL; (item = readdir(folder));)
        if (item->d_name[0] == 't' && fnmatch("tempfile_??????", item->d_name, 0) == 0)
            unlinkat(dirfd(folder), item->d_name, 0);
    closedir(folder);
}

/* The hold is a lock on the folder's "bytes" from the present time on, which any process can see.
 */
int gi_pocl_hold(void)
{
    const int fd = own_folder() ? open(own_folder(), O_RDONLY | O_DIRECTORY | O_CLOEXEC) : -1;
    if (fd >= 0)
        fcntl(fd, F_OFD_SETLK, &(struct flock){.l_type = F_RDLCK, .l_start = gi_file_clock_ms()});
    return fd;
}

/* A second descriptor sees the locks of this process too. */
static int64_t earliest_hold_ms(int hold)
{
    const int fd = openat(hold, ".", O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    int64_t earliest = INT64_MAX;
    while (earliest > 0) {
        struct flock lock = {.l_type = F_WRLCK, .l_len = earliest};
        if (fcntl(fd, F_OFD_GETLK, &lock) != 0)
            earliest = 0;
        else if (lock.l_type == F_UNLCK)
            break;
        else
            earliest = lock.l_start;
    }
    if (fd >= 0)
        close(fd);
    return earliest;
}

/* A program is a folder named by its hash. A compilation that was stopped leaves loose files. */
uint64_t gi_pocl_evict(int hold, uint64_t limit)
{
    const char *folder = own_folder();
    if (hold < 0 || !folder)
        return 0;
    const int64_t spared_ms = earliest_hold_ms(hold);
    gi_evict(folder, "temp*_*", 0, spared_ms);
    gi_evict(folder, "_UNCACHED*", 0, spared_ms);
    return gi_evict(folder, "[A-P][A-P]/[A-P]*", limit, spared_ms);
}

static gpuimg_status refuse_folder(const char *folder, int number, gpuimg_error *error)
{
    return GI_FAIL(error, GPUIMG_ERROR_DEVICE,
                   "cannot compile kernels, since PoCL cannot write to its cache in %.500s: %s; "
                   "make room there, or set POCL_CACHE_DIR to another folder",
                   folder, strerror(number));
}

gpuimg_status gi_pocl_check_space(gpuimg_error *error)
{
    char folder[PATH_MAX];
    find_folder(folder);
    return lacks_space(folder, MIN_SPACE) ? refuse_folder(folder, ENOSPC, error) : GPUIMG_OK;
}

gpuimg_status gi_pocl_check_writing(gpuimg_error *error)
{
    char folder[PATH_MAX];
    char path[PATH_MAX + 32];
    find_folder(folder);
    snprintf(path, sizeof path, "%s/tempfile_XXXXXX", folder);
    const int fd = mkostemp(path, O_CLOEXEC);
    if (fd < 0)
        return refuse_folder(folder, errno, error);
    unlink(path);
#ifdef __APPLE__
    const int number = ftruncate(fd, MIN_SPACE) == 0 ? 0 : errno;
#else
    const int number = posix_fallocate(fd, 0, MIN_SPACE);
#endif
    close(fd);
    return number == 0 ? GPUIMG_OK : refuse_folder(folder, number, error);
}
