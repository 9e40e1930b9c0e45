#include "exec/compilers.h"

#include "exec/devices.h"

#include <gpuimg/job.h>

#include <fcntl.h>
#include <spawn.h>
#include <stdatomic.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    MAX_COMPILERS = 3, /* each takes 200 MB, and this process compiles the slowest programs */
    MAX_PROGRAMS = 64, /* so that any pipe holds them */
};

extern char **environ; /* NOLINT(readability-redundant-declaration): macOS has it in no header */

/* One program to compile. Helpers share a pipe of these. */
struct queued_program {
    char operation[24];
    size_t index;
};

static atomic_flag has_started = ATOMIC_FLAG_INIT;
static int queue;
static pid_t compilers[MAX_COMPILERS];
static atomic_size_t compiler_count;

static size_t list_programs(const struct request *request,
                            struct queued_program programs[MAX_PROGRAMS])
{
    size_t count = 0;
    for (size_t step = request->segment_count; step-- > 0;) {
        const gpuimg_operation *command = request->segments[step].command;
        for (size_t i = gpuimg_operation_program_count(command); i-- > 0 && count < MAX_PROGRAMS;) {
            snprintf(programs[count].operation, sizeof programs->operation, "%s", command->name);
            programs[count++].index = i;
        }
    }
    return count;
}

static bool spawn(const char *device_name, pid_t *compiler)
{
    posix_spawn_file_actions_t actions;
    if (posix_spawn_file_actions_init(&actions) != 0)
        return false;
    char *const arguments[] = {COMPILER_NAME, (char *)device_name, NULL};
    const bool has_spawned =
        posix_spawn_file_actions_adddup2(&actions, queue, STDIN_FILENO) == 0 &&
        posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, "/dev/null", O_WRONLY, 0) == 0 &&
        posix_spawn_file_actions_adddup2(&actions, STDOUT_FILENO, STDERR_FILENO) == 0 &&
        posix_spawn(compiler, "/proc/self/exe", &actions, NULL, arguments, environ) == 0;
    posix_spawn_file_actions_destroy(&actions);
    return has_spawned;
}

/* A GPU's compiler is quick, and each helper would take a context on the card. */
void compilers_start(const struct request *request, const gpuimg_device *device)
{
    const gpuimg_device_info *info = gpuimg_device_describe(device);
    if (!equal(info->kind, "cpu") || atomic_flag_test_and_set(&has_started))
        return;
    struct queued_program programs[MAX_PROGRAMS] = {0};
    const size_t count = list_programs(request, programs);
    const size_t cores = request->jobs ? min_size(request->jobs, core_count()) : core_count();
    const size_t wanted = min_size(min_size(cores - 1, count), MAX_COMPILERS);
    int ends[2];
    if (wanted == 0 || pipe(ends) != 0)
        return;
    const bool is_filled = write(ends[1], programs, count * sizeof *programs) > 0;
    close(ends[1]);
    queue = ends[0];
    while (is_filled && compiler_count < wanted && spawn(info->name, &compilers[compiler_count]))
        compiler_count++;
}

void compilers_stop(void)
{
    struct queued_program withdrawn[MAX_PROGRAMS];
    if (compiler_count > 0 && read(queue, withdrawn, sizeof withdrawn) >= 0)
        for (size_t i = 0; i < compiler_count; i++)
            waitpid(compilers[i], NULL, 0);
}

void compilers_serve(const char *device_name)
{
    static const struct observer silent = {0};
    gpuimg_error error;
    gpuimg_device *device = NULL;
    if (devices_open(device_name, 0, &silent, &device, &error) != GPUIMG_OK)
        return;
    for (struct queued_program next; read(STDIN_FILENO, &next, sizeof next) == sizeof next;) {
        next.operation[sizeof next.operation - 1] = '\0';
        const gpuimg_operation *operation = gpuimg_operation_find(next.operation);
        if (operation)
            gpuimg_operation_compile(operation, next.index, device, &error);
    }
}
