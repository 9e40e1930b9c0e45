/* The gpuimg program. See gpuimg(1). */
#include "args/commands.h"
#include "args/completions.h"
#include "args/help.h"
#include "args/parser.h"
#include "batch/batch.h"
#include "exec/compile.h"
#include "exec/compilers.h"
#include "exec/devices.h"
#include "plan/planner.h"
#include "serve/control.h"
#include "util/console.h"
#include "util/failure.h"
#include "view/graphics.h"
#include "view/viewer.h"

#include <fcntl.h>
#include <sched.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

#ifdef __GLIBC__
#include <malloc.h>
#endif

/* A closed standard stream would give its number to the next file opened, and so its data too. */
static void reopen_closed_streams(void)
{
    for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
        if (fcntl(fd, F_GETFD) < 0)
            open("/dev/null", fd == STDIN_FILENO ? O_WRONLY : O_RDONLY);
}

/*
 * Linux often wakes PoCL's threads on one core, which doubles the time of a short kernel. PoCL can
 * pin them, but only to the first cores, so that is asked for only if it is to use them all.
 */
static void spread_pocl_threads(void)
{
#ifdef __linux__
    cpu_set_t allowed;
    if (sched_getaffinity(0, sizeof allowed, &allowed) == 0 &&
        CPU_COUNT(&allowed) == sysconf(_SC_NPROCESSORS_CONF) && !getenv("POCL_MAX_PTHREAD_COUNT") &&
        !getenv("POCL_CPU_MAX_CU_COUNT"))
        setenv("POCL_AFFINITY", "1", 0);
#endif
}

/*
 * PoCL compiles a kernel once for groups of any size, which is what our cache keeps, and by default
 * again for the size that it is launched with. Groups of one item gain nothing from that.
 */
static void compile_kernels_once(void)
{
    if (!getenv("GPUIMG_KERNEL_SHAPE"))
        setenv("POCL_WORK_GROUP_SPECIALIZATION", "0", 0);
}

/*
 * Fresh pages cost more than most kernels, so the memory of one image should serve the next, on
 * whichever thread that is read.
 */
static void keep_freed_memory(void)
{
#ifdef M_ARENA_MAX
    mallopt(M_ARENA_MAX, 1);
    mallopt(M_MMAP_THRESHOLD, 32 << 20);
    mallopt(M_TRIM_THRESHOLD, 128 << 20);
#endif
}

static gpuimg_status print_help(const struct segment *segment, gpuimg_error *error)
{
    const char *name = segment_value(segment, "command");
    const char *shell = segment_value(segment, "completions");
    const gpuimg_operation *command = NULL;
    if (name)
        TRY(command_find(name, &command, error));
    if (shell)
        completions_print(shell);
    else if (command)
        help_print_command(command);
    else
        help_print_overview();
    return GPUIMG_OK;
}

/* Answers a request that is about the program or the machine, not about images. */
static gpuimg_status print_answer(const struct request *request, gpuimg_error *error)
{
    const struct segment *segment = request->segments;
    if (request->wants_version)
        printf("gpuimg %s\n", gpuimg_version());
    else if (request->wants_help)
        help_print_command(request_last(request)->command);
    else if (segment->command == &help_command)
        TRY(print_help(segment, error));
    else if (segment->command == &compile_command)
        TRY(compile_kernels(request, error));
    else if (segment->command == &serve_command)
        TRY(control_server(request, error));
    else
        TRY(devices_print(segment_value(segment, "json") != NULL, error));

    if (fflush(stdout) != 0 || ferror(stdout))
        return prefix_error("standard output", SYSTEM_FAILURE(error, "write"), error);
    return GPUIMG_OK;
}

/* Fails if nothing could be done. A batch prints its own errors, and leaves `worst` of them. */
static gpuimg_status run(char *const *arguments, struct plan *plan, gpuimg_status *worst,
                         gpuimg_error *error)
{
    static struct request request;
    TRY(request_parse(&request, arguments, error));
    console_begin(request.verbose, request.quiet);
    if (!request_is_work(&request))
        return print_answer(&request, error);
    TRY(plan_make(plan, &request, error));
    if (plan->needs_device)
        gpuimg_claim_driver_cache();
    if (request.interactive) {
        char **adjusted = NULL;
        TRY(viewer_run(plan, &request, &adjusted, error));
        if (!adjusted)
            return GPUIMG_OK;
        TRY(request_parse(&request, adjusted, error));
        TRY(plan_make(plan, &request, error));
        console_restart();
    } else if (request.show) {
        TRY(graphics_open("show", error));
    }
    return batch_run(plan, worst, error);
}

int main(int argc, char **argv)
{
    if (argc == 2 && equal(argv[0], COMPILER_NAME)) {
        compilers_serve(argv[1]);
        _Exit(0);
    }
    reopen_closed_streams();
    spread_pocl_threads();
    compile_kernels_once();
    keep_freed_memory();

    /* A limit on file size is then a failed write like any other, and is cleaned up after. */
    signal(SIGXFSZ, SIG_IGN);

    /* A reader that has had enough ends the command quietly, whatever started it. */
    signal(SIGPIPE, SIG_DFL);

    static struct plan plan;
    gpuimg_error error;
    gpuimg_status worst = GPUIMG_OK;
    const gpuimg_status status = run(argv + (argc > 0), &plan, &worst, &error);
    fflush(stdout);
    if (status != GPUIMG_OK)
        console_error(&error);
    if (status != GPUIMG_OK && plan.excerpt)
        console_quote(plan.excerpt);
    compilers_stop();

    /* Every file is closed by now, and drivers' exit handlers take longer than most commands. */
    _Exit((int)worse_status(status, worst));
}
