#include "args/arguments.h"

#include "args/commands.h"

#include <string.h>

static void add_option(struct strings *arguments, const gpuimg_option *option, const char *value)
{
    const bool is_short = option->letter && (option->positional || equal(option->name, "output"));
    strings_add(arguments,
                is_short ? new_text("-%c", option->letter) : new_text("--%s", option->name));
    if (option->type != GPUIMG_OPTION_FLAG)
        strings_add(arguments, value);
}

static bool looks_like_option(const char *word)
{
    return (word[0] == '-' && word[1]) || equal(word, "+");
}

/* Adds the segment's own options, and to `words` what goes without a name. */
static void add_own_options(struct strings *arguments, const struct segment *segment,
                            struct strings *words)
{
    for (size_t i = 0; i < option_count(segment->command); i++) {
        const gpuimg_option *option = gpuimg_operation_option(segment->command, i);
        const struct strings *values = &segment->values[i];
        bool is_bare = option->positional;
        for (size_t k = 0; k < values->count; k++)
            is_bare &= !option->letter || !looks_like_option(values->items[k]);
        for (size_t k = 0; k < values->count; k++) {
            if (is_bare)
                strings_add(words, values->items[k]);
            else
                add_option(arguments, option, values->items[k]);
        }
    }
    for (size_t i = 1; i < output_count(segment->command); i++) {
        const gpuimg_option option = output_option(gpuimg_operation_output(segment->command, i));
        if (segment->outputs[i])
            add_option(arguments, &option, segment->outputs[i]);
    }
}

static void add_words(struct strings *arguments, const struct strings *words)
{
    for (size_t i = 0; i < words->count; i++)
        strings_add(arguments, words->items[i]);
}

/* `inputs` is empty but for the last segment, which alone can have words that need "--". */
static void add_segment(struct strings *arguments, const struct segment *segment,
                        const struct strings *inputs, const char *without)
{
    struct strings words = {0};
    strings_add(arguments, segment->command->name);
    add_own_options(arguments, segment, &words);
    add_words(&words, inputs);
    bool needs_dashes = false;
    for (size_t i = 0; i < words.count; i++)
        needs_dashes |= looks_like_option(words.items[i]);
    if (!needs_dashes)
        add_words(arguments, &words);
    for (size_t i = 0; i < segment->shared_count; i++)
        if (!equal(segment->shared[i].option->name, without))
            add_option(arguments, segment->shared[i].option, segment->shared[i].value);
    if (needs_dashes) {
        strings_add(arguments, "--");
        add_words(arguments, &words);
    }
    strings_free(&words);
}

char **request_arguments(const struct request *request, const char *without)
{
    struct strings arguments = {0};
    for (size_t i = 0; i < request->segment_count; i++) {
        const bool is_last = i + 1 == request->segment_count;
        add_segment(&arguments, &request->segments[i],
                    is_last ? &request->inputs : &(struct strings){0}, without);
        strings_add(&arguments, is_last ? NULL : "+");
    }
    return (char **)arguments.items;
}
