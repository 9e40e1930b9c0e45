#include "util/path.h"

#include "util/failure.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

bool path_is_stdin(const char *path)
{
    return equal(path, "-") || equal(path, "/dev/stdin") || equal(path, "/dev/fd/0");
}

bool path_is_stdout(const char *path)
{
    return equal(path, "-") || equal(path, "/dev/stdout") || equal(path, "/dev/fd/1");
}

const char *path_input_label(const char *path)
{
    return path_is_stdin(path) ? "standard input" : path;
}

const char *path_output_label(const char *path)
{
    return path_is_stdout(path) ? "standard output" : path;
}

const char *path_name(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

const char *path_suffix(const char *path)
{
    const char *name = path_name(path);
    const char *dot = strrchr(name, '.');
    return dot && dot != name ? dot : name + strlen(name);
}

/* 0 if there is no such file. */
static mode_t mode_of(const char *path)
{
    struct stat facts;
    return stat(path, &facts) == 0 ? facts.st_mode : 0;
}

bool path_is_regular(const char *path)
{
    return S_ISREG(mode_of(path));
}

bool path_is_folder(const char *path)
{
    return S_ISDIR(mode_of(path));
}

/* Such a name may lead to a regular file, but one that the caller has open and expects to stay. */
static bool is_descriptor(const char *path)
{
    return path_is_stdout(path) || equal(path, "/dev/stderr") ||
           strncmp(path, "/dev/fd/", strlen("/dev/fd/")) == 0;
}

bool path_is_stream(const char *path)
{
    const mode_t mode = mode_of(path);
    return is_descriptor(path) || (mode != 0 && !S_ISREG(mode) && !S_ISDIR(mode));
}

bool path_is_terminal(const char *path)
{
    if (path_is_stdout(path))
        return isatty(STDOUT_FILENO);
    if (!S_ISCHR(mode_of(path)))
        return false;
    const int fd = open(path, O_WRONLY | O_NOCTTY | O_NONBLOCK | O_CLOEXEC);
    if (fd < 0)
        return false;
    const bool is_terminal = isatty(fd);
    close(fd);
    return is_terminal;
}

/* Takes one step from a resolved folder, which it frees. */
static char *resolve_step(char *folder, const char *step)
{
    char *slash = strrchr(folder, '/');
    if (equal(step, "..") && slash)
        *slash = '\0';
    if (equal(step, ".") || equal(step, ".."))
        return folder;
    char *joined = new_text("%s/%s", equal(folder, "/") ? "" : folder, step);
    char *real = realpath(joined, NULL);
    free(folder);
    if (!real)
        return joined;
    free(joined);
    return real;
}

static char *resolve(const char *path)
{
    char *resolved = realpath(path, NULL);
    if (resolved)
        return resolved;

    resolved = path[0] == '/' ? NULL : realpath(".", NULL);
    if (!resolved)
        resolved = new_text("%s", "");
    char *steps = new_text("%s", path);
    char *rest = NULL;
    for (char *step = strtok_r(steps, "/", &rest); step; step = strtok_r(NULL, "/", &rest))
        resolved = resolve_step(resolved, step);
    free(steps);
    return resolved;
}

/* A link to a file that is not there yet leads to that file all the same. */
char *path_resolve(const char *path)
{
    enum {
        MAX_LINKS = 40,
    };
    char *resolved = resolve(path);
    for (int hop = 0; hop < MAX_LINKS; hop++) {
        char target[PATH_MAX];
        const ssize_t length = readlink(resolved, target, sizeof target);
        if (length <= 0)
            break;
        const int folder = target[0] == '/' ? 0 : (int)(path_name(resolved) - resolved);
        char *next = new_text("%.*s%.*s", folder, resolved, (int)length, target);
        free(resolved);
        resolved = resolve(next);
        free(next);
    }
    return resolved;
}

static bool is_link(const char *path)
{
    struct stat facts;
    return lstat(path, &facts) == 0 && S_ISLNK(facts.st_mode);
}

/* Cuts a path down to the folder that holds it, with its slash. False if nothing is left to cut. */
static bool cut_to_folder(char *path)
{
    size_t length = strlen(path);
    if (length == 0)
        return false;
    do
        length--;
    while (length > 0 && path[length - 1] != '/');
    path[length] = '\0';
    return true;
}

gpuimg_status path_check_folder(const char *path, bool may_create, gpuimg_error *error)
{
    /* A link's own folder says nothing of the one that its file goes into. */
    if (is_link(path))
        return GPUIMG_OK;

    char *folder = new_text("%s", path);
    int failure = ENOENT;
    while (failure == ENOENT && cut_to_folder(folder)) {
        failure = access(*folder ? folder : ".", W_OK | X_OK) == 0 ? 0 : errno;
        if (!may_create)
            break;
    }
    free(folder);
    if (failure == 0)
        return GPUIMG_OK;
    return FAIL(error, GPUIMG_ERROR_INPUT, "cannot write: %s%s", strerror(failure),
                failure == ENOENT ? "; create its folder first" : "");
}

gpuimg_status path_make_folders(const char *path, gpuimg_error *error)
{
    char *folder = new_text("%s", path);
    gpuimg_status status = GPUIMG_OK;
    for (char *end = strchr(folder + 1, '/'); end && status == GPUIMG_OK;
         end = strchr(end + 1, '/')) {
        *end = '\0';
        if (mkdir(folder, 0777) != 0 && errno != EEXIST)
            status = SYSTEM_FAILURE(error, "create its folder");
        *end = '/';
    }
    free(folder);
    return status;
}
