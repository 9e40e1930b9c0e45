/* The fits work in the survey's normalised units, and the results are converted at the end. */
#include "noise/estimate.h"

#include "base/size.h"
#include "noise/colour.h"
#include "noise/curve.h"
#include "noise/spectrum.h"

#include <math.h>
#include <stdlib.h>

/* Below this variance lies the rounding of floats. */
static const double least_variance = 1e-13;

/* One estimate. The lists have room for the blocks of any level. */
typedef struct estimator {
    const gi_work *work;
    const gi_survey *survey;
    unsigned first, count;
    gi_basis basis;
    bool is_sparse; /* single photons on black, whose blocks count although they are partly flat */
    gi_reading *readings[3], *spare;
    float *scratch;
} estimator;

/* The weights of the three channels in a component. */
static void weights_of(const estimator *e, unsigned component, double weights[3])
{
    for (unsigned c = 0; c < 3; c++)
        weights[c] = e->count == 3 ? e->basis.rows[component][c] : c == e->first;
}

/* NaN if a sample is missing. */
static double brightness_of(const estimator *e, const gi_block *block)
{
    if (e->count == 1)
        return block->mean[e->first];
    const double *row = e->basis.rows[0];
    return (row[0] * block->mean[0] + row[1] * block->mean[1] + row[2] * block->mean[2]) /
           gi_luminance_gain(&e->basis);
}

/* Clipping a fraction f of Gaussian samples leaves about (1 - f)^1.6 of their variance. */
static float retained_in(const estimator *e, const gi_block *block)
{
    double retained = 0;
    for (unsigned c = 0; c < e->count; c++) {
        const float unclipped = block->unclipped[e->first + c];
        const double weight = e->basis.rows[0][c];
        retained += weight * weight * (unclipped < 1 ? powf(unclipped, 1.6F) : 1);
    }
    return e->is_sparse ? 1 : (float)retained;
}

static gi_reading reading_of(const estimator *e, const gi_block *block, size_t level,
                             const double weights[3])
{
    /* Binning has divided the variance of white noise by this. */
    const double binned = (double)(1 << 2 * level);
    gi_reading reading = {.brightness = (float)brightness_of(e, block)};
    for (int band = 0; band < GI_BANDS; band++) {
        const struct gi_moments *moments = &block->bands[band];
        const double energy =
            e->count == 1 ? moments->squares[e->first] : gi_covariance(moments, weights, weights);
        reading.energies[band] = energy > 0 ? (float)(binned * energy) : 0;
    }
    return reading;
}

static bool is_constant(const estimator *e, const gi_block *block)
{
    const float *variances = block->variance + e->first;
    return !((e->count == 1 ? variances[0] : variances[0] + variances[1] + variances[2]) > 0);
}

static bool has_flat_patch(const estimator *e, const gi_block *block)
{
    const float *flags = block->has_flat_patch + e->first;
    return flags[0] && (e->count == 1 || (flags[1] && flags[2]));
}

/* Fills in each component's readings of the blocks that can show noise, and returns their number.
 */
static size_t read_level(const estimator *e, size_t level, unsigned components)
{
    double weights[3][3];
    for (unsigned c = 0; c < components; c++)
        weights_of(e, c, weights[c]);
    size_t count = 0;
    const gi_block *blocks = gi_blocks_at(e->survey, level);
    for (size_t i = 0; i < gi_block_count(e->survey, level); i++) {
        const float retained = retained_in(e, &blocks[i]);
        if (is_constant(e, &blocks[i]) || retained < 0.15F ||
            (has_flat_patch(e, &blocks[i]) && !e->is_sparse))
            continue;
        for (unsigned c = 0; c < components; c++) {
            e->readings[c][count] = reading_of(e, &blocks[i], level, weights[c]);
            e->readings[c][count].retained = retained;
        }
        count++;
    }
    return count;
}

/*
 * In a drawing, nearly every block is flat or has a flat patch. So it is among sparse photons, but
 * those have a white spectrum, and edges do not.
 */
static bool has_noise(estimator *e)
{
    const size_t all = gi_block_count(e->survey, 0);
    const size_t usable = read_level(e, 0, 1);
    if (64 * usable >= all)
        return true;

    e->is_sparse = true;
    const size_t varied = read_level(e, 0, 1);
    double low = 0;
    double corner = 0;
    for (size_t i = 0; i < varied; i++) {
        low += e->readings[0][i].energies[GI_LOW_BAND];
        corner += e->readings[0][i].energies[GI_CORNER_BAND];
    }
    e->is_sparse = 4 * varied >= all && low < 2 * corner;
    return e->is_sparse || (usable >= 8 && 4 * usable >= varied);
}

/* Fits the curve at level 0 if the noise is white there, and otherwise at level 1. */
static gi_fit fit_curve(const estimator *e, gi_noise_kind kind, bool *is_white)
{
    static const gi_shape shapes[] = {
        [GI_ANY_NOISE] = GI_ANY_SHAPE,
        [GI_WHITE_NOISE] = GI_CONSTANT_SHAPE,
        [GI_PHOTON_NOISE] = GI_LINEAR_SHAPE,
        [GI_COARSE_NOISE] = GI_ANY_SHAPE,
    };
    gi_profile profile = gi_profile_of(e->readings[0], read_level(e, 0, 1), e->spare, e->scratch);
    *is_white = shapes[kind] != GI_ANY_SHAPE || gi_profile_is_white(&profile);
    const size_t coarser = *is_white || e->survey->levels < 2 ? 0 : read_level(e, 1, 1);
    if (coarser >= 4)
        profile = gi_profile_of(e->readings[0], coarser, e->spare, e->scratch);
    else
        *is_white = true;
    return gi_fit_curve(&profile, *is_white, shapes[kind]);
}

/*
 * Divides a level's readings by the curve, and returns how many remain. From the curve's own level
 * on, blocks far below the curve are dropped: they lie in a quiet region, such as a border.
 */
static size_t stabilise(const estimator *e, const gi_fit *fit, size_t count, bool drops_quiet)
{
    size_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        const gi_reading *luminance = &e->readings[0][i];
        const double expected = gi_curve_at(&fit->curve, luminance->brightness) *
                                (fit->shape == GI_LINEAR_SHAPE ? 1 : luminance->retained);
        if (drops_quiet && gi_octave_energy(luminance) < 0.2 * expected)
            continue;
        const float factor = (float)(1 / expected);
        for (unsigned c = 0; c < e->count; c++)
            for (int band = 0; band < GI_BANDS; band++)
                e->readings[c][kept].energies[band] = e->readings[c][i].energies[band] * factor;
        kept++;
    }
    return kept;
}

/* The floors, as multiples of the curve. */
static void find_floors(const estimator *e, const gi_fit *fit, bool is_white, size_t levels,
                        gi_floors floors[3])
{
    for (size_t level = 0; level < levels; level++) {
        const size_t usable = read_level(e, level, e->count);
        const size_t count = stabilise(e, fit, usable, usable >= 4 && (is_white || level > 0));
        if (count < (level > 0 ? 4 : 1))
            return;
        for (unsigned c = 0; c < e->count; c++) {
            const gi_floor floor = gi_find_floor(e->readings[c], count, e->scratch);
            floors[c].levels = level + 1;
            floors[c].octaves[level] = gi_octave_energy(&floor.mean);
            floors[c].fractions[level] = (double)floor.count / (double)count;
            if (level == 0)
                floors[c].corner = floor.mean.energies[GI_CORNER_BAND];
        }
    }
}

static double mean_of_curve(const estimator *e, const gi_curve *curve)
{
    double sum = 0;
    size_t count = 0;
    const gi_block *blocks = gi_blocks_at(e->survey, 0);
    for (size_t i = 0; i < gi_block_count(e->survey, 0); i++) {
        const double brightness = brightness_of(e, &blocks[i]);
        sum += isnan(brightness) ? 0 : gi_curve_at(curve, brightness);
        count += !isnan(brightness);
    }
    return sum / (double)count;
}

/* Turns multiples of the curve into variances. */
static void scale_floors(const estimator *e, unsigned component, double variance, gi_floors *floors)
{
    const gi_summary *summary = &e->survey->summary;
    double peak = 0;
    for (unsigned c = e->first; c < e->first + e->count; c++)
        peak = fmax(peak, fmax(-summary->lowest[c], summary->highest[c]) / summary->range.scale);
    floors->is_chrominance = component > 0;
    floors->peak = peak * peak * e->count;
    floors->corner = floors->corner * variance + least_variance;
    for (size_t level = 0; level < floors->levels; level++)
        floors->octaves[level] = floors->octaves[level] * variance + least_variance;

    /* Noise is never far stronger than at the next scale, where flatter blocks may have shown. */
    if (floors->levels > 1)
        floors->octaves[0] = fmin(floors->octaves[0], fmax(4 * floors->octaves[1], floors->corner));
}

/* tests/bench/fit_noise.py reads these lines. Variances are in squared sample units. */
static void log_floors(const estimator *e, unsigned component, const gi_floors *floors)
{
    double weights[3];
    weights_of(e, component, weights);
    const double unit = pow(e->survey->summary.range.scale, 2);
    const double *octaves = floors->octaves;
    const double *fractions = floors->fractions;
    gi_log(e->work->device,
           "floors of component %u (%.5f %.5f %.5f): peak %.4g, corner %.4g, octaves %.4g %.4g "
           "%.4g %.4g %.4g, fractions %.3f %.3f %.3f %.3f",
           component, weights[0], weights[1], weights[2], unit * floors->peak,
           unit * floors->corner, unit * octaves[0], unit * octaves[1], unit * octaves[2],
           unit * octaves[3], unit * octaves[4], fractions[0], fractions[1], fractions[2],
           fractions[3]);
}

/* Returns whether the component's noise is coarse. If not, its spectrum is exactly flat. */
static bool fit_component(const gi_floors *floors, gi_noise_kind kind, bool is_white,
                          double spectrum[GI_NOISE_LEVELS])
{
    if (kind == GI_ANY_NOISE || kind == GI_COARSE_NOISE) {
        gi_fit_spectrum(floors, kind == GI_COARSE_NOISE, spectrum);
        const double negligible = floors->is_chrominance ? 2 : 1.3;
        if (spectrum[2] > (is_white ? negligible : 1) * floors->corner)
            return true;
    }
    for (int level = 0; level < GI_NOISE_LEVELS; level++)
        spectrum[level] = floors->corner;
    return false;
}

static void convert_to_samples(const gi_range *range, gi_noise *noise)
{
    gi_noise_amplify(noise, range->scale);
    for (int k = 0; k < GI_KNOTS; k++)
        noise->curve.knots[k] = noise->curve.knots[k] * range->scale + range->centre;
    noise->gain /= range->scale;
    noise->offset -= noise->gain * range->centre;
}

static void estimate(estimator *e, gi_noise_kind kind, gi_noise *noise)
{
    if (e->count == 3)
        e->basis = gi_choose_basis(e->survey, e->scratch);
    if (!has_noise(e))
        return;
    bool is_white = false;
    const gi_fit fit = fit_curve(e, kind, &is_white);
    gi_floors floors[3] = {0};
    const bool may_be_coarse = kind == GI_ANY_NOISE || kind == GI_COARSE_NOISE;
    find_floors(e, &fit, is_white, may_be_coarse ? e->survey->levels : 1, floors);

    /* A line through many bins is more precise than one floor, which then only gives ratios. */
    const double typical = mean_of_curve(e, &fit.curve);
    const bool trusts_fit = is_white && fit.shape != GI_FREE_SHAPE && floors[0].corner > 0;
    const double variance = trusts_fit ? typical / floors[0].corner : typical;
    if (!(floors[0].octaves[0] * variance > least_variance))
        return;

    *noise = (gi_noise){
        .kind = fit.shape == GI_CONSTANT_SHAPE ? GI_WHITE_NOISE : GI_PHOTON_NOISE,
        .components = e->count,
        .basis = e->basis,
        .curve = fit.curve,
        .gain = fit.gain,
        .offset = fit.offset,
    };
    for (int k = 0; k < GI_KNOTS; k++)
        noise->curve.values[k] /= typical;
    for (unsigned c = 0; c < e->count; c++) {
        scale_floors(e, c, variance, &floors[c]);
        log_floors(e, c, &floors[c]);
        if (fit_component(&floors[c], kind, is_white, noise->spectrum[c]))
            noise->kind = GI_COARSE_NOISE;
    }
    convert_to_samples(&e->survey->summary.range, noise);
}

gpuimg_status gi_estimate_noise(const gi_work *work, const gi_survey *survey, unsigned first,
                                unsigned count, gi_noise_kind kind, gi_noise *noise)
{
    *noise = gi_white_noise(count, 0);
    if (survey->lattices[0].width < 3 || survey->lattices[0].height < 3)
        return GPUIMG_OK;
    size_t capacity = 1;
    for (size_t level = 0; level < survey->levels; level++)
        capacity = gi_max(capacity, gi_block_count(survey, level));
    gi_reading *lists = malloc(capacity * (4 * sizeof *lists + sizeof(float)));
    if (!lists)
        return GI_NO_MEMORY(work->error);

    estimator e = {
        .work = work,
        .survey = survey,
        .first = first,
        .count = count,
        .basis = noise->basis,
        .readings = {lists, lists + capacity, lists + 2 * capacity},
        .spare = lists + 3 * capacity,
        .scratch = (float *)(lists + 4 * capacity),
    };
    estimate(&e, kind, noise);
    free(lists);
    return GPUIMG_OK;
}

static double mean_energy(const estimator *e, unsigned component, size_t level)
{
    double weights[3];
    weights_of(e, component, weights);
    double energy = 0;
    double blocks = 0;
    for (size_t i = 0; i < gi_block_count(e->survey, level); i++) {
        const gi_reading reading =
            reading_of(e, gi_blocks_at(e->survey, level) + i, level, weights);
        energy += gi_octave_energy(&reading);
        blocks += !isnan(reading.brightness);
    }
    return energy / fmax(blocks, 1) * pow(e->survey->summary.range.scale, 2);
}

gi_scene gi_describe_scene(const gi_survey *survey, unsigned first, unsigned count,
                           const gi_basis *basis)
{
    const estimator e = {.survey = survey, .first = first, .count = count, .basis = *basis};
    const gi_summary *summary = &survey->summary;
    gi_scene scene = {0};
    for (unsigned c = 0; c < count; c++) {
        scene.brightness += summary->means[first + c] / count;
        scene.deviation = hypot(scene.deviation, summary->deviations[first + c] / sqrt(count));
        for (size_t level = 0; level < gi_min(survey->levels, GI_NOISE_LEVELS); level++)
            scene.spectrum[c][level] = mean_energy(&e, c, level);
    }
    return scene;
}
