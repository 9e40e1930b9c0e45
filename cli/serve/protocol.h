/*
 * The protocol between a client and the server. Every message begins with its topic.
 *
 *     client                                server
 *     HELLO: its build, device and line     WELCOME with the device's name, or REFUSAL with why
 *     WORK                                  RESULT, with any PROGRESS, LOG or COMPILING before it
 *     NEXT or ENOUGH, after each result     RESULT, and so on until the outcome
 *     WORK, and so on
 *
 * Either side hangs up on anything else, and the client then does the work itself.
 */
#ifndef CLI_SERVE_PROTOCOL_H
#define CLI_SERVE_PROTOCOL_H

#include "exec/side_inputs.h"
#include "exec/work.h"
#include "serve/content.h"

/* Every version knows the first five, and finds the build at the start of a HELLO. */
enum topic {
    TOPIC_NONE,
    TOPIC_STATUS, /* and the answer, with a line of JSON */
    TOPIC_STOP,
    TOPIC_REFUSAL,
    TOPIC_HELLO,

    TOPIC_WELCOME,
    TOPIC_WORK,
    TOPIC_RESULT,
    TOPIC_NEXT,
    TOPIC_ENOUGH,
    TOPIC_PROGRESS,
    TOPIC_LOG,
    TOPIC_COMPILING, /* with a text as it begins, and none as it ends */
};

enum topic wire_topic(struct wire *wire, enum topic topic);

/* Sends a message of a topic and a text, which may be NULL. */
bool send_note(int socket, enum topic topic, const char *text, bool may_wait);

/* How a HELLO begins. The contents of the line's side inputs follow. */
struct hello {
    char *build;      /* see build_name */
    char *setting;    /* see setting_name */
    char *choice;     /* of a device */
    char **arguments; /* ends with NULL; a reader frees the list */
};

void wire_hello(struct wire *wire, struct hello *hello);
void wire_side_inputs(struct wire *wire, const struct side_inputs *sides);

/* All but its input, which follows; then come a flag, and if that is set, its side inputs. */
void wire_work_item(struct wire *wire, struct work_item *work);

/* An image that shows its input is read with the metadata of `origin`. */
void wire_work_result(struct wire *wire, struct work_result *result, const gpuimg_data *origin);

/* Tells this program from any other version or build of it. The caller frees the name. */
char *build_name(void);

/* All besides --device that decides which device there is, and how it works. The caller frees it.
 */
char *setting_name(const struct request *request);

#endif
