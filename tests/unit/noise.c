/* The statistics from which noise is estimated, against their definitions. */
#include "noise/blocks.h"
#include "support/images.h"
#include "support/suite.h"

#include <math.h>

enum {
    SIDE = 8,
};

static random_source random_state = {11};

static void assert_near(double got, double expected)
{
    if (!(fabs(got - expected) <= 2e-5 * (1 + fabs(expected))) && !(isnan(got) && isnan(expected)))
        fail_msg("%.9g is not %.9g", got, expected);
}

/* NaN in a transparent pixel. The image is mirrored about its edges. */
static double sample_at(const gpuimg_image *image, size_t x, size_t y, unsigned channel)
{
    const gpuimg_layout *l = &image->layout;
    x %= 2 * l->width;
    y %= 2 * l->height;
    x = x < l->width ? x : 2 * l->width - 1 - x;
    y = y < l->height ? y : 2 * l->height - 1 - y;
    if (gi_has_alpha(l) && image_get(image, (x + 1) * l->channels - 1, y) <= 0)
        return NAN;
    return image_get(image, x * l->channels + channel, y);
}

static void check_summary(const gpuimg_image *image, const gi_summary *summary, unsigned channel)
{
    double lowest = INFINITY;
    double highest = -INFINITY;
    double sums[3] = {0}; /* of the samples' powers */
    for (size_t i = 0; i < image->layout.width * image->layout.height; i++) {
        const double v =
            sample_at(image, i % image->layout.width, i / image->layout.width, channel);
        lowest = fmin(lowest, v);
        highest = fmax(highest, v);
        for (int power = 0; power < 3 && !isnan(v); power++)
            sums[power] += pow(v, power);
    }
    const double mean = sums[1] / sums[0];
    assert_true(summary->lowest[channel] == lowest && summary->highest[channel] == highest);
    assert_true(summary->counts[channel] == sums[0]);
    assert_near(summary->means[channel], mean);
    assert_true(fabs(summary->deviations[channel] - sqrt(sums[2] / sums[0] - mean * mean)) <
                1e-3 * summary->range.scale);
}

typedef struct square {
    double at[SIDE][SIDE];
} square;

static size_t block_start(size_t index, size_t count, size_t length, size_t size)
{
    const size_t slack = length > size ? length - size : 0;
    if (count == 1)
        return 0;
    return 2 * index < count ? index * slack / (count - 1)
                             : slack - (count - 1 - index) * slack / (count - 1);
}

static square samples_of(const gpuimg_image *image, const gi_lattice *t, size_t index,
                         unsigned channel)
{
    const size_t binning = (size_t)t->binning;
    const size_t across = (size_t)t->across;
    const size_t size = SIDE * binning;
    const size_t left = block_start(index % across, across, image->layout.width, size);
    const size_t top = block_start(index / across, (size_t)t->down, image->layout.height, size);
    square s = {0};
    for (size_t y = 0; y < size; y++)
        for (size_t x = 0; x < size; x++)
            s.at[y / binning][x / binning] +=
                sample_at(image, left + x, top + y, channel) / (double)(binning * binning);
    return s;
}

static double cosine(int frequency, int position)
{
    return cos(acos(-1) * frequency * (position + 0.5) / SIDE) / (frequency ? 2 : sqrt(SIDE));
}

static double coefficient(const square *s, const gi_range *range, int u, int v)
{
    double sum = 0;
    for (int i = 0; i < SIDE * SIDE; i++)
        sum += (s->at[i / SIDE][i % SIDE] - range->centre) / range->scale * cosine(u, i % SIDE) *
               cosine(v, i / SIDE);
    return sum;
}

static bool has_flat_patch(const square *s)
{
    for (int corner = 0; corner < 36; corner++) {
        int equal = 0;
        for (int i = 0; i < 9; i++)
            equal += s->at[corner / 6 + i / 3][corner % 6 + i % 3] == s->at[corner / 6][corner % 6];
        if (equal == 9)
            return true;
    }
    return false;
}

static void check_block(const gi_block *block, const gi_summary *summary, unsigned channel,
                        const square *own, const square *next)
{
    double sums[GI_BANDS][3] = {0}; /* of ones, squares and products */
    double variance = 0;
    double unclipped = 0;
    for (int i = 0; i < SIDE * SIDE; i++) {
        const int u = i % SIDE;
        const int v = i / SIDE;
        const double value = coefficient(own, &summary->range, u, v);
        const gi_band band = u + v >= 9 || (u >= 4 && v >= 4) ? GI_CORNER_BAND
                             : u >= 4 || v >= 4               ? GI_MIDDLE_BAND
                                                              : GI_LOW_BAND;
        variance += i > 0 ? value * value / (SIDE * SIDE) : 0;
        unclipped +=
            own->at[v][u] > summary->lowest[channel] && own->at[v][u] < summary->highest[channel];
        if (u + v > 1) {
            sums[band][0] += 1;
            sums[band][1] += value * value;
            sums[band][2] += next ? value * coefficient(next, &summary->range, u, v) : 0;
        }
    }
    assert_near(block->mean[channel], coefficient(own, &summary->range, 0, 0) / SIDE);
    assert_near(block->variance[channel], variance);
    assert_near(block->unclipped[channel], unclipped / (SIDE * SIDE));
    assert_near(block->has_flat_patch[channel], has_flat_patch(own));
    for (int band = 0; band < GI_BANDS; band++) {
        assert_near(block->bands[band].squares[channel], sums[band][1] / sums[band][0]);
        if (next)
            assert_near(block->bands[band].products[channel], sums[band][2] / sums[band][0]);
    }
}

static void check_channel(const gpuimg_image *image, const gi_survey *survey, unsigned channel)
{
    check_summary(image, &survey->summary, channel);
    for (size_t level = 0; level < survey->levels; level++) {
        const gi_lattice *lattice = &survey->lattices[level];
        for (size_t i = 0; i < gi_block_count(survey, level); i++) {
            const square own = samples_of(image, lattice, i, channel);
            const square next = samples_of(image, lattice, i, (channel + 1) % survey->channels);
            check_block(gi_blocks_at(survey, level) + i, &survey->summary, channel, &own,
                        survey->channels > 1 ? &next : NULL);
        }
    }
}

static void check(gpuimg_layout layout)
{
    gpuimg_image image = image_random(layout, &random_state);
    for (size_t y = 0; y < layout.height / 3; y++)
        for (size_t i = 0; i < layout.width / 3 * layout.channels; i++)
            image_set(&image, i, y, 1);
    gpuimg_array *array = to_device(&image);

    gi_work work = {device, &last_error};
    gi_survey survey;
    const double full = gpuimg_full_scale(&image.layout);
    const gi_area all = {0, 0, (int32_t)layout.width, (int32_t)layout.height};
    assert_ok(gi_survey_begin(&work, &layout, GPUIMG_F32, &survey));
    survey.summary = gi_summary_for(full / 4, full);
    assert_ok(gi_summarise(&work, survey.program, GPUIMG_F32, array, all, &survey.summary));
    assert_ok(gi_survey_add(&work, &survey, array, 0, 0));
    assert_ok(gi_survey_finish(&work, &survey));
    for (unsigned channel = 0; channel < survey.channels; channel++)
        check_channel(&image, &survey, channel);

    assert_ok(gi_work_end(&work, GPUIMG_OK));
    gpuimg_array_release(array);
    gpuimg_image_free(&image);
}

static void small_images(void **state)
{
    (void)state;
    check((gpuimg_layout){19, 17, 3, GPUIMG_U8});
    check((gpuimg_layout){3, 5, 1, GPUIMG_F32});
}

static void every_type_and_level(void **state)
{
    (void)state;
    check((gpuimg_layout){1, 1, 1, GPUIMG_U8});
    check((gpuimg_layout){300, 7, 3, GPUIMG_U16});
    check((gpuimg_layout){67, 45, 4, GPUIMG_U8});
    check((gpuimg_layout){33, 70, 2, GPUIMG_U8});
    check((gpuimg_layout){131, 129, 1, GPUIMG_U16});
    check((gpuimg_layout){41, 37, 3, GPUIMG_F32});
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(small_images),
        cmocka_unit_test(every_type_and_level),
    };
    return RUN_SUITE(tests, argc, argv);
}
