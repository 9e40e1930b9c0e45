/* Decides which call fails. */
#include "inject.h"

#include <execinfo.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

/* The linker's bounds of the program's own code. */
extern const char __executable_start[], etext[];

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static campaign *running;

static void set_running(campaign *current)
{
    pthread_mutex_lock(&lock);
    running = current;
    pthread_mutex_unlock(&lock);
}

void faults_begin_run(campaign *current)
{
    current->call[0] = '\0';
    for (size_t i = 0; i < MOST_PLACES; i++)
        current->places[i].visits = 0;
    set_running(current);
}

void faults_end_run(void)
{
    set_running(NULL);
}

/* A hash of the return addresses, which is the same wherever the program is loaded. */
static uint64_t name_of_place(void)
{
    void *callers[MOST_CALLERS];
    const int count = backtrace(callers, (int)running->callers);
    uint64_t name = 1;
    for (int i = 0; i < count; i++) {
        const uintptr_t offset = (uintptr_t)callers[i] - (uintptr_t)__executable_start;
        if (offset < (uintptr_t)etext - (uintptr_t)__executable_start)
            name = (name ^ (name >> 29) ^ offset) * 0x9e3779b97f4a7c15;
    }
    return name | 1;
}

static struct place *find_place(uint64_t name)
{
    for (size_t i = 0; i < MOST_PLACES; i++) {
        struct place *place = &running->places[((name >> 32) + i) % MOST_PLACES];
        if (place->name == 0)
            place->name = name;
        if (place->name == name)
            return place;
    }
    abort();
}

static bool is_due(const char *call)
{
    if (running->call[0])
        return running->lasts;
    struct place *place = find_place(name_of_place());
    if (++place->visits <= place->failures || place->failures == running->visits)
        return false;
    place->failures++;
    snprintf(running->call, sizeof running->call, "%s", call);
    return true;
}

bool fault_strikes(fault_kind kind, const char *call)
{
    pthread_mutex_lock(&lock);
    const bool strikes = running && running->kind == kind && is_due(call);
    pthread_mutex_unlock(&lock);
    return strikes;
}
