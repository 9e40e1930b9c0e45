#include "interrupt.h"

#include "support.h"

#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

static _Atomic(struct interrupt_guard *) guards;
static pthread_rwlock_t unguarded = PTHREAD_RWLOCK_INITIALIZER;

/* It may run on any thread, so it takes each path away before it uses it. */
static void clean_up(void)
{
    for (struct interrupt_guard *guard = guards; guard; guard = guard->next) {
        const char *path = atomic_exchange(&guard->path, NULL);
        if (path)
            unlink(path);
    }
}

static void handle(int number)
{
    clean_up();
    raise(number);
}

static void catch_signals(void)
{
    static const int numbers[] = {SIGHUP, SIGINT, SIGPIPE, SIGTERM};
    const struct sigaction ours = {.sa_handler = handle, .sa_flags = SA_RESETHAND};
    for (size_t i = 0; i < COUNT(numbers); i++) {
        /* One that the caller ignores, as nohup does, stays ignored. */
        struct sigaction old;
        if (sigaction(numbers[i], NULL, &old) == 0 && old.sa_handler != SIG_IGN)
            sigaction(numbers[i], &ours, NULL);
    }
}

static void enlist(struct interrupt_guard *guard)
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
    /* Until the copy is made, which may end the program, the caller's own text stands guard. */
    free(atomic_exchange(&guard->path, (char *)path));
    if (!path)
        return;
    enlist(guard);
    guard->path = new_text("%s", path);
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
void interrupt_clean_up(void)
{
    struct timespec deadline;
    clock_gettime(CLOCK_REALTIME, &deadline);
    deadline.tv_sec++;
    pthread_rwlock_timedwrlock(&unguarded, &deadline);
    clean_up();
}
