/* Thresholds, labels, distances, floods, rank filters and measurements against plain C. */
#include "reference/objects.h"
#include "objects/distance.h"
#include "objects/flood.h"
#include "objects/labels.h"
#include "objects/measure.h"
#include "objects/overlay.h"
#include "objects/rank.h"
#include "objects/threshold.h"
#include "parallel/label.h"
#include "support/images.h"
#include "support/suite.h"

#include <math.h>

static random_source random_state = {23};
static const gpuimg_type types[] = {GPUIMG_U8, GPUIMG_U16, GPUIMG_F32, GPUIMG_U32};
static const double spacings[][3] = {{1, 1, 1}, {1, 1, 3}, {0.7, 1.3, 2.2}};

/* These own what a check makes, until `finish`. */
static gi_work work;
static double *scenes[64];
static size_t scene_count;

static scene kept(scene s)
{
    assert_true(scene_count < COUNT(scenes));
    scenes[scene_count++] = s.at;
    return s;
}

static void finish(void)
{
    gi_work_end(&work, GPUIMG_OK);
    while (scene_count > 0)
        free(scenes[--scene_count]);
}

#define EACH_PIXEL(i, s) for (int i = 0; i < scene_size(s); i++) /* NOLINT(bugprone-macro-*) */

static gi_dims dims_of(scene s)
{
    return (gi_dims){s.width, s.height, s.depth, s.height * s.depth};
}

static gpuimg_array *upload(scene s, gpuimg_type type)
{
    gpuimg_image image =
        image_blank((gpuimg_layout){(size_t)s.width, (size_t)dims_of(s).rows, 1, type});
    gpuimg_array *array = NULL;
    EACH_PIXEL(i, s)
    image_set(&image, (size_t)(i % s.width), (size_t)(i / s.width), s.at[i]);
    work.device = device;
    work.error = &last_error;
    gpuimg_array *own = to_device(&image);
    assert_ok(gi_copy_rows(&work, own, 0, image.layout.height, &array));
    gpuimg_array_release(own);
    gpuimg_image_free(&image);
    return array;
}

static scene download(gpuimg_array *array, scene like)
{
    gpuimg_image image = from_device(gpuimg_array_retain(array));
    const scene s = kept(scene_like(like));
    EACH_PIXEL(i, s)
    s.at[i] = image_get(&image, (size_t)(i % s.width), (size_t)(i / s.width));
    gpuimg_image_free(&image);
    return s;
}

static void assert_near(double got, double expected, double tolerance, const char *what)
{
    if (got != expected && !(isnan(got) && isnan(expected)) &&
        !(fabs(got - expected) <= tolerance * fmax(fabs(expected), 1)))
        fail_msg("%s: %.12g instead of %.12g", what, got, expected);
}

static void assert_scene(gpuimg_array *array, scene expected, double tolerance, const char *what)
{
    const scene got = download(array, expected);
    EACH_PIXEL(i, got)
    assert_near(got.at[i], expected.at[i], tolerance, what);
}

static scene noise(scene size, gpuimg_type type)
{
    const scene s = kept(scene_like(size));
    const double top = type == GPUIMG_U8 ? 0x1p8 : type == GPUIMG_U16 ? 0x1p16 : 0x1p32;
    EACH_PIXEL(i, s)
    {
        const double unit = random_unit(&random_state);
        s.at[i] = type == GPUIMG_F32 ? (float)(2 * unit - 1) : floor(unit * top);
    }
    return s;
}

static scene speckles(scene size, double density)
{
    const scene s = kept(scene_like(size));
    EACH_PIXEL(i, s)
    s.at[i] = random_unit(&random_state) < density;
    return s;
}

/* Balls that overlap. */
static scene blobs(scene size, double radius)
{
    const scene s = kept(scene_like(size));
    for (int n = 0; n < 6; n++) {
        const int centre = (int)random_below(&random_state, (size_t)scene_size(s));
        EACH_PIXEL(i, s)
        s.at[i] = s.at[i] > 0 || reference_distance(s, i, centre, spacings[0]) < radius;
    }
    return s;
}

/* One lane that winds through every other row. */
static scene serpentine(scene size)
{
    const scene s = kept(scene_like(size));
    EACH_PIXEL(i, s)
    {
        const int row = i / s.width;
        s.at[i] = row % 2 == 0 || i % s.width == (row % 4 == 1 ? s.width - 1 : 0);
    }
    return s;
}

static scene mapped(scene s, double gain, double offset)
{
    const scene result = kept(scene_like(s));
    EACH_PIXEL(i, s)
    result.at[i] = s.at[i] * gain + offset;
    return result;
}

static void check_threshold(scene size, size_t turn)
{
    const gpuimg_type type = types[turn % 3];
    const scene s = noise(size, type);
    const scene expected = kept(scene_like(s));
    const bool below = turn % 2;
    gpuimg_array *mask = NULL;
    assert_ok(gi_threshold(&work, upload(s, type), dims_of(s), s.at[0], below, &mask));
    EACH_PIXEL(i, s)
    expected.at[i] = 255 * ((s.at[i] > s.at[0]) != below);
    assert_scene(mask, expected, 0, "threshold");

    const double half_range = type == GPUIMG_F32 ? 1 : type == GPUIMG_U8 ? 127.5 : 32767.5;
    const scene levels =
        kept(reference_sauvola(s, (int[]){3, 2, s.depth > 1 ? 1 : 0}, 0.3, half_range));
    assert_ok(
        gi_sauvola(&work, upload(s, type), dims_of(s), (double[]){3, 2, 1}, 0.3, below, &mask));
    const scene got = download(mask, s);
    EACH_PIXEL(i, s)
    if (fabs(s.at[i] - levels.at[i]) > 1e-6 * half_range)
        assert_near(got.at[i], 255 * ((s.at[i] > levels.at[i]) != below), 0, "Sauvola");
}

static scene selected(scene labels, const gi_labelling *how)
{
    const scene sizes = kept(scene_like((scene){scene_size(labels) + 1, 1, 1}));
    const scene result = kept(scene_like(labels));
    EACH_PIXEL(i, labels)
    sizes.at[(int)labels.at[i]] += how->clears_border && scene_is_border(labels, i) ? NAN : 1;
    EACH_PIXEL(i, labels)
    {
        const double size = sizes.at[(int)labels.at[i]];
        result.at[i] = size >= how->min_size && size <= how->max_size ? labels.at[i] : 0;
    }
    return kept(reference_components(result, how->corners));
}

static void check_label(scene size, size_t turn)
{
    const double densities[] = {0.1, 0.3, 0.6, 1, 0};
    const scene mask = turn % 7 == 6 ? serpentine(size) : speckles(size, densities[turn % 5]);
    gi_labelling how = {turn % 2, .max_size = UINT32_MAX};
    const scene all = kept(reference_components(mask, how.corners));
    for (int selects = 0; selects < 2; selects++) {
        const scene expected = selected(all, &how);
        gpuimg_array *labels = NULL;
        size_t count = 0;
        double largest = 0;
        assert_ok(gi_find_objects(&work, upload(mask, types[turn % 4]), dims_of(mask), &how,
                                  &labels, &count));
        assert_scene(labels, expected, 0, "labels");
        EACH_PIXEL(i, mask)
        largest = fmax(largest, expected.at[i]);
        assert_near((double)count, largest, 0, "objects");
        how = (gi_labelling){how.corners, .min_size = 2, 40, turn % 3 == 0};
    }
}

static void check_distance(scene size, size_t turn)
{
    const double *spacing = spacings[turn % 3];
    const double sites[] = {2, 40, 0, 7};
    const scene mask = speckles(size, 1 - sites[turn % 4] / scene_size(size));
    gpuimg_array *result = NULL;
    assert_ok(gi_distances(&work, upload(mask, types[turn % 4]), dims_of(mask), spacing, &result));
    const scene distances = kept(reference_distances(mask, spacing));
    assert_scene(result, distances, 3e-7, "distance");

    /* Each site is a label of its own, from which its position follows. */
    const scene labels = kept(scene_like(mask));
    const double radius = turn % 2 ? 3.3 : 70.3;
    EACH_PIXEL(i, mask)
    labels.at[i] = mask.at[i] > 0 ? 0 : i + 1;
    assert_ok(gi_expand_labels(&work, upload(labels, GPUIMG_U32), dims_of(mask), spacing, radius,
                               &result));
    const scene got = download(result, mask);
    EACH_PIXEL(i, mask)
    {
        const int site = (int)got.at[i] - 1;
        assert_int_equal(site >= 0, distances.at[i] <= radius);
        if (site >= 0) {
            assert_true(mask.at[site] == 0);
            assert_near(reference_distance(mask, i, site, spacing), distances.at[i], 3e-7,
                        "expand");
        }
    }
}

static gpuimg_array *flooded(scene s, gpuimg_type type, gi_flood_params params)
{
    gpuimg_array *result = NULL;
    assert_ok(gi_flood(&work, upload(s, type), dims_of(s), &params, &result));
    return result;
}

static scene filled(scene s, bool corners)
{
    const scene border = mapped(s, -1, 0);
    EACH_PIXEL(i, s)
    border.at[i] = scene_is_border(s, i) ? border.at[i] : -INFINITY;
    return mapped(kept(reference_reconstruction(border, mapped(s, -1, 0), corners)), -1, 0);
}

static void check_reconstruction(scene size, size_t turn)
{
    const gpuimg_type type = types[turn % 4];
    const bool corners = turn % 3 == 0;
    const scene s = turn % 5 == 4 ? mapped(serpentine(size), 90, 0) : noise(size, type);
    const scene marker = noise(size, type);
    EACH_PIXEL(i, s)
    if (i % 97 != 0)
        marker.at[i] = type == GPUIMG_F32 ? -1 : 0;
    assert_scene(
        flooded(s, type, (gi_flood_params){GI_UNDER_MARKER, corners, upload(marker, type)}),
        kept(reference_reconstruction(marker, s, corners)), 0, "reconstruction");

    const double height = (const double[]){70, 20000, 0.5, 1e9}[turn % 4];
    EACH_PIXEL(i, s)
    marker.at[i] = type == GPUIMG_F32 ? (float)(s.at[i] - height) : fmax(s.at[i] - height, 0);
    assert_scene(flooded(s, type, (gi_flood_params){GI_UNDER_LOWERED, corners, .height = height}),
                 kept(reference_reconstruction(marker, s, corners)), 0, "lowered");
    assert_scene(flooded(s, type, (gi_flood_params){GI_FROM_BORDER, corners}), filled(s, corners),
                 0, "basins");

    const scene mask = mapped(speckles(size, size.depth > 1 ? 0.8 : 0.55), 7, 0);
    gpuimg_array *array = upload(mask, type);
    gi_mask background;
    uint32_t white = 0;
    assert_ok(gi_pack_mask(&work, array, dims_of(s), true, &background, &white));
    assert_ok(gi_fill_holes(&work, &background, corners, white, array));
    assert_scene(array, filled(mask, corners), 0, "holes");
}

static void check_watershed(scene size, size_t turn)
{
    /* A permutation has no ties. */
    const scene relief = kept(scene_like(size));
    const scene markers = kept(scene_like(size));
    const scene inside = speckles(size, turn % 2 ? 0.8 : 1);
    EACH_PIXEL(i, relief)
    {
        const size_t other = random_below(&random_state, (size_t)i + 1);
        relief.at[i] = relief.at[other];
        relief.at[other] = i;
        markers.at[i] = i % 53 == 0 ? 4e9 - i : 0;
    }
    gi_mask mask;
    const gi_flood_params params = {GI_FROM_MARKERS, false, upload(markers, GPUIMG_U32), &mask};
    assert_ok(gi_pack_mask(&work, upload(inside, GPUIMG_U8), dims_of(size), false, &mask, NULL));
    gpuimg_array *labels = flooded(relief, types[1 + turn % 3], params);
    EACH_PIXEL(i, relief)
    relief.at[i] = inside.at[i] > 0 ? relief.at[i] : NAN;
    assert_scene(labels, kept(reference_watershed(relief, markers)), 0, "watershed");
}

/* On an open plateau each pixel goes to a nearest marker. In a maze each basin is in one piece. */
static void check_plateau(scene size, size_t turn)
{
    const bool is_maze = turn % 2;
    const scene flat = kept(scene_like(size));
    const scene markers = kept(scene_like(size));
    const int seeds[2] = {0, (dims_of(size).rows - 1) / 2 * 2 * size.width + size.width - 1};
    markers.at[seeds[1]] = 2;
    markers.at[seeds[0]] = 1;
    const scene inside = is_maze ? serpentine(size) : mapped(flat, 0, 1);
    gi_mask mask;
    const gi_flood_params params = {GI_FROM_MARKERS, false, upload(markers, GPUIMG_U32), &mask};
    assert_ok(gi_pack_mask(&work, upload(inside, GPUIMG_U8), dims_of(size), false, &mask, NULL));
    const scene got = download(flooded(flat, GPUIMG_U8, params), size);
    const scene pieces = kept(reference_components(got, false));
    EACH_PIXEL(i, flat)
    {
        int p[3];
        int q[3];
        scene_position(size, i, p);
        scene_position(size, seeds[1], q);
        const int lead =
            abs(p[0] - q[0]) + abs(p[1] - q[1]) + abs(p[2] - q[2]) - p[0] - p[1] - p[2];
        assert_true((got.at[i] > 0) == (inside.at[i] > 0) && pieces.at[i] == got.at[i]);
        assert_true(is_maze || lead == 0 || got.at[i] == (lead > 0 ? 1 : 2));
    }
}

/* Each part is connected, and holds exactly one top of the distances with their low peaks cut off.
 */
static void check_split(scene size, size_t turn)
{
    const double *spacing = spacings[turn % 3];
    const scene mask = blobs(size, 2.0 + size.width / 12.0);
    const gi_labelling how = {
        turn % 2, true, 0.55, 0, UINT32_MAX, .spacing = {spacing[0], spacing[1], spacing[2]}};
    gpuimg_array *array = NULL;
    size_t count = 0;
    assert_ok(gi_distances(&work, upload(mask, GPUIMG_U8), dims_of(size), spacing, &array));
    const scene distances = download(array, size);
    assert_ok(gi_find_objects(&work, upload(mask, GPUIMG_U8), dims_of(size), &how, &array, &count));
    const scene got = download(array, size);
    assert_scene(array, kept(reference_components(got, how.corners)), 0, "parts");

    EACH_PIXEL(i, mask)
    {
        assert_true((got.at[i] > 0) == (mask.at[i] > 0));
        distances.at[i] = mask.at[i] > 0 ? 10 + fmin(distances.at[i], 1e4) : 0;
    }
    const scene cut =
        kept(reference_reconstruction(mapped(distances, 1, -0.55), distances, how.corners));
    const scene lower = kept(reference_reconstruction(mapped(cut, 1, -1e-9), cut, how.corners));
    EACH_PIXEL(i, mask)
    lower.at[i] = mask.at[i] > 0 && lower.at[i] < cut.at[i];
    const scene tops = kept(reference_components(lower, how.corners));
    const scene owners = kept(scene_like((scene){(int)count + 1, 1, 1}));
    double top_count = 0;
    EACH_PIXEL(i, mask)
    {
        double *owner = &owners.at[(int)got.at[i]];
        assert_true(tops.at[i] == 0 || *owner == 0 || *owner == tops.at[i]);
        *owner = fmax(*owner, tops.at[i]);
        top_count = fmax(top_count, tops.at[i]);
    }
    assert_near((double)count, top_count, 0, "parts");
}

static void check_region(const gi_properties *r, scene labels, scene values, const double *spacing)
{
    double n = 0;
    double sum = 0;
    double least = INFINITY;
    double largest = -INFINITY;
    double variance = 0;
    double c[3][3] = {0};
    int p[3];
    for (int axis = 0; axis < 3; axis++) {
        double centre = 0;
        double first = INFINITY;
        double last = 0;
        EACH_PIXEL(i, labels)
        {
            if (labels.at[i] != (double)r->label)
                continue;
            scene_position(labels, i, p);
            centre += p[axis] / (double)r->pixels;
            first = fmin(first, p[axis]);
            last = fmax(last, p[axis]);
            for (int other = 0; other < 3; other++)
                c[axis][other] += (p[axis] - r->centre[axis]) * spacing[axis] *
                                  (p[other] - r->centre[other]) * spacing[other] /
                                  (double)r->pixels;
        }
        assert_near(r->centre[axis], centre, 1e-11, "centre");
        assert_near((double)r->first[axis], first, 0, "box");
        assert_near((double)r->last[axis], last, 0, "box");
    }
    EACH_PIXEL(i, labels)
    {
        if (labels.at[i] != (double)r->label)
            continue;
        n++;
        sum += values.at[i];
        least = fmin(least, values.at[i]);
        largest = fmax(largest, values.at[i]);
        variance += (values.at[i] - r->mean) * (values.at[i] - r->mean);
    }
    assert_near((double)r->pixels, n, 0, "pixels");
    assert_near(r->mean, sum / n, 1e-9, "mean");
    assert_near(r->deviation, sqrt(variance / n), 1e-8, "deviation");
    assert_near(r->minimum, least, 0, "minimum");
    assert_near(r->maximum, largest, 0, "maximum");

    const double trace = c[0][0] + c[1][1] + c[2][2];
    const double scale = labels.depth > 1 ? 20 : 16;
    const double ends[2] = {r->major * r->major / scale, r->minor * r->minor / scale};
    const double middle = labels.depth > 1 ? trace - ends[0] - ends[1] : 0;
    double squares = 0;
    for (int k = 0; k < 9; k++)
        squares += c[k / 3][k % 3] * c[k / 3][k % 3];
    assert_near(ends[0] + ends[1] + middle, trace, 1e-7, "axes");
    assert_near(ends[0] * ends[0] + ends[1] * ends[1] + middle * middle, squares, 1e-6, "axes");
    if (labels.depth == 1 && spacing[0] == spacing[1])
        assert_near(r->perimeter, reference_perimeter(labels, (double)r->label), 1e-12,
                    "perimeter");
}

static void check_measure(scene size, size_t turn)
{
    const gpuimg_type type = types[turn % 4];
    const double *spacing = spacings[turn % 3];
    const double gain = turn % 5 == 1 ? 1e8 : 1;
    const scene labels = blobs(size, 2.0 + size.width / 8.0);
    const scene values = noise(size, type);
    double pixels = 0;
    EACH_PIXEL(i, labels)
    {
        const double other = (double)random_below(&random_state, 30);
        labels.at[i] = gain * (other < 8 ? 1 + other : labels.at[i] * 20);
        pixels += labels.at[i] > 0;
    }
    gpuimg_array *array = upload(labels, gain > 1 ? GPUIMG_U32 : types[turn % 3]);
    gi_properties *regions = NULL;
    size_t count = 0;
    assert_ok(gi_as_labels(&work, array, dims_of(size), "labels", &array));
    assert_ok(gi_measure_regions(&work, array, upload(values, type), dims_of(size), spacing,
                                 &regions, &count));
    for (size_t i = 0; i < count; i++) {
        check_region(&regions[i], labels, values, spacing);
        assert_true(i == 0 || regions[i].label > regions[i - 1].label);
        pixels -= (double)regions[i].pixels;
    }
    assert_near(pixels, 0, 0, "pixels without a row");
    free(regions);
}

static void check_rank(scene size, size_t turn)
{
    /* These meet both networks, bisection with both sizes of counts, and the histogram. */
    const int windows[][3] = {{3, 3, 1}, {9, 7, 1}, {2, 5, 3}, {7, 41, 1}, {33, 8, 1}};
    const int *sides = turn == 12 ? (const int[]){2, 2, 3} : windows[turn % 5];
    const gpuimg_type type = turn % 5 > 2 || turn == 12 ? GPUIMG_U8 : types[turn / 2 % 4];
    const double percentile = (const double[]){50, 0, 100, 50, 27, 50, 80}[turn % 7];
    const int count = sides[0] * sides[1] * sides[2];
    const scene s = noise(size, type);
    s.at[0] = type == GPUIMG_F32 ? -NAN : 0;
    gi_window_column columns[33];
    size_t used = 0;
    for (int z = 0; z < sides[2]; z++)
        for (int x = 0; x < sides[0]; x++)
            columns[used++] =
                (gi_window_column){x - sides[0] / 2, -(sides[1] / 2), z - sides[2] / 2, sides[1]};
    gpuimg_array *result = NULL;
    assert_ok(
        gi_rank_filter(&work, upload(s, type), dims_of(s), columns, used, percentile, &result));
    assert_scene(result,
                 kept(reference_rank(s, sides, (int)fmin(count * percentile / 100, count - 1))), 0,
                 "rank");
}

static void check_overlay(scene size, size_t turn)
{
    const scene labels = blobs(size, 3);
    const scene ground = speckles(size, 0.5);
    const scene slice = {size.width, size.height, 1};
    gpuimg_array *picture = NULL;
    gpuimg_array *channel = upload(ground, GPUIMG_U8);
    assert_ok(gi_draw_outlines(&work, upload(labels, GPUIMG_U32),
                               upload(mapped(ground, 20, 5), types[turn % 4]), dims_of(size),
                               &picture));
    assert_ok(gi_copy_channel(&work, dims_of(size), picture, 1, channel, 0));
    const scene green = download(channel, size);
    EACH_PIXEL(i, labels)
    {
        const int inner = i % scene_size(slice);
        int near[26];
        int same = 0;
        for (int n = scene_neighbours(slice, inner, false, near); n-- > 0;)
            same += labels.at[i - inner + near[n]] > 0;
        assert_near(green.at[i], labels.at[i] > 0 && same < 4 ? 220 : 255 * ground.at[i], 0,
                    "green");
    }
}

static const scene small_sizes[] = {{35, 4, 1}, {5, 46, 1}, {6, 4, 3}};
static const scene sizes[] = {{1, 1, 1},   {1, 90, 1},  {130, 1, 1}, {32, 9, 1}, {97, 101, 1},
                              {64, 47, 1}, {33, 14, 9}, {9, 1, 50},  {3, 50, 48}};

/* `turn` chooses the sample type and the options. */
static void check_sizes(void (*check)(scene, size_t), const scene *list, size_t count, size_t turns)
{
    for (size_t i = 0; i < count; i++) {
        for (size_t turn = 0; turn < turns; turn++) {
            check(list[i], turn);
            finish();
        }
    }
}

#define DEFINE_TESTS(name, small_turns, turns)                                   \
    static void small_##name(void **state)                                       \
    {                                                                            \
        (void)state;                                                             \
        check_sizes(check_##name, small_sizes, COUNT(small_sizes), small_turns); \
    }                                                                            \
    static void name##_of_awkward_sizes(void **state)                            \
    {                                                                            \
        (void)state;                                                             \
        check_sizes(check_##name, sizes, COUNT(sizes), turns);                   \
    }
#define BOTH(name) cmocka_unit_test(small_##name), cmocka_unit_test(name##_of_awkward_sizes)

DEFINE_TESTS(threshold, 3, 6)
DEFINE_TESTS(label, 2, 20)
DEFINE_TESTS(distance, 2, 12)
DEFINE_TESTS(reconstruction, 3, 12)
DEFINE_TESTS(watershed, 2, 6)
DEFINE_TESTS(plateau, 2, 2)
DEFINE_TESTS(split, 2, 12)
DEFINE_TESTS(measure, 3, 12)
DEFINE_TESTS(rank, 4, 13)

static void small_overlay(void **state)
{
    (void)state;
    check_sizes(check_overlay, small_sizes, COUNT(small_sizes), 4);
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        BOTH(threshold), BOTH(label),
        BOTH(distance),  BOTH(reconstruction),
        BOTH(watershed), BOTH(plateau),
        BOTH(split),     BOTH(measure),
        BOTH(rank),      cmocka_unit_test(small_overlay),
    };
    return RUN_SUITE(tests, argc, argv);
}
