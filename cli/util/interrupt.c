#include "util/interrupt.h"

#include <gpuimg/status.h>

#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

/* A positive state is the number of a signal that waits. */
enum {
    ALLOWED = 0,
    DEFERRED = -1,
    ENDING = -2,
};

static atomic_int state;
static _Atomic(void (*)(void *)) hook_function;
static void *hook_user;
static _Atomic(void (*)(void)) restorer_function;
static _Atomic(struct interrupt_guard *) guards;
static pthread_rwlock_t unguarded = PTHREAD_RWLOCK_INITIALIZER;

static void restore_terminal(void)
{
    void (*const restorer)(void) = restorer_function;
    if (restorer)
        restorer();
}

/* It may run on any thread, so it takes each path away before it uses it. */
static void clean_up(void)
{
    for (struct interrupt_guard *guard = guards; guard; guard = guard->next) {
        const char *path = atomic_exchange(&guard->path, NULL);
        if (path)
            unlink(path);
    }
}

static void end_by(int number)
{
    void (*const function)(void *) = hook_function;
    restore_terminal();
    if (function)
        function(hook_user);
    clean_up();
    signal(number, SIG_DFL);
    raise(number);
}

static void handle(int number)
{
    int old = state;
    while ((old == ALLOWED || old == DEFERRED) &&
           !atomic_compare_exchange_weak(&state, &old, old == ALLOWED ? ENDING : number))
        continue;
    if (old == ALLOWED)
        end_by(number);
}

void interrupt_defer(void)
{
    int old = ALLOWED;
    atomic_compare_exchange_strong(&state, &old, DEFERRED);
    while (old == ENDING)
        pause();
}

void interrupt_allow(void)
{
    int old = DEFERRED;
    if (!atomic_compare_exchange_strong(&state, &old, ALLOWED) && old > 0) {
        state = ENDING;
        end_by(old);
    }
}

static void catch_signals(void)
{
    static const int numbers[] = {SIGHUP, SIGINT, SIGPIPE, SIGTERM};
    const struct sigaction ours = {.sa_handler = handle, .sa_flags = SA_RESTART};
    for (size_t i = 0; i < sizeof numbers / sizeof *numbers; i++) {
        /* One that the caller ignores, as nohup does, stays ignored. */
        struct sigaction old;
        if (sigaction(numbers[i], NULL, &old) == 0 && old.sa_handler != SIG_IGN)
            sigaction(numbers[i], &ours, NULL);
    }
}

void interrupt_set_hook(void (*hook)(void *user), void *user)
{
    hook_user = user;
    hook_function = hook;
    catch_signals();
}

void interrupt_set_restorer(void (*restorer)(void))
{
    restorer_function = restorer;
    catch_signals();
}

static void register_guard(struct interrupt_guard *guard)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    pthread_mutex_lock(&lock);
    const struct interrupt_guard *known = guards;
    while (known && known != guard)
        known = known->next;
    if (!known) {
        guard->next = guards;
        guards = guard;
        catch_signals();
    }
    pthread_mutex_unlock(&lock);
}

void interrupt_guard_set(struct interrupt_guard *guard, const char *path)
{
    /* Until the copy is made, which may end the program, the guard holds the caller's own text. */
    free(atomic_exchange(&guard->path, (char *)path));
    if (!path)
        return;
    register_guard(guard);
    char *copy = strdup(path);
    if (!copy)
        exit_out_of_memory();
    guard->path = copy;
}

void interrupt_hold(void)
{
    pthread_rwlock_rdlock(&unguarded);
}

void interrupt_release(void)
{
    pthread_rwlock_unlock(&unguarded);
}

/* The wait is short, since a holder may be this thread, or one that is opening a FIFO. */
void exit_out_of_memory(void)
{
    restore_terminal();
    fputs("gpuimg: out of memory\n", stderr);
    for (int ms = 0; ms < 1000 && pthread_rwlock_trywrlock(&unguarded) != 0; ms++)
        nanosleep(&(struct timespec){.tv_nsec = 1000000}, NULL);
    clean_up();
    _Exit(GPUIMG_ERROR_INPUT);
}
