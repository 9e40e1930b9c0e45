/* Makes the program one run of the campaign in the file that $GPUIMG_TEST_CAMPAIGN names. */
#include "inject.h"

#include <fcntl.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

/* There only under AddressSanitizer. */
__attribute__((weak)) void __lsan_do_leak_check(void);

__attribute__((constructor)) static void join_campaign(void)
{
    const char *path = getenv("GPUIMG_TEST_CAMPAIGN");
    if (!path)
        return;
    const int fd = open(path, O_RDWR);
    campaign *faults = mmap(NULL, sizeof *faults, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
    if (faults == MAP_FAILED || ftruncate(fd, sizeof *faults) != 0 || close(fd) != 0)
        abort();
    faults_begin_run(faults);
}

/* The program skips the exit handlers, and so the search for leaks. */
WRAP(void, _Exit, int status)
{
    if (__lsan_do_leak_check)
        __lsan_do_leak_check();
    __real__Exit(status);
    abort();
}
