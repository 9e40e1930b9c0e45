/*
 * Makes gpuimg's calls to the C library and to OpenCL fail, through the linker's --wrap.
 *
 * A place is a call with the chain of calls that led to it. In each run one place fails that has
 * not failed before, so repeating a piece of work until nothing fails takes each of its error
 * paths, however often its loops go round.
 */
#ifndef TESTS_FAULTS_INJECT_H
#define TESTS_FAULTS_INJECT_H

#include <stdbool.h>
#include <stdint.h>

typedef enum fault_kind {
    FAULT_MEMORY,
    FAULT_DEVICE,
    FAULT_DISK,
    FAULT_KINDS,
} fault_kind;

enum {
    MOST_CALLERS = 48,
    MOST_PLACES = 1 << 15,
};

/* It holds no pointer, so it can live in a file; ../cli/test_faults.py knows it up to `call`. */
typedef struct campaign {
    uint32_t kind;
    uint32_t lasts;   /* after the first failure, every call of that kind fails */
    uint32_t callers; /* how much of the chain tells places apart */
    uint32_t visits;  /* a place fails at its first visit, then at its second, up to this many */
    char call[32];    /* the function that failed in the latest run; empty if none did */
    struct place {
        uint64_t name;
        uint32_t visits, failures;
    } places[MOST_PLACES];
} campaign;

void faults_begin_run(campaign *current);
void faults_end_run(void);

/* Whether this call is to fail. */
bool fault_strikes(fault_kind kind, const char *call);

/* How many of OpenCL's objects and mappings exist now. */
long opencl_objects(void);

/* Declares the real function and its stand-in, and begins the latter's definition. */
#define WRAP(type, name, ...)                      \
    __typeof__(name) __real_##name, __wrap_##name; \
    type __wrap_##name(__VA_ARGS__)

#endif
