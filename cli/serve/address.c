#include "serve/address.h"

#include "util/failure.h"

#include <errno.h>
#include <fcntl.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

enum {
    PATIENCE_SECONDS = 3,
};

static const char socket_name[] = "socket";

static const char *absolute_variable(const char *name)
{
    const char *path = getenv(name);
    return path && path[0] == '/' ? path : NULL;
}

static char *folder_path(void)
{
    const char *runtime = absolute_variable("XDG_RUNTIME_DIR");
    const char *temporary = absolute_variable("TMPDIR");
    return runtime
               ? new_text("%s/gpuimg", runtime)
               : new_text("%s/gpuimg-%ju", temporary ? temporary : "/tmp", (uintmax_t)geteuid());
}

char *address_path(void)
{
    char *folder = folder_path();
    char *path = new_text("%s/%s", folder, socket_name);
    free(folder);
    return path;
}

/* Under /tmp, anyone may have made something of that name. */
static gpuimg_status open_folder(const char *path, int *folder, gpuimg_error *error)
{
    struct stat facts;
    *folder = open(path, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
    if (*folder < 0)
        return SYSTEM_FAILURE(error, "open it as a folder");
    if (fstat(*folder, &facts) == 0 && facts.st_uid == geteuid() && (facts.st_mode & 077) == 0)
        return GPUIMG_OK;
    close(*folder);
    return FAIL(error, GPUIMG_ERROR_INPUT,
                "is not private to you; remove it, or set XDG_RUNTIME_DIR to a folder of your own");
}

/* By way of the open folder, the name is short enough, and leads to the one that was checked. */
static struct sockaddr_un address_in(int folder)
{
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    snprintf(address.sun_path, sizeof address.sun_path, "/proc/self/fd/%d/%s", folder, socket_name);
    return address;
}

static void set_patience(int socket, time_t seconds)
{
    const struct timeval time = {.tv_sec = seconds};
    setsockopt(socket, SOL_SOCKET, SO_SNDTIMEO, &time, sizeof time);
    setsockopt(socket, SOL_SOCKET, SO_RCVTIMEO, &time, sizeof time);
}

void address_clear_timeout(int socket)
{
    set_patience(socket, 0);
}

bool address_is_own(int socket)
{
    struct ucred peer;
    socklen_t size = sizeof peer;
    return getsockopt(socket, SOL_SOCKET, SO_PEERCRED, &peer, &size) == 0 && peer.uid == geteuid();
}

static int connect_in(int folder)
{
    const struct sockaddr_un address = address_in(folder);
    const int server = socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0);
    if (server < 0)
        return -1;
    set_patience(server, PATIENCE_SECONDS);
    if (connect(server, (const struct sockaddr *)&address, sizeof address) == 0 &&
        address_is_own(server))
        return server;
    close(server);
    return -1;
}

/* -1 if there is none that is safe. */
static int find_folder(void)
{
    gpuimg_error error;
    int folder = -1;
    char *path = folder_path();
    const gpuimg_status status = open_folder(path, &folder, &error);
    free(path);
    return status == GPUIMG_OK ? folder : -1;
}

int address_connect(void)
{
    const int folder = find_folder();
    if (folder < 0)
        return -1;
    const int server = connect_in(folder);
    close(folder);
    return server;
}

/* Another server may take the lock first, and so the wait has an end. */
void address_await_release(void)
{
    const int folder = find_folder();
    if (folder < 0)
        return;
    const double end_ms = now_ms() + 1e3 * PATIENCE_SECONDS;
    while (flock(folder, LOCK_SH | LOCK_NB) != 0 && now_ms() < end_ms)
        usleep(1000);
    close(folder);
}

/* The folder stays open and locked for as long as the process lives. */
static gpuimg_status listen_in(const char *path, int *listener, gpuimg_error *error)
{
    int folder = -1;
    if (mkdir(path, 0700) != 0 && errno != EEXIST)
        return SYSTEM_FAILURE(error, "create it");
    TRY(open_folder(path, &folder, error));
    if (flock(folder, LOCK_EX | LOCK_NB) != 0)
        return errno == EWOULDBLOCK
                   ? FAIL(error, GPUIMG_ERROR_INPUT,
                          "a server is running already; 'gpuimg serve --stop' ends it")
                   : SYSTEM_FAILURE(error, "lock it");

    const struct sockaddr_un address = address_in(folder);
    unlinkat(folder, socket_name, 0);
    *listener = socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0);
    if (*listener < 0 || bind(*listener, (const struct sockaddr *)&address, sizeof address) != 0 ||
        listen(*listener, SOMAXCONN) != 0)
        return SYSTEM_FAILURE(error, "listen there");
    return GPUIMG_OK;
}

gpuimg_status address_listen(int *listener, gpuimg_error *error)
{
    char *path = folder_path();
    const gpuimg_status status = prefix_error(path, listen_in(path, listener, error), error);
    free(path);
    return status;
}
