/* Setting up a job. None of this needs a device. */
#include "job/job.h"

#include "base/image.h"

#include <stdlib.h>
#include <string.h>

static gpuimg_status set_defaults(gpuimg_job *job, gpuimg_error *error)
{
    size_t count = 0;
    while (gpuimg_operation_option(job->operation, count))
        count++;
    job->settings = calloc(count + 1, sizeof *job->settings);
    job->state = calloc(1, job->operation->methods->state_size + 1);
    job->history = calloc(1, job->operation->methods->history_size + 1);
    job->parsed = calloc(1, job->operation->methods->parsed_size + 1);
    if (!job->settings || !job->state || !job->history || !job->parsed)
        return GI_NO_MEMORY(error);
    job->setting_count = count;

    for (size_t i = 0; i < count; i++) {
        const gpuimg_option *option = &job->operation->options[i];
        if (option->fallback)
            GI_TRY(gi_setting_parse(option, option->fallback, &job->settings[i], error));
    }
    return GPUIMG_OK;
}

gpuimg_status gpuimg_job_create(const gpuimg_operation *operation, gpuimg_job **job,
                                gpuimg_error *error)
{
    *job = NULL;
    if (!operation)
        return GI_FAIL(error, GPUIMG_ERROR_USAGE, "there is no such operation");
    *job = malloc(sizeof **job);
    if (!*job)
        return GI_NO_MEMORY(error);
    **job = (gpuimg_job){.operation = operation, .wanted = 1};
    const gpuimg_status status = set_defaults(*job, error);
    if (status != GPUIMG_OK) {
        gpuimg_job_destroy(*job);
        *job = NULL;
    }
    return status;
}

void gi_job_unprepare(gpuimg_job *job)
{
    gi_work_end(&job->prepared, GPUIMG_OK);
    job->prepared.device = NULL;
}

static void forget_parsed(gpuimg_job *job)
{
    const struct gpuimg_methods *methods = job->operation->methods;
    job->is_checked = false;
    job->excerpt.lines[0] = '\0';
    if (job->parsed && methods->forget)
        methods->forget(job->parsed);
    if (job->parsed)
        memset(job->parsed, 0, methods->parsed_size);
}

void gpuimg_job_destroy(gpuimg_job *job)
{
    if (!job)
        return;
    gi_job_unprepare(job);
    forget_parsed(job);
    for (size_t i = 0; i < job->setting_count; i++)
        gi_setting_clear(&job->settings[i]);
    gi_record_clear(&job->figures);
    free(job->settings);
    free(job->state);
    free(job->history);
    free(job->parsed);
    free(job);
}

static gpuimg_status find_option(const gpuimg_job *job, const char *name, size_t *index,
                                 gpuimg_error *error)
{
    const gpuimg_option *option = gpuimg_operation_find_option(job->operation, name);
    if (!option)
        return GI_FAIL(error, GPUIMG_ERROR_USAGE, "%s has no option '%s'", job->operation->name,
                       name);
    *index = (size_t)(option - job->operation->options);
    return GPUIMG_OK;
}

/* Takes over `setting`, which replaces the option's value, or follows those of one that repeats. */
static gpuimg_status store_setting(gpuimg_job *job, size_t index, gi_setting *setting,
                                   gpuimg_error *error)
{
    if (!job->operation->options[index].is_live)
        gi_job_unprepare(job);
    forget_parsed(job);
    gi_setting *place = &job->settings[index];
    if (job->operation->options[index].repeats && place->given) {
        while (place->next)
            place = place->next;
        place = place->next = calloc(1, sizeof *place);
    }
    gi_setting_clear(place ? place : setting);
    if (!place)
        return GI_NO_MEMORY(error);
    *place = *setting;
    return GPUIMG_OK;
}

gpuimg_status gpuimg_job_set(gpuimg_job *job, const char *name, const char *value,
                             gpuimg_error *error)
{
    size_t index = 0;
    GI_TRY(find_option(job, name, &index, error));
    gi_setting setting = {.given = true};
    GI_TRY(gi_setting_parse(&job->operation->options[index], value, &setting, error));
    return store_setting(job, index, &setting, error);
}

gpuimg_status gpuimg_job_set_number(gpuimg_job *job, const char *name, double number,
                                    gpuimg_error *error)
{
    return gpuimg_job_set_numbers(job, name, &number, 1, error);
}

gpuimg_status gpuimg_job_set_numbers(gpuimg_job *job, const char *name, const double *numbers,
                                     size_t count, gpuimg_error *error)
{
    size_t index = 0;
    GI_TRY(find_option(job, name, &index, error));
    const gpuimg_option_type type = job->operation->options[index].type;
    if (type == GPUIMG_OPTION_FLAG && count == 1)
        return *numbers != 0 ? gpuimg_job_set(job, name, NULL, error)
                             : gpuimg_job_unset(job, name, error);
    char *text = gi_setting_format(type, numbers, count);
    const gpuimg_status status =
        text ? gpuimg_job_set(job, name, text, error) : GI_NO_MEMORY(error);
    free(text);
    return status;
}

gpuimg_status gpuimg_job_unset(gpuimg_job *job, const char *name, gpuimg_error *error)
{
    size_t index = 0;
    GI_TRY(find_option(job, name, &index, error));
    const gpuimg_option *option = &job->operation->options[index];
    gi_setting setting = {0};
    if (option->fallback)
        GI_TRY(gi_setting_parse(option, option->fallback, &setting, error));
    gi_setting_clear(&job->settings[index]);
    return store_setting(job, index, &setting, error);
}

gpuimg_status gi_job_set_side(gpuimg_job *job, const char *option, const char *name,
                              const gpuimg_image *samples, const gpuimg_volume *volume,
                              gpuimg_error *error)
{
    size_t index = 0;
    GI_TRY(find_option(job, option, &index, error));
    const gpuimg_option *found = &job->operation->options[index];
    const bool takes_volume = found->type == GPUIMG_OPTION_VOLUME ||
                              (found->type != GPUIMG_OPTION_GRID &&
                               gpuimg_operation_takes(job->operation, GPUIMG_VOLUME));
    if (!gpuimg_option_is_side_input(found) ||
        (volume ? !takes_volume : found->type == GPUIMG_OPTION_VOLUME))
        return GI_FAIL(error, GPUIMG_ERROR_USAGE, "`%s` does not take %s", option,
                       volume ? "a volume" : "an image");
    if (found->is_named != (name != NULL))
        return GI_FAIL(error, GPUIMG_ERROR_USAGE, "`%s` takes %s name for its image", option,
                       name ? "no" : "a");
    gi_setting setting = {.given = true, .volume = volume ? *volume : (gpuimg_volume){0}};
    setting.volume.samples = NULL;
    setting.volume.atoms = NULL;
    setting.volume.atom_count = 0;
    GI_TRY(gi_image_copy(samples, &setting.image, error));
    setting.text = name ? strdup(name) : NULL;
    if (name && !setting.text) {
        gi_setting_clear(&setting);
        return GI_NO_MEMORY(error);
    }
    return store_setting(job, index, &setting, error);
}

gpuimg_status gpuimg_job_set_named_image(gpuimg_job *job, const char *option, const char *name,
                                         const gpuimg_image *image, gpuimg_error *error)
{
    return gi_job_set_side(job, option, name, image, NULL, error);
}

gpuimg_status gpuimg_job_set_image(gpuimg_job *job, const char *name, const gpuimg_image *image,
                                   gpuimg_error *error)
{
    return gi_job_set_side(job, name, NULL, image, NULL, error);
}

gpuimg_status gpuimg_job_set_volume(gpuimg_job *job, const char *name,
                                    const gpuimg_host_volume *volume, gpuimg_error *error)
{
    return gi_job_set_side(job, name, NULL, &volume->samples, &volume->volume, error);
}

gpuimg_status gpuimg_job_want(gpuimg_job *job, const char *output, gpuimg_error *error)
{
    for (size_t i = 0; job->operation->outputs[i].name; i++) {
        if (strcmp(job->operation->outputs[i].name, output) == 0) {
            gi_job_unprepare(job);
            job->wanted |= 1U << i;
            return GPUIMG_OK;
        }
    }
    return GI_FAIL(error, GPUIMG_ERROR_USAGE, "%s has no output '%s'", job->operation->name,
                   output);
}

void gpuimg_job_prefer_type(gpuimg_job *job, gpuimg_type type)
{
    if (type == GPUIMG_U32)
        type = 0;
    if (type != job->preferred)
        gi_job_unprepare(job);
    job->preferred = type;
}

void gpuimg_job_prefer_range(gpuimg_job *job, double low, double high)
{
    job->low = low;
    job->high = high;
}

void gpuimg_job_prefer_mesh(gpuimg_job *job, bool mesh)
{
    job->prefers_mesh = mesh;
}

void gpuimg_job_describe_input(gpuimg_job *job, const gpuimg_input_info *info)
{
    const gpuimg_input_info old = job->input_info;
    gi_params_copy(&job->input_info, sizeof job->input_info, info);
    if (job->input_info.has_data_band != old.has_data_band ||
        job->input_info.is_multiband != old.is_multiband)
        gi_job_unprepare(job);
}

void gpuimg_job_set_warning_handler(gpuimg_job *job, gpuimg_warning_handler handler)
{
    job->warnings = handler;
}

gpuimg_status gpuimg_job_check(gpuimg_job *job, gpuimg_error *error)
{
    const struct gpuimg_methods *methods = job->operation->methods;
    if (job->is_checked)
        return GPUIMG_OK;
    forget_parsed(job);
    if (methods->check)
        GI_TRY(methods->check(job->settings, error));
    if (methods->parse)
        GI_TRY(methods->parse(job->settings, job->parsed, &job->excerpt, error));
    job->is_checked = true;
    return GPUIMG_OK;
}

bool gi_job_uses_origin(const gpuimg_job *job)
{
    const struct gpuimg_methods *methods = job->operation->methods;
    return methods->uses_origin && methods->uses_origin(job->settings, job->parsed, job->wanted);
}

const char *gpuimg_job_excerpt(const gpuimg_job *job)
{
    return job->excerpt.lines[0] ? job->excerpt.lines : NULL;
}

bool gpuimg_job_takes_f64(const gpuimg_job *job)
{
    const struct gpuimg_methods *methods = job->operation->methods;
    return methods->takes_f64 && methods->takes_f64(job->settings);
}

bool gpuimg_job_takes_u32(const gpuimg_job *job)
{
    return job->operation->methods->takes_u32;
}

gpuimg_effect gpuimg_job_effect(const gpuimg_job *job)
{
    const struct gpuimg_methods *methods = job->operation->methods;
    const gpuimg_effect effect =
        methods->effect_of ? methods->effect_of(job->settings) : methods->effect;
    return effect != GPUIMG_EFFECT_COPIES ? effect : GPUIMG_EFFECT_KEEPS_UNITS;
}

bool gpuimg_job_gives_frames(const gpuimg_job *job)
{
    const struct gpuimg_methods *methods = job->operation->methods;
    return methods->gives_frames && methods->gives_frames(job->settings);
}

void gpuimg_job_rewind(gpuimg_job *job)
{
    memset(job->history, 0, job->operation->methods->history_size);
}

const gpuimg_record *gpuimg_job_figures(const gpuimg_job *job)
{
    return &job->figures;
}
