#include "serve/control.h"

#include "args/commands.h"
#include "args/options.h"
#include "serve/address.h"
#include "serve/listener.h"
#include "serve/protocol.h"
#include "util/console.h"
#include "util/failure.h"
#include "util/path.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

static gpuimg_status fail_unanswered(gpuimg_error *error)
{
    return FAIL(error, GPUIMG_ERROR_INPUT, "the server does not answer; end its process instead");
}

static gpuimg_status print_status(gpuimg_error *error)
{
    const int server = address_connect();
    if (server < 0)
        return FAIL(error, GPUIMG_ERROR_NO_RESULT,
                    "no server is running; 'gpuimg serve --detach' starts one");
    send_note(server, TOPIC_STATUS, NULL, true);
    struct message *message = message_receive(server);
    struct wire wire = wire_reading(message);
    char *line = NULL;
    wire_require(&wire, wire_topic(&wire, TOPIC_NONE) == TOPIC_STATUS);
    wire_text(&wire, &line);
    if (line)
        fputs(line, stdout);
    message_free(message);
    close(server);
    return line ? GPUIMG_OK : fail_unanswered(error);
}

/* Returns once another server could start. */
static gpuimg_status stop(gpuimg_error *error)
{
    const int server = address_connect();
    if (server < 0)
        return GPUIMG_OK;
    char nothing = 0;
    send_note(server, TOPIC_STOP, NULL, true);
    const bool is_gone = read(server, &nothing, 1) == 0 || errno == ECONNRESET;
    close(server);
    if (!is_gone)
        return fail_unanswered(error);
    address_await_release();
    return GPUIMG_OK;
}

/* Lets go of the caller's terminal, folder and files, any of which somebody may be waiting for. */
static void leave_caller(int *status_pipe)
{
    const char *cache = getenv("GPUIMG_CACHE_DIR");
    if (cache && *cache) {
        char *resolved = path_resolve(cache);
        setenv("GPUIMG_CACHE_DIR", resolved, 1);
        free(resolved);
    }
    setsid();
    if (chdir("/") != 0)
        console_explain("the server stays in this folder");
    const int nothing = open("/dev/null", O_RDWR);
    for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
        dup2(nothing, fd);
    *status_pipe = dup2(*status_pipe, STDERR_FILENO + 1);
    closefrom(*status_pipe + 1);
}

/* Forks before the driver is loaded. The child says how its start went, and the parent returns
 * that. */
static gpuimg_status detach(struct server *server, const struct request *request,
                            double idle_seconds, gpuimg_error *error)
{
    int status_pipe[2];
    if (pipe(status_pipe) != 0)
        return SYSTEM_FAILURE(error, "start the server");
    const pid_t child = fork();
    if (child < 0)
        return SYSTEM_FAILURE(error, "start the server");
    if (child == 0) {
        gpuimg_error start = {0};
        leave_caller(&status_pipe[1]);
        start.status = server_open(server, request, &start);
        if (write(status_pipe[1], &start, sizeof start) != sizeof start ||
            start.status != GPUIMG_OK)
            _Exit(EXIT_FAILURE);
        close(status_pipe[1]);
        listener_run(server, idle_seconds);
    }
    close(status_pipe[1]);
    const ssize_t size = read(status_pipe[0], error, sizeof *error);
    close(status_pipe[0]);
    if (size != sizeof *error)
        return FAIL(error, GPUIMG_ERROR_DEVICE,
                    "the server died as it started; run it without --detach to see why");
    return error->status;
}

gpuimg_status control_server(const struct request *request, gpuimg_error *error)
{
    const struct segment *segment = request->segments;
    const char *idle = segment_value(segment, "idle");
    const bool detaches = segment_value(segment, "detach") != NULL;
    const bool asks = segment_value(segment, "status") != NULL;
    const bool stops = segment_value(segment, "stop") != NULL;
    const bool starts = detaches || idle || request->device || request->device_memory;
    if (starts + asks + stops > 1)
        return MISUSE(error, "--%s goes with no other option", asks ? "status" : "stop");
    if (asks || stops)
        return asks ? print_status(error) : stop(error);

    double idle_seconds = 0;
    if (!parse_number(idle ? idle : DEFAULT_IDLE_SECONDS, &idle_seconds) || idle_seconds < 0)
        return MISUSE(error, "--idle takes a number of seconds, or 0 for never, not '%s'", idle);
    gpuimg_claim_driver_cache();
    static struct server server;
    if (detaches)
        return detach(&server, request, idle_seconds, error);
    TRY(server_open(&server, request, error));
    listener_run(&server, idle_seconds);
}
