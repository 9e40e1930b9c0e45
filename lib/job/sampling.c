#include "job/sampling.h"

#include "base/image.h"
#include "base/vector.h"
#include "job/job.h"

#include <math.h>

static bool has_physical_length(const gpuimg_job *job)
{
    for (size_t i = 0; i < job->setting_count; i++)
        if (job->settings[i].unit > 0)
            return true;
    return false;
}

/* Division leaves 0.3 / 0.1 just short of 3, which would cost a disk its rim. */
static double snapped(double number)
{
    return fabs(number - round(number)) <= 1e-6 * fabs(number) ? round(number) : number;
}

gi_sampling gi_sampling_of(const gpuimg_job *job, const gpuimg_layout *layout)
{
    const gpuimg_volume *volume = job->volume;
    gi_sampling grid = {
        .depth = volume && layout ? layout->height / job->slice_height : job->input_info.depth,
        .unit = volume ? volume->unit : job->input_info.unit,
        .origin = job->origin.layout,
    };
    const bool is_scaled = volume || grid.depth > 0 || has_physical_length(job);
    for (size_t i = 0; i < 3; i++) {
        const double step =
            volume ? gi_length(gi_vector_of(volume->axes[i])) : job->input_info.spacing[i];
        grid.spacing[i] = step > 0 ? step : 1;
        grid.aspect[i] = is_scaled && step > 0 ? snapped(step / grid.spacing[0]) : 1;
    }
    return grid;
}

bool gi_same_sampling(const gi_sampling *a, const gi_sampling *b)
{
    bool is_same = a->depth == b->depth && a->unit == b->unit &&
                   gi_same_storage(&a->origin, &b->origin) && a->origin.maxval == b->origin.maxval;
    for (size_t i = 0; i < 3; i++)
        is_same &= a->spacing[i] == b->spacing[i];
    return is_same;
}

gpuimg_status gi_resolve_lengths(gpuimg_job *job, gpuimg_error *error)
{
    const gi_sampling grid = gi_sampling_of(job, NULL);
    for (size_t i = 0; i < job->setting_count; i++) {
        const gpuimg_option *option = &job->operation->options[i];
        gi_setting *setting = &job->settings[i];
        if (setting->unit == 0)
            continue;
        if (grid.unit == 0)
            return GI_FAIL(error, GPUIMG_ERROR_INPUT,
                           "`%s` has a unit, and the size of a pixel is unknown; give it with "
                           "`spacing` such as 0.1,0.1,0.3um",
                           option->name);
        const double pixels =
            snapped(setting->length * setting->unit / grid.unit / grid.spacing[0]);
        if (!(pixels >= option->min && pixels <= option->max))
            return GI_FAIL(error, GPUIMG_ERROR_INPUT,
                           "`%s` comes to %.6g pixels, and must be from %.15g to %.15g; check its "
                           "unit and the `spacing`",
                           option->name, pixels, option->min, option->max);
        setting->number = pixels;
    }
    return GPUIMG_OK;
}
