#include "diffuse/picture.h"

#include <math.h>

extern const gi_source gi_cl_diffuse_colour;

gpuimg_status gi_picture_spread(gi_work *work, const gi_picture *picture, double *spread)
{
    const gpuimg_layout *layout = gpuimg_array_layout(picture->planes[0]);
    gpuimg_array *centred = NULL;
    GI_TRY(gi_array(work, layout, &centred));
    double squares = 0;
    for (unsigned channel = 0; channel < picture->channels; channel++) {
        double mean = 0;
        gi_sums sums;
        GI_TRY(gi_mean_of(work, picture->planes[channel], &mean));
        GI_TRY(gi_axpby(work, 1, picture->planes[channel], 0, NULL, -mean, centred));
        GI_TRY(gi_sums_of(work, centred, centred, &sums));
        squares += sums.aa;
    }
    gi_discard(work, centred);
    *spread = sqrt(squares / (double)(layout->width * layout->height * picture->channels));
    return GPUIMG_OK;
}

double gi_picture_gain(const gi_picture *picture)
{
    return 2 / (picture->highest - picture->lowest) / sqrt(picture->channels);
}

static gpuimg_status change_basis(gi_work *work, const gi_picture *picture, bool forwards)
{
    const double middle = (picture->lowest + picture->highest) / 2;
    const double gain = gi_picture_gain(picture);
    gpuimg_array *const *planes = picture->planes;
    if (picture->channels == 1)
        return gi_axpby(work, forwards ? gain : 1 / gain, planes[0], 0, NULL,
                        forwards ? -middle * gain : middle, planes[0]);

    /* Orthonormal, so that its transpose undoes it. */
    const double opponent[3][3] = {
        {1 / sqrt(3), 1 / sqrt(3), 1 / sqrt(3)},
        {1 / sqrt(2), 0, -1 / sqrt(2)},
        {1 / sqrt(6), -2 / sqrt(6), 1 / sqrt(6)},
    };
    double rows[3][4];
    for (int i = 0; i < 3; i++) {
        for (int j = 0; j < 3; j++)
            rows[i][j] = forwards ? opponent[i][j] * gain : opponent[j][i] / gain;
        rows[i][3] = forwards ? -middle * (rows[i][0] + rows[i][1] + rows[i][2]) : middle;
    }
    const gpuimg_layout *layout = gpuimg_array_layout(planes[0]);
    const gi_grid grid = gi_grid_of(layout);
    gi_program *program = NULL;
    GI_TRY(gi_program_get(work, &gi_cl_diffuse_colour, &program, "#define IS_DOUBLE %d",
                          layout->type == GPUIMG_F64));
#define ROW(i) GI_REALS(layout->type, rows[i][0], rows[i][1], rows[i][2], rows[i][3])
    return GI_LAUNCH(work, program, "change_basis",
                     gi_vector_groups(work, program, layout, layout->type), GI_ARRAY(planes[0]),
                     GI_ARRAY(planes[1]), GI_ARRAY(planes[2]), GI_STRUCT(grid), ROW(0), ROW(1),
                     ROW(2));
}

gpuimg_status gi_picture_normalise(gi_work *work, const gi_picture *picture)
{
    return change_basis(work, picture, true);
}

gpuimg_status gi_picture_restore(gi_work *work, const gi_picture *picture)
{
    return change_basis(work, picture, false);
}
