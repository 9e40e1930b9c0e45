/* stats: statistics of an image's colour samples, from the reductions of lib/parallel. */
#include "job/op.h"

#include "base/image.h"
#include "parallel/parallel.h"
#include "parallel/reduce.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    NORM,
    HISTOGRAM,
    BINS,
    CUMULATIVE,
    FIND,
    AGAINST,
};

static const gpuimg_option options[] = {
    [NORM] = {"norm", 0, GPUIMG_OPTION_NUMBER, "K", .min = 0.1, .max = 1e6,
              .help = "add the K-norm"},
    [HISTOGRAM] = {"histogram", 0, GPUIMG_OPTION_FLAG,
                   .help = "add the count of samples in each bin"},
    [BINS] = {"bins", 0, GPUIMG_OPTION_INTEGER, "N", .min = 1, .max = 65536,
              .help = "the number of bins, instead of one for each value, or 256 for floats"},
    [CUMULATIVE] = {"cumulative", 0, GPUIMG_OPTION_FLAG,
                    .help = "add the count of samples below each bin"},
    [FIND] = {"find", 0, GPUIMG_OPTION_INTENSITY, "LEVEL", .min = -INFINITY, .max = INFINITY,
              .help = "add the position of every sample at or above this level"},
    [AGAINST] = {"against", 0, GPUIMG_OPTION_IMAGE, "FILE",
                 .help = "compare with this image: add psnr, max_error and dot"},
    {0},
};

static const gpuimg_output outputs[] = {
    {"statistics", GPUIMG_RECORD, .help = "the figures"},
    {0},
};

static const unsigned summary = GI_WANT(GI_MIN_TERM) | GI_WANT(GI_MAX_TERM) |
                                GI_WANT(GI_TERM_COUNT) | GI_WANT(GI_SUM) | GI_WANT(GI_MAGNITUDES) |
                                GI_WANT(GI_SQUARES);

typedef struct state {
    gpuimg_array *other;
    double other_count; /* of its samples that are numbers */
} state;

/* One image's figures in the making. */
typedef struct survey {
    gi_run *run;
    gi_terms terms;
    gi_totals totals;
    gpuimg_record record;
} survey;

/* The channels that count in an image of this layout: all but alpha. */
static unsigned channels_of(const gi_run *run, const gpuimg_layout *layout)
{
    return run->info->has_data_band ? layout->channels : gi_colours(layout);
}

static gpuimg_status put(survey *s, const char *name, long double number)
{
    return gi_record_number(&s->record, name, (double)number, s->run->work->error);
}

static double largest_of(const gi_totals *totals)
{
    return fmax(fabs(totals->minimum), fabs(totals->maximum));
}

/* Floats need a second pass, centred and scaled: squares cancel, overflow and vanish in them. */
static gpuimg_status add_summary(survey *s)
{
    const gpuimg_layout *layout = s->run->layout;
    gi_totals *plain = &s->totals;
    GI_TRY(gi_total(s->run->work, &s->terms, summary, plain));
    const long double count = plain->count;
    gi_totals centred = *plain;
    gi_terms terms = s->terms;
    if (gi_is_float(layout->type) && isfinite(largest_of(plain))) {
        terms.largest = largest_of(plain);
        if (terms.largest > 1e15 || terms.largest < 1e-10) {
            GI_TRY(gi_total(s->run->work, &terms, summary, &centred));
            memcpy(plain->sums, centred.sums, sizeof plain->sums);
        }
        terms.centre = (float)(plain->sums[GI_SUM] / count);
        GI_TRY(gi_total(s->run->work, &terms, summary, &centred));
    }
    const long double offset = centred.sums[GI_SUM] / count;
    const long double variance = centred.sums[GI_SQUARES] / count - offset * offset;

    GI_TRY(put(s, "min", plain->minimum));
    GI_TRY(put(s, "max", plain->maximum));
    GI_TRY(put(s, "mean", terms.centre + offset));
    GI_TRY(put(s, "std", variance < 0 ? 0 : sqrtl(variance)));
    GI_TRY(put(s, "l1", plain->sums[GI_MAGNITUDES]));
    GI_TRY(put(s, "l2", sqrtl(plain->sums[GI_SQUARES])));
    GI_TRY(put(s, "linf", largest_of(plain)));
    return put(s, "nan_count",
               (long double)(layout->width * layout->height * channels_of(s->run, layout)) - count);
}

static gpuimg_status add_norm(survey *s)
{
    gi_terms terms = s->terms;
    terms.power = s->run->settings[NORM].number;
    double norm = 0;
    GI_TRY(gi_norm(s->run->work, terms, &norm));
    return put(s, "norm", norm);
}

static gpuimg_status put_counts(survey *s, const char *name, gpuimg_array *counts)
{
    gpuimg_image view;
    double *list = NULL;
    GI_TRY(gpuimg_array_view(counts, &view, s->run->work->error));
    GI_TRY(gi_record_list(&s->record, name, view.layout.width, 1, &list, s->run->work->error));
    for (size_t i = 0; i < view.layout.width; i++)
        list[i] = gi_sample(&view, i, 0, 0);
    return GPUIMG_OK;
}

static gpuimg_status add_histogram(survey *s)
{
    const gi_setting *settings = s->run->settings;
    gpuimg_histogram_params params = {.bins = (size_t)settings[BINS].number,
                                      .skip_alpha = s->terms.skip_alpha};
    if (isfinite(largest_of(&s->totals))) {
        params.low = s->totals.minimum;
        params.high = s->totals.maximum;
    }
    gpuimg_array *counts = NULL;
    GI_TRY(gi_histogram(s->run->work, s->terms.image, &params, &counts));
    if (settings[HISTOGRAM].given || !settings[CUMULATIVE].given)
        GI_TRY(put_counts(s, "histogram", counts));
    if (!settings[CUMULATIVE].given)
        return GPUIMG_OK;
    gpuimg_array *below = NULL;
    GI_TRY(gi_scan(s->run->work, counts, &below, NULL));
    return put_counts(s, "cumulative", below);
}

static gpuimg_status add_found(survey *s)
{
    const gpuimg_layout *layout = s->run->layout;
    const gpuimg_compact_params params = {
        .low = gi_intensity(&s->run->settings[FIND], layout),
        .high = INFINITY,
        .skip_alpha = s->terms.skip_alpha,
    };
    gpuimg_array *indices = NULL;
    gpuimg_image view = {0};
    GI_TRY(gi_compact(s->run->work, s->terms.image, &params, &indices));
    if (indices)
        GI_TRY(gpuimg_array_view(indices, &view, s->run->work->error));

    const size_t height = layout->height / s->run->depth;
    double *list = NULL;
    GI_TRY(gi_record_list(&s->record, "found", view.layout.width, 3, &list, s->run->work->error));
    for (size_t i = 0; i < view.layout.width; i++) {
        const uint64_t index = ((const uint64_t *)view.data)[i];
        const uint64_t pixel = index / layout->channels;
        const uint64_t y = pixel / layout->width;
        const uint64_t z = y / height;
        list[3 * i] = (double)(pixel % layout->width);
        list[3 * i + 1] = (double)(y % height);
        list[3 * i + 2] = (double)(s->run->volume ? z : index % layout->channels);
    }
    return GPUIMG_OK;
}

static gpuimg_status add_comparison(survey *s)
{
    const state *prepared = s->run->state;
    gi_terms terms = s->terms;
    terms.other = prepared->other;
    gi_totals errors;
    GI_TRY(gi_total(s->run->work, &terms, summary | GI_WANT(GI_PRODUCTS), &errors));

    /* A NaN where the other image has a number is an error without a size. */
    const bool comparable =
        errors.count == s->totals.count && errors.count == prepared->other_count;
    const long double peak = gpuimg_full_scale(s->run->layout);
    const long double psnr = 10 * log10l(peak * peak * errors.count / errors.sums[GI_SQUARES]);
    GI_TRY(put(s, "psnr", comparable ? psnr : NAN));
    GI_TRY(put(s, "max_error", comparable ? largest_of(&errors) : NAN));
    return put(s, "dot", errors.sums[GI_PRODUCTS]);
}

/* Uploads an image of another depth as floats in the input's units, padded like the input. */
static gpuimg_status upload_rescaled(gi_run *run, const gpuimg_image *image, state *prepared)
{
    const gpuimg_layout *layout = run->layout;
    const size_t stride = gi_layout_pitch(layout);
    const double ours = gpuimg_full_scale(layout);
    const double theirs = gpuimg_full_scale(&image->layout);
    float *samples = calloc(stride * layout->height, sizeof *samples);
    if (!samples)
        return GI_NO_MEMORY(run->work->error);
    for (size_t y = 0; y < layout->height; y++)
        for (size_t x = 0; x < layout->width; x++)
            for (unsigned c = 0; c < channels_of(run, layout); c++)
                samples[y * stride + x * layout->channels + c] =
                    (float)(gi_sample(image, x, y, c) * ours / theirs);
    const gpuimg_status status =
        gi_list(run->work, GPUIMG_F32, stride * layout->height, samples, &prepared->other);
    free(samples);
    return status;
}

static gpuimg_status prepare(gi_run *run)
{
    if (!run->settings[AGAINST].given)
        return GPUIMG_OK;
    state *prepared = run->state;
    const gpuimg_image *image = &run->settings[AGAINST].image;
    const gpuimg_layout *ours = run->layout;
    const gpuimg_layout *theirs = &image->layout;
    if (ours->width != theirs->width || ours->height != theirs->height ||
        gi_colours(ours) != gi_colours(theirs))
        return GI_FAIL(run->work->error, GPUIMG_ERROR_INPUT,
                       "it is %zux%zu %s and the `against` image is %zux%zu %s; they must match",
                       ours->width, ours->height, gi_colours(ours) == 1 ? "grey" : "colour",
                       theirs->width, theirs->height, gi_colours(theirs) == 1 ? "grey" : "colour");

    if (channels_of(run, ours) != channels_of(run, theirs))
        return GI_FAIL(run->work->error, GPUIMG_ERROR_INPUT,
                       "it has a data band and the `against` image has none; they must match");

    gpuimg_array *plain = NULL;
    gi_totals totals;
    GI_TRY(gi_upload(run->work, image, &plain));
    GI_TRY(gi_total(run->work, &(gi_terms){.image = plain, .skip_alpha = !run->info->has_data_band},
                    summary, &totals));
    prepared->other_count = totals.count;
    prepared->other = plain;
    if (gi_same_storage(ours, theirs) && ours->maxval == theirs->maxval)
        return GPUIMG_OK;
    gi_discard(run->work, plain);
    return upload_rescaled(run, image, prepared);
}

static void needs(const gi_run *run, gpuimg_needs *result)
{
    const uint64_t samples = result->memory / gpuimg_type_size(run->layout->type);
    if (run->settings[AGAINST].given)
        result->memory += samples * sizeof(float);
}

static gpuimg_status make_survey(survey *s)
{
    const gi_setting *settings = s->run->settings;
    GI_TRY(add_summary(s));
    if (settings[NORM].given)
        GI_TRY(add_norm(s));
    if (settings[AGAINST].given)
        GI_TRY(add_comparison(s));
    if (settings[HISTOGRAM].given || settings[BINS].given || settings[CUMULATIVE].given)
        GI_TRY(add_histogram(s));
    if (settings[FIND].given)
        GI_TRY(add_found(s));
    return gi_emit(s->run, 0, (gpuimg_value){.kind = GPUIMG_RECORD, .record = &s->record});
}

static gpuimg_status run_stats(gi_run *run)
{
    survey s = {.run = run,
                .terms = {.image = run->input->image, .skip_alpha = !run->info->has_data_band}};
    const gpuimg_status status = make_survey(&s);
    gi_record_clear(&s.record);
    return status;
}

const gpuimg_operation gi_op_stats = {
    .name = "stats",
    .summary = "print an image's statistics as JSON",
    .input = GPUIMG_IMAGE,
    .options = options,
    .outputs = outputs,
    .methods =
        &(const struct gpuimg_methods){
            .state_size = sizeof(state),
            .prepare = prepare,
            .needs = needs,
            .run = run_stats,
        },
    .other_inputs = 1U << GPUIMG_VOLUME,
};
