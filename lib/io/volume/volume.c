/* The checks that all readers of volumes share. */
#include "io/volume/volume.h"

#include "base/size.h"

#include <inttypes.h>
#include <math.h>

/* Of the cell that three axes of length 1 span. */
#define SMALLEST_CELL 1e-9

gpuimg_status gi_volume_check_limits(const gpuimg_reader *reader, const size_t size[4],
                                     gpuimg_error *error)
{
    size_t count = 1;
    bool fits = true;
    for (size_t i = 0; i < 4; i++) {
        if (size[i] == 0)
            return GI_BAD_FILE(error, "the volume is empty (%zux%zux%zu)", size[0], size[1],
                               size[2]);
        fits = fits && gi_checked_mul(count, size[i], &count);
    }
    if (fits && count <= reader->params.max_pixels && count <= SIZE_MAX / 1024) {
        gi_reader_allow_pixels(reader, count);
        return GPUIMG_OK;
    }
    return GI_BAD_FILE(error,
                       "a volume of %zux%zux%zu%s is over the limit of %" PRIu64
                       " points; raise it with `max-pixels`",
                       size[0], size[1], size[2], size[3] > 1 ? " with all its data sets" : "",
                       reader->params.max_pixels);
}

gpuimg_status gi_volume_choose_set(const gpuimg_read_params *params, size_t sets, size_t *set,
                                   gpuimg_error *error)
{
    if (params->orbital)
        return GI_BAD_FILE(error,
                           "the file lists no orbitals, and has %zu data set%s; drop `orbital`%s",
                           sets, sets == 1 ? "" : "s", sets == 1 ? "" : " and use `dataset`");
    if (params->dataset > sets && sets == 1)
        return GI_BAD_FILE(error, "there is no data set %zu: the file has only one; drop `dataset`",
                           params->dataset);
    if (params->dataset > sets)
        return GI_BAD_FILE(error, "there is no data set %zu; give `dataset` from 1 to %zu",
                           params->dataset, sets);
    if (sets > 1 && !params->dataset && params->mode != GPUIMG_READ_IMAGES)
        gi_warn(&params->warnings, "the file has several data sets, and only the first was read; "
                                   "choose one with `dataset`");
    *set = params->dataset ? params->dataset - 1 : 0;
    return GPUIMG_OK;
}

gpuimg_status gi_volume_check_placement(const gpuimg_volume *volume, gpuimg_error *error)
{
    double a[3][3];
    for (size_t i = 0; i < 3; i++) {
        const double *axis = volume->axes[i];
        const double length = hypot(hypot(axis[0], axis[1]), axis[2]);
        if (!isfinite((float)length) || !isfinite((float)volume->origin[i]))
            return GI_BAD_FILE(error, "the origin or an axis is not finite; correct the header");
        for (size_t j = 0; j < 3; j++)
            a[i][j] = (float)length > 0 ? axis[j] / length : 0;
    }
    const double cell = a[0][0] * (a[1][1] * a[2][2] - a[1][2] * a[2][1]) -
                        a[0][1] * (a[1][0] * a[2][2] - a[1][2] * a[2][0]) +
                        a[0][2] * (a[1][0] * a[2][1] - a[1][1] * a[2][0]);
    if (fabs(cell) < SMALLEST_CELL)
        return GI_BAD_FILE(error, "the three axes span no volume: one is zero, or they lie in a "
                                  "plane; correct the header");
    return GPUIMG_OK;
}
