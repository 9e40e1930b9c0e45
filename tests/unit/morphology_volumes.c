/* The morphology kernels in three dimensions, against their definition. */
#include "reference/morphology.h"
#include "support/images.h"
#include "support/suite.h"

#include "morph/filter.h"

#include <math.h>
#include <stdio.h>

static const gpuimg_type types[] = {GPUIMG_U8, GPUIMG_U16, GPUIMG_F32, GPUIMG_U32};
static const char *const shapes[] = {
    [GI_DISK] = "disk", [GI_SQUARE] = "square", [GI_DIAMOND] = "diamond", [GI_CROSS] = "cross"};
static const long cubic[3] = {1, 1, 1};

static random_source random_state = {3};

typedef struct setup {
    gpuimg_layout slice;
    size_t depth;
    gi_direction direction;
} setup;

/* Middle grey with about two outliers in each window, so that windows of other shapes differ. */
static reference_volume speckles(setup s, const gpuimg_image *element)
{
    gpuimg_layout layout = s.slice;
    layout.height *= s.depth;
    const gpuimg_image image = image_random(layout, &random_state);
    const double middle = layout.type == GPUIMG_U32 ? 0x1p31 : floor(image.layout.maxval / 2.0);
    size_t area = 0;
    for (size_t y = 0; y < element->layout.height; y++)
        for (size_t x = 0; x < element->layout.width; x++)
            area += image_get(element, x, y) != 0 && area < layout.width * layout.height / 4;
    for (size_t y = 0; y < layout.height; y++)
        for (size_t i = 0; i < image_row_samples(&image); i++)
            if (random_below(&random_state, area / 2 + 1) != 0)
                image_set(&image, i, y, middle);
    if (layout.type == GPUIMG_F32 && random_below(&random_state, 2))
        image_set(&image, 0, random_below(&random_state, layout.height), NAN);
    return (reference_volume){image, s.depth};
}

/* `voxels` spells out the element, and is freed. */
static void check(const gi_element *element, reference_volume voxels, setup s)
{
    reference_volume volume = speckles(s, &voxels.image);
    gi_work work = {.device = device, .error = &last_error};
    gi_filter filter;
    gpuimg_array *source = NULL;
    gpuimg_array *result = NULL;
    assert_ok(gi_upload(&work, &volume.image, &source));
    assert_ok(gi_filter_plan_volume(&work, element, s.direction, gpuimg_array_layout(source),
                                    s.depth, &filter));
    assert_ok(
        gi_work_end_keeping(&work, gi_filter_apply(&work, &filter, source, &result), &result));
    gpuimg_image got = from_device(result);
    gpuimg_image expected = reference_filter_volume(&volume, &voxels, s.direction == GI_DILATE);
    char what[128];
    snprintf(what, sizeof what, "shape %d of %zux%zux%zu, in %zu slices", (int)element->shape,
             voxels.image.layout.width, voxels.image.layout.height / voxels.depth, voxels.depth,
             s.depth);
    assert_images_close(&got, &expected, 0, what);
    gpuimg_image_free(&got);
    gpuimg_image_free(&expected);
    gpuimg_image_free(&volume.image);
    gpuimg_image_free(&voxels.image);
}

/* The kernels get the sides as a file would give them: in tenths, and in single precision. */
static void check_shape(gi_shape shape, long radius, const long sides[3], setup s)
{
    const double x = (float)((double)sides[0] / 10);
    const gi_element element = {
        shape,
        .radius = (double)radius / (double)sides[0],
        .step_y = (float)((double)sides[1] / 10) / x,
        .step_z = (float)((double)sides[2] / 10) / x,
    };
    check(&element, reference_solid(shapes[shape], radius, sides), s);
}

static void check_box(size_t width, size_t height, size_t depth, setup s)
{
    check(&(gi_element){GI_RECTANGLE, .width = width, .height = height, .depth = depth},
          (reference_volume){reference_rectangle(width, height * depth), depth}, s);
}

static void check_mask(size_t width, size_t height, size_t depth, double density, setup s)
{
    const gpuimg_image mask = reference_rectangle(width, height * depth);
    for (size_t y = 0; y < height * depth; y++)
        for (size_t x = 0; x < width; x++)
            image_set(&mask, x, y, random_unit(&random_state) < density);
    check(&(gi_element){GI_MASK, .mask = &mask, .depth = depth}, (reference_volume){mask, depth},
          s);
}

static size_t up_to(size_t most)
{
    return 1 + random_below(&random_state, most);
}

/* Each type keeps to one direction, which halves the programs to compile. */
static setup random_setup(size_t widest, size_t highest, size_t deepest)
{
    const size_t type = random_below(&random_state, COUNT(types));
    setup s = {{.type = types[type]}, up_to(deepest), type % 2 ? GI_ERODE : GI_DILATE};
    s.slice.width = up_to(widest);
    s.slice.height = up_to(highest);
    s.slice.channels = up_to(3) == 1 ? (unsigned)up_to(4) : 1;
    return s;
}

static void small_volumes(void **state)
{
    (void)state;
    const setup bytes = {{13, 18, 1, GPUIMG_U8}, 4, GI_DILATE};
    check_shape(GI_DISK, 2, cubic, bytes);
    check_shape(GI_CROSS, 3, (long[]){4, 4, 1}, bytes);
    check_box(3, 2, 4, (setup){{9, 5, 1, GPUIMG_U16}, 5, GI_ERODE});
    check_mask(3, 2, 4, 0.5, (setup){{5, 4, 3, GPUIMG_F32}, 3, GI_DILATE});
}

static void every_shape_radius_and_spacing(void **state)
{
    (void)state;
    const long sides[][3] = {{1, 1, 1}, {2, 2, 2}, {1, 1, 3}, {3, 3, 1}, {2, 3, 5}, {7, 3, 2}};
    for (size_t i = 0; i < COUNT(sides); i++)
        for (int shape = GI_DISK; shape <= GI_CROSS; shape++)
            for (long radius = 0; radius <= 7; radius++)
                check_shape((gi_shape)shape, radius, sides[i], random_setup(30, 24, 16));
}

static void both_directions_for_every_type(void **state)
{
    (void)state;
    for (size_t i = 0; i < 2 * COUNT(types); i++) {
        const setup s = {{21, 19, 1, types[i / 2]}, 9, i % 2 ? GI_ERODE : GI_DILATE};
        check_shape(GI_DISK, 3, cubic, s);
    }
}

static void boxes_with_odd_and_even_sides(void **state)
{
    (void)state;
    for (size_t depth = 1; depth <= 24; depth++)
        check_box(1 + depth % 5, 1 + depth % 3, depth, random_setup(70, 20, 40));
    check_box(1, 1, 900, (setup){{3, 2, 1, GPUIMG_U8}, 1900, GI_DILATE});
    check_box(1, 900, 2, (setup){{3, 1900, 1, GPUIMG_U8}, 3, GI_DILATE});
    check_box(700, 1, 2, (setup){{1500, 2, 1, GPUIMG_U16}, 3, GI_ERODE});
}

static void random_masks(void **state)
{
    (void)state;
    for (size_t i = 0; i < 80; i++)
        check_mask(1 + i % 7, 1 + i % 5, 1 + i % 6, i % 4 ? random_unit(&random_state) : 0.02,
                   random_setup(40, 20, 8));
}

static void widths_around_the_edges_of_tiles(void **state)
{
    (void)state;
    const size_t widths[] = {1, 63, 495, 496, 497, 512, 993, 2049, 4100};
    for (size_t i = 0; i < COUNT(widths); i++) {
        check_shape(GI_DISK, 5, cubic, (setup){{widths[i], 6, 1, GPUIMG_U16}, 6, GI_ERODE});
        check_shape(GI_DIAMOND, 2, cubic, (setup){{widths[i], 17, 1, GPUIMG_U8}, 3, GI_DILATE});
    }
}

static void elements_as_large_as_the_volume(void **state)
{
    (void)state;
    for (int shape = GI_DISK; shape <= GI_CROSS; shape++)
        for (long radius = 8; radius <= 20; radius += 6)
            check_shape((gi_shape)shape, radius, cubic, random_setup(14, 12, 10));
    check_shape(GI_DISK, 150, (long[]){1, 40, 50}, (setup){{330, 7, 1, GPUIMG_F32}, 6, GI_DILATE});
    check(&(gi_element){GI_DISK, .radius = 1e300, .step_z = 0.1},
          reference_solid("square", 7, cubic), (setup){{7, 6, 1, GPUIMG_U8}, 5, GI_DILATE});
}

/* Too large for the reference, and for one launch: a point becomes a ball. */
static void a_large_ball_in_several_launches(void **state)
{
    (void)state;
    const size_t width = 256;
    const size_t side = 100;
    gpuimg_image image = image_blank((gpuimg_layout){width, side * side, 1, GPUIMG_U16});
    gpuimg_image expected = image_blank(image.layout);
    image_set(&image, 30, 70 * side + 40, 9);
    for (size_t z = 0; z < side; z++)
        for (size_t y = 0; y < side; y++)
            for (size_t x = 0; x < width; x++)
                if (pow((double)x - 30, 2) + pow((double)y - 40, 2) + pow((double)z - 70, 2) <=
                    2500)
                    image_set(&expected, x, z * side + y, 9);

    gi_work work = {.device = device, .error = &last_error};
    gi_filter filter;
    gpuimg_array *source = NULL;
    gpuimg_array *result = NULL;
    assert_ok(gi_upload(&work, &image, &source));
    assert_ok(gi_filter_plan_volume(&work, &(gi_element){GI_DISK, .radius = 50}, GI_DILATE,
                                    gpuimg_array_layout(source), side, &filter));
    assert_true(filter.passes[0].launch_blocks * (size_t)filter.passes[0].frame.block_rows <
                side * side);
    assert_ok(
        gi_work_end_keeping(&work, gi_filter_apply(&work, &filter, source, &result), &result));
    gpuimg_image got = from_device(result);
    assert_images_close(&got, &expected, 0, "a ball");
    gpuimg_image_free(&got);
    gpuimg_image_free(&expected);
    gpuimg_image_free(&image);
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(small_volumes),
        cmocka_unit_test(every_shape_radius_and_spacing),
        cmocka_unit_test(both_directions_for_every_type),
        cmocka_unit_test(boxes_with_odd_and_even_sides),
        cmocka_unit_test(random_masks),
        cmocka_unit_test(widths_around_the_edges_of_tiles),
        cmocka_unit_test(elements_as_large_as_the_volume),
        cmocka_unit_test(a_large_ball_in_several_launches),
    };
    return RUN_SUITE(tests, argc, argv);
}
