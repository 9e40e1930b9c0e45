#include "exec/compile.h"

#include "args/commands.h"
#include "exec/devices.h"
#include "exec/examples.h"
#include "util/console.h"
#include "util/failure.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    MAX_HELPERS = 8, /* each holds a compiler, and on a GPU a context */
};

/* Commands without kernels, such as convert, are left out. */
static gpuimg_status list_operations(const struct strings *typed, struct strings *names,
                                     gpuimg_error *error)
{
    const gpuimg_operation *command = NULL;
    for (size_t i = 0; i < typed->count; i++) {
        TRY(command_find(typed->items[i], &command, error));
        if (gpuimg_operation_find(command->name))
            strings_add(names, command->name);
    }
    for (size_t i = 0; typed->count == 0 && (command = gpuimg_operation_at(i)); i++)
        strings_add(names, command->name);
    return GPUIMG_OK;
}

/* A helper takes the next name's index from the pipe, until that is empty. */
static _Noreturn void help(const struct strings *names, const char *choice, int queue)
{
    static const struct observer silent = {0};
    gpuimg_error error;
    gpuimg_device *device = NULL;
    if (devices_open(choice, 0, &silent, &device, &error) == GPUIMG_OK)
        for (size_t i = 0; read(queue, &i, sizeof i) == sizeof i;)
            examples_run(gpuimg_operation_find(names->items[i]), device, &error);
    _Exit(0);
}

/*
 * PoCL compiles on one core however many threads ask, so the work is shared among processes. Their
 * failures are left for the parent to meet again and report.
 */
static void run_helpers(const struct strings *names, const char *choice)
{
    const size_t helpers = min_size(min_size(core_count(), names->count), MAX_HELPERS);
    int queue[2];
    if (helpers < 2 || pipe(queue) != 0)
        return;
    fcntl(queue[1], F_SETFL, O_NONBLOCK);

    /* The last commands take longest, and those that share most kernels come first. */
    for (size_t i = names->count; i-- > 0 && write(queue[1], &i, sizeof i) == sizeof i;)
        continue;
    close(queue[1]);
    for (size_t i = 0; i < helpers; i++)
        if (fork() == 0)
            help(names, choice, queue[0]);
    close(queue[0]);
    while (wait(NULL) > 0)
        continue;
}

static gpuimg_status compile_for(const struct strings *names, const char *choice,
                                 gpuimg_error *error)
{
    gpuimg_device *device = NULL;
    TRY(devices_open(choice, 0, &console_observer, &device, error));
    gpuimg_status status = GPUIMG_OK;
    for (size_t i = 0; i < names->count && status == GPUIMG_OK; i++) {
        status = examples_run(gpuimg_operation_find(names->items[i]), device, error);
        if (status != GPUIMG_OK)
            status = prefix_error(names->items[i], from_library(status, error), error);
    }
    gpuimg_device_close(device);
    return status;
}

static gpuimg_status claim_system_cache(const char *folder, gpuimg_error *error)
{
    if (!*folder)
        return MISUSE(error, "--system needs a folder, but GPUIMG_SYSTEM_CACHE_DIR is empty");
    umask(S_IWGRP | S_IWOTH);
    if ((mkdir(folder, ACCESSPERMS) != 0 && errno != EEXIST) || access(folder, W_OK | X_OK) != 0)
        return prefix_error(folder, SYSTEM_FAILURE(error, "write"), error);
    setenv("GPUIMG_CACHE_DIR", folder, 1);
    return GPUIMG_OK;
}

/* The library stores programs for their owner alone. */
static void share_programs(const char *path)
{
    DIR *folder = opendir(path);
    if (!folder)
        return;
    for (const struct dirent *item = NULL; (item = readdir(folder));)
        if (fnmatch("????????????????.bin", item->d_name, 0) == 0)
            fchmodat(dirfd(folder), item->d_name, S_IRUSR | S_IWUSR | S_IRGRP | S_IROTH, 0);
    closedir(folder);
}

gpuimg_status compile_kernels(const struct request *request, gpuimg_error *error)
{
    static struct strings names;
    static struct strings choices;
    const bool is_system = segment_value(request->segments, "system") != NULL;
    TRY(list_operations(request->segments->values, &names, error));
    if (is_system)
        TRY(claim_system_cache(gpuimg_system_cache_dir(), error));
    gpuimg_claim_driver_cache();
    TRY(gpuimg_check_cache(error));
    devices_chosen(request, &choices);

    console_notice("compiling kernels");
    for (size_t i = 0; i < choices.count; i++)
        run_helpers(&names, choices.items[i]);
    console_notice(NULL);
    gpuimg_status status = GPUIMG_OK;
    for (size_t i = 0; i < choices.count && status == GPUIMG_OK; i++)
        status = compile_for(&names, choices.items[i], error);
    if (is_system)
        share_programs(gpuimg_system_cache_dir());
    return status;
}
