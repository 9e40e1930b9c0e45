#include "mesh/surfaces.h"

#include "base/size.h"

#include <float.h>

/* For an orbital or a density, this comes near the levels that chemists choose. */
static const double default_fraction = 0.8;

/* Warm for positive lobes and cool for negative ones, as the phases 0 and pi are. */
static const uint32_t warm[] = {0xf28c28, 0xe04838, 0xd84890, 0xe6cc40};
static const uint32_t cool[] = {0x24a4d0, 0x4060d8, 0x2cb088, 0x8468dc};
static const uint32_t plain[] = {0x62a4dc, 0xf2a02c, 0xe8553e, 0x58b858, 0x8468dc, 0x2cb0a0};

static bool has_negative_lobe(const gi_level_request *request, gi_extremes range, double level)
{
    return request->is_molecular && level > 0 && range.minimum < -level;
}

/* A field has lobes if it reaches below the negative of the level that they would have. */
static gpuimg_status enclose(gi_work *work, const gi_field *field, gi_extremes range,
                             const gi_level_request *request, double *level)
{
    const double fraction = request->fraction > 0 ? request->fraction : default_fraction;
    const bool is_wave = field->form != GI_REAL || request->lobes == GI_LOBES_BOTH;
    if (is_wave || (request->is_molecular && range.minimum < 0)) {
        const gi_content wave = {true, request->power ? request->power : 2, request->fraction == 0};
        GI_TRY(gi_level_enclosing(work, field, range, wave, fraction, level));
        if (is_wave || has_negative_lobe(request, range, *level))
            return GPUIMG_OK;
    }
    const gi_content density = {false, request->power ? request->power : 1, request->fraction == 0};
    return gi_level_enclosing(work, field, range, density, fraction, level);
}

/* Rounded to a number that is easy to quote, unless that would lose the surface. */
static double rounded(double level, double tolerance, gi_extremes range)
{
    const double exponent = floor(log10(tolerance));
    const double power = pow(10, fabs(exponent));
    const double tidy = exponent < 0 ? rint(level * power) / power : rint(level / power) * power;
    return tidy > range.minimum && tidy < fmax(range.maximum, -range.minimum) ? tidy : level;
}

gpuimg_status gi_choose_level(gi_work *work, const gi_field *field, gi_extremes range,
                              gi_level_request *request)
{
    if (request->count > 0)
        return GPUIMG_OK;
    double *level = &request->levels[request->count++];
    if (request->fraction > 0)
        return enclose(work, field, range, request, level);
    if (request->is_molecular || field->form != GI_REAL || request->lobes == GI_LOBES_BOTH) {
        GI_TRY(enclose(work, field, range, request, level));
        *level = rounded(*level, fmin(*level, range.maximum - range.minimum) / 10, range);
        return GPUIMG_OK;
    }
    GI_TRY(gi_otsu_level(work, field, &range, level));
    *level = rounded(*level, (range.maximum - range.minimum) / 1000, range);
    return GPUIMG_OK;
}

/* At the very end of the range every point would be inside, so there those on the level are not. */
static void add_surface(gi_surfaces *surfaces, gi_extremes range, float sign, double value)
{
    float level = sign * (float)value;
    if (level == (sign > 0 ? range.minimum : -range.maximum))
        level = level == 0 ? FLT_MIN : nextafterf(level, INFINITY);
    for (size_t i = 0; i < surfaces->count; i++)
        if (surfaces->list[i].sign == sign && surfaces->list[i].level == level)
            return;
    surfaces->list[surfaces->count++] = (gi_surface){sign, level};
}

/* Beyond a negative level is below it, unless that is where the field's surroundings are. */
static gpuimg_status find_side(gi_work *work, const gi_field *field,
                               const gi_level_request *request, double level, float *sign)
{
    *sign = request->inside == GI_INSIDE_BELOW ? -1 : 1;
    if (request->inside != GI_INSIDE_AUTO || level >= 0 || field->form != GI_REAL)
        return GPUIMG_OK;
    int corners = 0;
    if (!request->is_molecular)
        GI_TRY(gi_corners_below(work, field, level, &corners));
    *sign = corners > 4 ? 1 : -1;
    return GPUIMG_OK;
}

static void colour_surfaces(gi_surfaces *surfaces)
{
    bool has_both_sides = false;
    for (size_t i = 1; i < surfaces->count; i++)
        has_both_sides |= surfaces->list[i].sign != surfaces->list[0].sign;
    size_t positives = 0;
    size_t negatives = 0;
    for (gi_surface *s = surfaces->list; s < surfaces->list + surfaces->count; s++) {
        if (s->sign < 0)
            s->colour = cool[negatives++ % GI_COUNT(cool)];
        else if (has_both_sides)
            s->colour = warm[positives++ % GI_COUNT(warm)];
        else
            s->colour = plain[positives++ % GI_COUNT(plain)];
    }
}

gpuimg_status gi_choose_surfaces(gi_work *work, const gi_field *field, gi_extremes range,
                                 const gi_level_request *request, gi_surfaces *surfaces)
{
    const bool may_have_lobes =
        request->lobes == GI_LOBES_AUTO && request->inside == GI_INSIDE_AUTO;
    surfaces->count = 0;
    surfaces->has_lobes = false;
    for (size_t i = 0; i < request->count; i++) {
        const double level = request->levels[i];
        const bool has_lobes = request->lobes == GI_LOBES_BOTH ||
                               (may_have_lobes && has_negative_lobe(request, range, level));
        if (has_lobes && level != 0 && field->form == GI_REAL) {
            add_surface(surfaces, range, 1, fabs(level));
            add_surface(surfaces, range, -1, -fabs(level));
            surfaces->has_lobes = true;
        } else {
            float sign = 1;
            GI_TRY(find_side(work, field, request, level, &sign));
            add_surface(surfaces, range, sign, level);
        }
    }
    colour_surfaces(surfaces);
    return GPUIMG_OK;
}

bool gi_is_outer(const gi_surfaces *surfaces, const gi_surface *surface)
{
    for (const gi_surface *s = surfaces->list; s < surfaces->list + surfaces->count; s++)
        if (s->sign == surface->sign && s->level > surface->level && s->size.triangles > 0)
            return true;
    return false;
}
