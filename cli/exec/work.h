/*
 * Work items and work results: the boundary between file work and device work. Both are in host
 * memory and hold no path, so the device may be this process's or a server's.
 */
#ifndef CLI_EXEC_WORK_H
#define CLI_EXEC_WORK_H

#include "exec/side_inputs.h"

/* One run of the line's commands. */
struct work_item {
    gpuimg_data *input;                 /* NULL for a generator */
    bool is_first;                      /* of its file, so that the pipeline is rewound */
    char *live_value;                   /* of the live option; only the first brings the input */
    const gpuimg_format *output_format; /* NULL if the input decides */
    struct side_inputs sides;           /* all of the line's, if any has changed; otherwise none */
};

/* A record's fields as they will be written. Each text is NULL if nobody needs it. */
struct fields {
    char *json;                   /* members, without braces */
    char *csv_names, *csv_values; /* cells, each after a comma */
};

/* A result; or the outcome, which ends every run. */
struct work_result {
    gpuimg_kind kind;       /* GPUIMG_NOTHING for the outcome */
    size_t segment, output; /* whose result it is */

    gpuimg_data *data;                /* an image, a volume, a mesh or a table */
    gpuimg_convert_params conversion; /* still to be applied to the image, unless its size is 0 */
    bool shows_input;                 /* so that the input's metadata applies */
    struct fields record;             /* of the outcome: the figures of a run that found nothing */

    char *part; /* these three as in gpuimg_result */
    bool is_blank, is_empty;
    char *figures;  /* JSON members for the report; NULL if there is none */
    char *warnings; /* since the last result; see warnings.h */
    double compute_ms;
    double fetch_ms;    /* to bring it to the host */
    gpuimg_error error; /* of the outcome */

    void *storage; /* if set, the texts and pixels above lie in it */
    void (*free_storage)(void *storage);
};

/* The callbacks of a run, which are called on its thread. */
struct receiver {
    /* Takes the result over. Returns false to end the run. */
    bool (*put)(void *user, struct work_result *result);
    void (*progress)(void *user, double fraction);
    void *user;
    struct pinned_pool *pool;         /* for its images; may be NULL */
    bool (*is_cancelled)(void *user); /* may be NULL */
};

/* These free what the struct owns, and zero it. */
void work_item_free(struct work_item *work);
void work_result_free(struct work_result *result);

/* Roughly how much host memory it holds. */
size_t data_bytes(const gpuimg_data *data);

struct fields fields_of(const gpuimg_record *record, bool is_row);

#endif
