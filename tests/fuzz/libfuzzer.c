/* libFuzzer's entry. The program fuzz_NAME runs the target NAME. */
#include "targets.h"

#include <errno.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    const char *name = strchr(program_invocation_short_name, '_');
    run_target(name ? name + 1 : "", (input){bytes, size});
    return 0;
}
