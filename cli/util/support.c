#include "util/support.h"

#include "util/interrupt.h"

#include <errno.h>
#include <float.h>
#include <math.h>
#include <pthread.h>
#include <sched.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

static void *or_exit(void *memory)
{
    if (!memory)
        exit_out_of_memory();
    return memory;
}

void *new_items(size_t count, size_t item_size)
{
    return or_exit(calloc(count ? count : 1, item_size));
}

void *resize_items(void *items, size_t count, size_t item_size)
{
    return or_exit(reallocarray(items, count, item_size));
}

char *new_text(const char *format, ...)
{
    char *text = NULL;
    va_list arguments;
    va_start(arguments, format);
    const int length = vasprintf(&text, format, arguments);
    va_end(arguments);
    return or_exit(length < 0 ? NULL : text);
}

FILE *builder_begin(struct builder *builder)
{
    builder->stream = or_exit(open_memstream(&builder->text, &builder->length));
    return builder->stream;
}

char *builder_end(struct builder *builder)
{
    return or_exit(fclose(builder->stream) == 0 ? builder->text : NULL);
}

/* The program never sets a locale, so printf writes a decimal point. */
void print_number(FILE *stream, double number)
{
    if (number == trunc(number) && fabs(number) <= 0x1p64) {
        fprintf(stream, "%.0f", number);
        return;
    }
    char text[32];
    for (int digits = DBL_DIG; digits <= DBL_DECIMAL_DIG; digits++) {
        snprintf(text, sizeof text, "%.*g", digits, number);
        if (strtod(text, NULL) == number)
            break;
    }
    fputs(text, stream);
}

void strings_add(struct strings *strings, const char *item)
{
    if (strings->count == strings->capacity) {
        strings->capacity = 2 * strings->capacity + 16;
        strings->items = resize_items(strings->items, strings->capacity, sizeof(char *));
    }
    strings->items[strings->count++] = item;
}

void strings_free(struct strings *strings)
{
    free(strings->items);
    *strings = (struct strings){0};
}

bool equal(const char *a, const char *b)
{
    return strcmp(a, b) == 0;
}

bool start_thread(void *(*work)(void *), void *user)
{
    pthread_t thread;
    const int code = pthread_create(&thread, NULL, work, user);
    if (code == 0)
        pthread_detach(thread);
    errno = code;
    return code == 0;
}

size_t core_count(void)
{
#ifdef __linux__
    cpu_set_t allowed;
    if (sched_getaffinity(0, sizeof allowed, &allowed) == 0)
        return (size_t)CPU_COUNT(&allowed);
#endif
    return max_size((size_t)sysconf(_SC_NPROCESSORS_ONLN), 1);
}

double now_ms(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec * 1e3 + (double)now.tv_nsec / 1e6;
}
