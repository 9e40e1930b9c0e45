/* Decodes what a terminal sends: keys, mouse reports in xterm's SGR form, and answers to queries.
 */
#ifndef CLI_VIEW_EVENTS_H
#define CLI_VIEW_EVENTS_H

#include <stdbool.h>
#include <stddef.h>

enum event_kind {
    EVENT_NONE, /* a sequence that means nothing here */
    EVENT_KEY,
    EVENT_PRESS,
    EVENT_DRAG,
    EVENT_HOVER,
    EVENT_WHEEL,
    EVENT_ANSWER,
    EVENT_REDRAW, /* the window has another size, or the program was stopped for a while */
    EVENT_HANGUP,
};

/* Other keys are their characters. */
enum key {
    KEY_ESCAPE = 0x1b,
    KEY_DELETE = 0x7f,
    KEY_UP = 0x100,
    KEY_DOWN,
    KEY_RIGHT,
    KEY_LEFT,
    KEY_BACK_TAB,
    KEY_PAGE_UP,
    KEY_PAGE_DOWN,
};

struct event {
    enum event_kind kind;
    int key;         /* or the last character of an answer; for the wheel, KEY_UP or KEY_DOWN */
    int column, row; /* of the pointer, from 0 */
    int numbers[24]; /* of an answer */
    size_t count;
};

/* Decodes the first event. Returns the bytes that it takes, or 0 if more must come. */
size_t event_decode(const unsigned char *bytes, size_t size, struct event *event);

#endif
