/* Output names with fields, as in "out/{stem}-{frame}.png". "{{" is a plain brace. */
#ifndef CLI_PLAN_TEMPLATE_H
#define CLI_PLAN_TEMPLATE_H

#include "plan/inputs.h"

struct template_facts {
    bool names_input; /* has a field that differs from one input to the next */
    bool names_frame;
};

/* Refuses a field that does not exist. */
gpuimg_status template_check(const char *template, struct template_facts *facts,
                             gpuimg_error *error);

/* Fills in a checked template. The caller frees the result. */
char *template_fill(const char *template, const struct input *input, size_t frame);

#endif
