#include "chain.h"

#include "failure.h"
#include "json.h"

#include <stdlib.h>

gpuimg_status chain_create(struct chain *chain, const struct request *request, gpuimg_error *error)
{
    *chain = (struct chain){
        .request = request,
        .steps = new_items(request->segment_count, sizeof *chain->steps),
        .count = request->segment_count,
    };
    for (size_t i = 0; i < chain->count; i++)
        TRY(from_library(step_create(&chain->steps[i], request, &request->segments[i], error),
                         error));
    return GPUIMG_OK;
}

static gpuimg_status set_sides_of(struct chain *chain, size_t index, const struct sides *sides,
                                  gpuimg_error *error)
{
    struct step *step = &chain->steps[index];
    const char *label = NULL;
    size_t count = 0;
    for (size_t i = 0; i < sides->count; i++) {
        if (sides->items[i].segment != index)
            continue;
        label = side_label(&sides->items[i], chain->request);
        count++;
        TRY(blame(label, step_set_side(step, &sides->items[i], error), error));
    }

    /* The library knows no paths, but bad data can only have come from a side input. */
    const gpuimg_status status = step->job ? gpuimg_job_check(step->job, error) : GPUIMG_OK;
    return status == GPUIMG_ERROR_INPUT && count == 1 ? blame(label, status, error)
                                                      : from_library(status, error);
}

gpuimg_status chain_set_sides(struct chain *chain, const struct sides *sides, gpuimg_error *error)
{
    for (size_t i = 0; i < chain->count; i++)
        TRY(set_sides_of(chain, i, sides, error));
    return GPUIMG_OK;
}

void chain_aim(struct chain *chain, const gpuimg_format *format)
{
    for (size_t i = 0; i < chain->count; i++)
        step_aim(&chain->steps[i], i + 1 == chain->count ? format : NULL);
}

void chain_rewind(struct chain *chain)
{
    for (size_t i = 0; i < chain->count; i++)
        if (chain->steps[i].job)
            gpuimg_job_rewind(chain->steps[i].job);
    gpuimg_array_release(chain->resident.samples);
    free((void *)chain->resident.atoms);
    chain->resident = (gpuimg_volume){0};
}

bool chain_gives_frames(const struct chain *chain)
{
    for (size_t i = 0; i < chain->count; i++)
        if (step_gives_frames(&chain->steps[i]))
            return true;
    return false;
}

bool chain_needs_device(const struct chain *chain)
{
    for (size_t i = 0; i < chain->count; i++)
        if (chain->steps[i].job)
            return true;
    return false;
}

const char *chain_excerpt(const struct chain *chain)
{
    for (size_t i = 0; i < chain->count; i++)
        if (chain->steps[i].job && gpuimg_job_excerpt(chain->steps[i].job))
            return gpuimg_job_excerpt(chain->steps[i].job);
    return NULL;
}

static const gpuimg_record *figures_of(const struct step *step)
{
    return step->job ? gpuimg_job_figures(step->job) : NULL;
}

char *chain_figures(const struct chain *chain, size_t count)
{
    struct builder builder;
    struct json json = {.stream = builder_begin(&builder)};
    const struct step *end = chain->steps + count;
    for (const struct step *step = chain->steps; step < end; step++) {
        const gpuimg_field *field = NULL;
        for (size_t i = 0; (field = gpuimg_record_at(figures_of(step), i)); i++) {
            const struct step *later = step + 1;
            while (later < end && !gpuimg_record_find(figures_of(later), field->name))
                later++;
            if (later == end)
                json_field(&json, field);
        }
    }
    return builder_end(&builder);
}

void chain_destroy(struct chain *chain)
{
    chain_rewind(chain);
    for (size_t i = 0; i < chain->count; i++)
        gpuimg_job_destroy(chain->steps[i].job);
    free(chain->steps);
    *chain = (struct chain){0};
}
