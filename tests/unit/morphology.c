/* The morphology kernels against their definition. */
#include "reference/morphology.h"
#include "support/images.h"
#include "support/suite.h"

#include <math.h>
#include <stdio.h>

static const gpuimg_type types[] = {GPUIMG_U8, GPUIMG_U16, GPUIMG_F32, GPUIMG_U32};
static const char *const shapes[] = {"disk", "square", "diamond", "cross"};
static const char *const operations[] = {"dilate",   "erode",  "open",    "close",
                                         "gradient", "tophat", "blackhat"};

static random_source random_state = {2026};

/*
 * In plain noise every large window holds the same extremes, whatever its shape. This is noise of
 * middle grey, with about one outlier for each `area` pixels.
 */
static gpuimg_image speckles(gpuimg_layout layout, size_t area)
{
    const gpuimg_image image = image_random(layout, &random_state);
    const bool is_u32 = layout.type == GPUIMG_U32;
    const double middle = is_u32 ? 0x1p31 : floor(image.layout.maxval / 2.0);
    for (size_t y = 0; y < layout.height; y++)
        for (size_t i = 0; i < image_row_samples(&image); i++)
            if (random_below(&random_state, area / 2 + 1) != 0)
                image_set(&image, i, y,
                          middle + (double)random_below(&random_state, 2) / (is_u32 ? 1 : 64));
    return image;
}

static size_t area_of(const gpuimg_image *element, const gpuimg_layout *layout)
{
    size_t area = 0;
    for (size_t y = 0; y < element->layout.height; y++)
        for (size_t x = 0; x < element->layout.width; x++)
            area += image_get(element, x, y) != 0;
    const size_t most = layout->width * layout->height / 4;
    return area < most ? area : most;
}

/* `options` describe the element; if they are empty, it is passed as an image. */
static void check_image(const char *operation, const char *options, const gpuimg_image *element,
                        const gpuimg_image *image)
{
    gpuimg_job *job = job_from("%s %s", operation, options);
    if (!*options)
        assert_ok(gpuimg_job_set_image(job, "element", element, &last_error));
    gpuimg_image got = apply_job(job, image);
    gpuimg_image expected = reference_morphology(operation, image, element);
    char what[128];
    snprintf(what, sizeof what, "%s %s (%zux%zu)", operation, options, element->layout.width,
             element->layout.height);
    assert_int_equal(got.layout.type, image->layout.type);
    assert_int_equal(got.layout.maxval, image->layout.maxval);
    assert_images_close(&got, &expected, 0, what);
    gpuimg_image_free(&got);
    gpuimg_image_free(&expected);
    gpuimg_job_destroy(job);
}

/* Frees the element. */
static void check(const char *operation, const char *options, gpuimg_image element,
                  gpuimg_layout layout)
{
    gpuimg_image image = speckles(layout, area_of(&element, &layout));
    check_image(operation, options, &element, &image);
    gpuimg_image_free(&image);
    gpuimg_image_free(&element);
}

static void check_shape(const char *operation, const char *shape, double radius,
                        gpuimg_layout layout)
{
    char options[64];
    snprintf(options, sizeof options, "shape=%s radius=%.17g", shape, radius);
    check(operation, options, reference_element(shape, radius), layout);
}

static void check_rectangle(const char *operation, size_t width, size_t height,
                            gpuimg_layout layout)
{
    char options[64];
    snprintf(options, sizeof options, "size=%zux%zu", width, height);
    check(operation, options, reference_rectangle(width, height), layout);
}

static gpuimg_layout random_layout(size_t widest, size_t highest)
{
    gpuimg_layout layout = {0};
    layout.width = 1 + random_below(&random_state, widest);
    layout.height = 1 + random_below(&random_state, highest);
    layout.channels = 1 + (unsigned)random_below(&random_state, 4);
    layout.type = types[random_below(&random_state, COUNT(types))];
    return layout;
}

static const char *either_direction(void)
{
    return operations[random_below(&random_state, 2)];
}

static gpuimg_image random_element(size_t width, size_t height, double density)
{
    const gpuimg_image element = reference_rectangle(width, height);
    for (size_t y = 0; y < height; y++)
        for (size_t x = 0; x < width; x++)
            image_set(&element, x, y, random_unit(&random_state) < density);
    const size_t x = random_below(&random_state, width);
    image_set(&element, x, random_below(&random_state, height), 1);
    return element;
}

static void small_images_of_every_type(void **state)
{
    (void)state;
    for (size_t t = 0; t < COUNT(types); t++) {
        const gpuimg_layout layout = {37, 19, (unsigned)t + 1, types[t]};
        check_shape("gradient", "disk", 4, layout);
        check_shape(operations[t % 2], "disk", 2, (gpuimg_layout){37, 19, 1, types[t]});
        check_rectangle("dilate", 21, 17, layout);
        check_rectangle("erode", 3, 3, layout);
        check("erode", "", random_element(6, 4, 0.5), layout);
    }
}

static void small_images_in_several_passes(void **state)
{
    (void)state;
    check_rectangle("dilate", 1, 513, (gpuimg_layout){3, 520, 1, GPUIMG_U8});
    check_rectangle("erode", 513, 1, (gpuimg_layout){520, 2, 1, GPUIMG_F32});
}

static void every_operation_type_and_channel_count(void **state)
{
    (void)state;
    for (size_t o = 0; o < COUNT(operations); o++) {
        for (size_t t = 0; t < COUNT(types); t++) {
            for (unsigned channels = 1; channels <= 4; channels++) {
                const gpuimg_layout layout = {67, 41, channels, types[t]};
                check_shape(operations[o], "disk", 3, layout);
                check(operations[o], "", random_element(4, 5, 0.4), layout);
            }
        }
    }
}

static void every_shape_at_whole_and_fractional_radii(void **state)
{
    (void)state;
    const double radii[] = {0, 0.9, 1, 1.4142, 1.5, 2, 2.5, 3, 4, 5, 7, 7.99, 8, 12.6, 15, 25};
    for (size_t s = 0; s < COUNT(shapes); s++)
        for (size_t r = 0; r < COUNT(radii); r++)
            check_shape(either_direction(), shapes[s], radii[r], random_layout(110, 80));
}

static void rectangles_of_every_small_side(void **state)
{
    (void)state;
    for (size_t side = 1; side <= 70; side++) {
        check_rectangle(either_direction(), side, 1 + side % 4, random_layout(300, 20));
        check_rectangle(either_direction(), 1 + side % 4, side, random_layout(20, 200));
    }
}

static void rectangles_of_several_passes(void **state)
{
    (void)state;
    const size_t sides[] = {129, 258, 513, 700, 1501, 2050, 4000};
    for (size_t i = 0; i < COUNT(sides); i++) {
        for (size_t t = 0; t < COUNT(types); t++) {
            const unsigned channels = 1 + (unsigned)((i + t) % 4);
            check_rectangle(either_direction(), sides[i], 1,
                            (gpuimg_layout){2 * sides[i] + 3, 2, channels, types[t]});
            check_rectangle(either_direction(), 1, sides[i],
                            (gpuimg_layout){3, 2 * sides[i] + 3, 1, types[t]});
        }
    }
    check_rectangle("dilate", 40, 520, (gpuimg_layout){24, 270, 4, GPUIMG_F32});
}

static void widths_around_the_edges_of_tiles(void **state)
{
    (void)state;
    const size_t widths[] = {1,   2,   63,   64,   65,   255,  257, 991,
                             992, 993, 1025, 4095, 4096, 4097, 8200};
    for (size_t i = 0; i < COUNT(widths); i++) {
        for (size_t t = 0; t < COUNT(types); t++) {
            const gpuimg_layout layout = {widths[i], 15 + i, 1, types[t]};
            check_shape(either_direction(), "square", 1, layout);
            check_shape(either_direction(), "disk", 2.5, layout);
            check_rectangle(either_direction(), 9, 8, layout);
        }
    }
}

/* Grey images have a kernel of their own for columns that grow towards the middle. */
static void nested_columns_across_tiles(void **state)
{
    (void)state;
    const double radii[] = {1, 4, 5, 15, 17, 33};
    for (size_t r = 0; r < COUNT(radii); r++) {
        for (size_t t = 0; t < COUNT(types); t++) {
            const size_t width = 1030 + random_below(&random_state, 9);
            check_shape(either_direction(), t % 2 == r % 2 ? "disk" : "diamond", radii[r],
                        (gpuimg_layout){width, 9 + 5 * r, 1, types[t]});
        }
    }
}

/* These are even along both axes, and some of them nest. */
static void even_elements_of_random_columns(void **state)
{
    (void)state;
    for (int i = 0; i < 60; i++) {
        const size_t radius = 1 + random_below(&random_state, 4);
        const gpuimg_image element = image_blank((gpuimg_layout){2 * radius + 1, 9, 1, GPUIMG_U8});
        for (size_t x = 0; x <= radius; x++) {
            const size_t extent = random_below(&random_state, 5) + (x == radius);
            for (size_t y = 5 - extent; y < 4 + extent; y++) {
                image_set(&element, x, y, 1);
                image_set(&element, 2 * radius - x, y, 1);
            }
        }
        check(either_direction(), "", element, (gpuimg_layout){41, 35, 1, GPUIMG_U8});
    }
}

static void wide_elements_in_several_bands(void **state)
{
    (void)state;
    check_shape("dilate", "disk", 70, (gpuimg_layout){150, 24, 4, GPUIMG_F32});
    check_shape("erode", "diamond", 90, (gpuimg_layout){190, 20, 3, GPUIMG_U16});
    check_shape("dilate", "cross", 1100, (gpuimg_layout){2500, 9, 1, GPUIMG_U8});
    check_shape("erode", "cross", 300, (gpuimg_layout){9, 700, 1, GPUIMG_U8});
    check("erode", "", random_element(2600, 3, 0.01), (gpuimg_layout){3000, 9, 1, GPUIMG_U8});
}

static void random_elements(void **state)
{
    (void)state;
    for (int i = 0; i < 150; i++) {
        const gpuimg_layout box = random_layout(24, 40);
        const double density = i % 3 ? random_unit(&random_state) : 0.97;
        check(either_direction(), "", random_element(box.width, box.height, density),
              random_layout(70, 50));
    }
}

static void elements_larger_than_the_image(void **state)
{
    (void)state;
    const size_t sizes[][2] = {{1, 1}, {1, 23}, {23, 1}, {5, 4}};
    for (size_t i = 0; i < COUNT(sizes); i++) {
        for (size_t t = 0; t < COUNT(types); t++) {
            const gpuimg_layout layout = {sizes[i][0], sizes[i][1], 1, types[t]};
            for (size_t s = 0; s < COUNT(shapes); s++)
                check_shape(either_direction(), shapes[s], 30, layout);
            check(either_direction(), "", random_element(40, 40, 0), layout);
            check("dilate", "radius=1e300", reference_rectangle(47, 47), layout);
        }
    }
}

static void erosion_stays_within_the_maxval(void **state)
{
    (void)state;
    gpuimg_image corner = image_blank((gpuimg_layout){9, 9, 1, GPUIMG_U8});
    image_set(&corner, 8, 8, 1);
    const gpuimg_layout layouts[] = {{13, 7, 1, GPUIMG_U8, 15}, {13, 7, 1, GPUIMG_U16, 4095}};
    for (size_t i = 0; i < COUNT(layouts); i++) {
        gpuimg_image image = image_random(layouts[i], &random_state);
        check_image("erode", "", &corner, &image);
        gpuimg_image_free(&image);
    }
    gpuimg_image_free(&corner);
}

static void nan_spoils_only_the_windows_that_hold_it(void **state)
{
    (void)state;
    gpuimg_image image = image_random((gpuimg_layout){90, 60, 1, GPUIMG_F32}, &random_state);
    image_set(&image, 20, 20, NAN);
    image_set(&image, 89, 0, -NAN);
    image_set(&image, 60, 45, INFINITY);
    image_set(&image, 62, 40, -INFINITY);
    gpuimg_image element = reference_element("disk", 6);
    for (size_t o = 0; o < COUNT(operations); o++)
        check_image(operations[o], "radius=6", &element, &image);
    gpuimg_image_free(&element);
    gpuimg_image_free(&image);
}

/* Too large for the reference, and for one launch: points become disks that never meet. */
static void a_large_disk_in_several_launches(void **state)
{
    (void)state;
    const long radius = 700;
    const long points[][2] = {{100, 30}, {2000, 1500}, {900, 2999}};
    gpuimg_image image = image_blank((gpuimg_layout){2900, 3000, 1, GPUIMG_U8});
    gpuimg_image expected = image_blank(image.layout);
    for (size_t p = 0; p < COUNT(points); p++) {
        image_set(&image, (size_t)points[p][0], (size_t)points[p][1], 200);
        for (size_t y = 0; y < image.layout.height; y++)
            for (size_t x = 0; x < image.layout.width; x++)
                if (pow((double)((long)x - points[p][0]), 2) +
                        pow((double)((long)y - points[p][1]), 2) <=
                    (double)(radius * radius))
                    image_set(&expected, x, y, 200);
    }
    gpuimg_job *job = job_from("dilate radius=%ld", radius);
    gpuimg_image got = apply_job(job, &image);
    assert_images_close(&got, &expected, 0, "disks");
    gpuimg_job_destroy(job);
    gpuimg_image_free(&got);
    gpuimg_image_free(&expected);
    gpuimg_image_free(&image);
}

static gpuimg_image crop(const gpuimg_image *image, size_t x, size_t y, size_t width, size_t height)
{
    return (gpuimg_image){
        .layout = {width, height, 1, GPUIMG_U8},
        .data = (char *)image->data + y * image->stride + x,
        .stride = image->stride,
    };
}

static void a_part_with_its_halo_gives_the_same_bytes(void **state)
{
    (void)state;
    gpuimg_image image = image_random((gpuimg_layout){90, 80, 1, GPUIMG_U8}, &random_state);
    for (size_t o = 0; o < COUNT(operations); o++) {
        gpuimg_job *job = job_from("%s size=6x3", operations[o]);
        gpuimg_needs needs = GPUIMG_NEEDS_INIT;
        assert_ok(gpuimg_job_needs(job, &image.layout, &needs, &last_error));
        assert_true(needs.is_local);
        const gpuimg_image padded = crop(&image, 30 - needs.halo_x, 20 - needs.halo_y,
                                         25 + 2 * needs.halo_x, 35 + 2 * needs.halo_y);
        gpuimg_image whole = apply_job(job, &image);
        gpuimg_image part = apply_job(job, &padded);
        const gpuimg_image got = crop(&part, needs.halo_x, needs.halo_y, 25, 35);
        const gpuimg_image expected = crop(&whole, 30, 20, 25, 35);
        assert_images_close(&got, &expected, 0, operations[o]);
        gpuimg_image_free(&part);
        gpuimg_image_free(&whole);
        gpuimg_job_destroy(job);
    }
    gpuimg_image_free(&image);
}

static void empty_and_conflicting_elements_are_refused(void **state)
{
    (void)state;
    gpuimg_image black = image_blank((gpuimg_layout){3, 3, 2, GPUIMG_U8});
    image_set(&black, 1, 1, 255); /* alpha alone does not count */
    gpuimg_job *job = job_from("dilate");
    assert_ok(gpuimg_job_set_image(job, "element", &black, &last_error));
    assert_refused(gpuimg_job_check(job, &last_error), GPUIMG_ERROR_INPUT, "empty");
    gpuimg_job_destroy(job);
    gpuimg_image_free(&black);

    job = job_from("erode size=3x3 radius=2");
    assert_refused(gpuimg_job_check(job, &last_error), GPUIMG_ERROR_USAGE, "one way");
    gpuimg_job_destroy(job);
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(small_images_of_every_type),
        cmocka_unit_test(small_images_in_several_passes),
        cmocka_unit_test(every_operation_type_and_channel_count),
        cmocka_unit_test(every_shape_at_whole_and_fractional_radii),
        cmocka_unit_test(rectangles_of_every_small_side),
        cmocka_unit_test(rectangles_of_several_passes),
        cmocka_unit_test(widths_around_the_edges_of_tiles),
        cmocka_unit_test(nested_columns_across_tiles),
        cmocka_unit_test(even_elements_of_random_columns),
        cmocka_unit_test(wide_elements_in_several_bands),
        cmocka_unit_test(random_elements),
        cmocka_unit_test(elements_larger_than_the_image),
        cmocka_unit_test(erosion_stays_within_the_maxval),
        cmocka_unit_test(nan_spoils_only_the_windows_that_hold_it),
        cmocka_unit_test(a_large_disk_in_several_launches),
        cmocka_unit_test(a_part_with_its_halo_gives_the_same_bytes),
        cmocka_unit_test(empty_and_conflicting_elements_are_refused),
    };
    return RUN_SUITE(tests, argc, argv);
}
