#include "view/events.h"

#include "util/support.h"

#include <ctype.h>

/* The bits of a mouse report's first number. */
enum {
    BUTTON_MASK = 3,
    NO_BUTTON = 3,
    MOTION = 32,
    WHEEL = 64,
};

enum {
    LARGEST_NUMBER = 99999,
};

static void decode_mouse(struct event *event)
{
    const int code = event->numbers[0];
    const int button = code & BUTTON_MASK;
    event->column = event->numbers[1] - 1;
    event->row = event->numbers[2] - 1;
    if (code & WHEEL) {
        event->kind = button < 2 ? EVENT_WHEEL : EVENT_NONE;
        event->key = button == 0 ? KEY_UP : KEY_DOWN;
    } else if (event->key == 'm' || button == NO_BUTTON) {
        event->kind = EVENT_HOVER;
    } else {
        event->kind = code & MOTION ? EVENT_DRAG : EVENT_PRESS;
    }
}

static int key_of(const struct event *event)
{
    if (event->key >= 'A' && event->key <= 'D')
        return KEY_UP + event->key - 'A';
    if (event->key == '~')
        return event->numbers[0] == 5 ? KEY_PAGE_UP : event->numbers[0] == 6 ? KEY_PAGE_DOWN : 0;
    return event->key == 'Z' ? KEY_BACK_TAB : 0;
}

/* A control sequence of ECMA-48: two bytes, numbers between semicolons, and a final byte. */
static size_t decode_sequence(const unsigned char *bytes, size_t size, struct event *event)
{
    size_t at = 2;
    for (event->count = 1; at < size && bytes[at] >= ' ' && bytes[at] < '@'; at++) {
        int *number = &event->numbers[event->count - 1];
        if (isdigit(bytes[at]) && *number <= LARGEST_NUMBER / 10)
            *number = *number * 10 + bytes[at] - '0';
        else if (bytes[at] == ';' && event->count < COUNT(event->numbers))
            event->count++;
    }
    if (at == size)
        return 0;
    event->key = bytes[at];
    if (bytes[2] == '<' && event->count == 3) {
        decode_mouse(event);
    } else if (key_of(event)) {
        event->kind = EVENT_KEY;
        event->key = key_of(event);
    } else {
        event->kind = EVENT_ANSWER;
    }
    return at + 1;
}

size_t event_decode(const unsigned char *bytes, size_t size, struct event *event)
{
    *event = (struct event){0};
    if (size == 0 || (size == 1 && bytes[0] == KEY_ESCAPE))
        return 0;
    if (bytes[0] == KEY_ESCAPE && (bytes[1] == '[' || bytes[1] == 'O'))
        return decode_sequence(bytes, size, event);
    *event = (struct event){EVENT_KEY, bytes[0] == '\r' ? '\n' : bytes[0]};
    return 1;
}
