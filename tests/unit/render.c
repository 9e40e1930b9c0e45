/* The renderer against a ray for each sample, which meets every triangle in doubles. */
#include "render/raster.h"
#include "support/images.h"
#include "support/meshes.h"
#include "support/suite.h"

#include <string.h>

static random_source random_state = {13};

enum {
    MOST_TRIANGLES = 3000,
};

/* Loose triangles that face the viewer, each of them red, green or blue, in pixels with y up. */
typedef struct soup {
    size_t count;
    float positions[MOST_TRIANGLES][3][3], normals[MOST_TRIANGLES][3][3];
    uint8_t colours[MOST_TRIANGLES][3][3];
    uint32_t triangles[MOST_TRIANGLES][3];
} soup;

static soup world;

static void add_triangle(const gi_vector corners[3], int primary)
{
    const size_t i = world.count++;
    for (int k = 0; k < 3; k++) {
        const gi_float4 position = gi_float4_of(corners[k], 0);
        memcpy(world.positions[i][k], &position, sizeof world.positions[i][k]);
        for (int c = 0; c < 3; c++) {
            world.normals[i][k][c] = c == 2 ? 1 : 0;
            world.colours[i][k][c] = c == primary ? 255 : 0;
        }
        world.triangles[i][k] = (uint32_t)(3 * i + k);
    }
}

static gpuimg_array *list_of(void *values, gpuimg_type type, size_t length)
{
    return to_device(
        &(gpuimg_image){{length, 1, 3, type}, values, 3 * length * gpuimg_type_size(type)});
}

/* Looks down the z axis, with one pixel to a unit unless it frames the scene. */
static gpuimg_image picture_of(size_t width, size_t height, double opacity, bool frames)
{
    held_mesh mesh = {{
        list_of(world.positions, GPUIMG_F32, 3 * world.count),
        list_of(world.normals, GPUIMG_F32, 3 * world.count),
        list_of(world.colours, GPUIMG_U8, 3 * world.count),
        list_of(world.triangles, GPUIMG_U32, world.count),
    }};
    const size_t half = world.count / 2;
    const gi_part parts[] = {
        {&mesh.lists, {0}, {3 * half, half}, opacity},
        {&mesh.lists, {3 * half, half}, {3 * (world.count - half), world.count - half}, opacity},
    };
    gi_camera camera = {{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}},
                        -90,
                        90,
                        width,
                        height,
                        .scale = 1,
                        .anchor = {(double)width / 2, (double)height / 2, 0}};
    gi_work work = {device, &last_error};
    gpuimg_array *picture = NULL;
    if (frames)
        assert_ok(gi_camera_frame(&work, &(gi_scene){parts, 2}, &(gi_framing){.zoom = 1}, &camera));
    assert_ok(gi_render(&work, &(gi_scene){parts, 2}, &camera, (gi_background){0, true}, GPUIMG_F32,
                        &picture));
    gi_work_end_keeping(&work, GPUIMG_OK, &picture);
    mesh_free(&mesh);
    return from_device(picture);
}

typedef struct ray {
    int hits;
    int primary; /* of the nearest */
    bool is_doubtful;
} ray;

static ray cast(double x, double y)
{
    ray r = {0};
    double nearest = 0;
    for (size_t i = 0; i < world.count; i++) {
        double areas[3];
        double sum = 0;
        double height = 0;
        for (int k = 0; k < 3; k++) {
            const float *a = world.positions[i][(k + 1) % 3];
            const float *b = world.positions[i][(k + 2) % 3];
            areas[k] = (a[0] - x) * (b[1] - y) - (a[1] - y) * (b[0] - x);
            sum += areas[k];
            height += areas[k] * world.positions[i][k][2];
        }
        const double least = fmin(areas[0] / sum, fmin(areas[1] / sum, areas[2] / sum));
        r.is_doubtful |=
            fabs(least * sum) < 2e-3 || (least > 0 && fabs(height / sum - nearest) < 1e-2);
        r.hits += least > 0;
        if (least > 0 && height / sum > nearest) {
            nearest = height / sum;
            r.primary = world.colours[i][0][1] / 255 + 2 * (world.colours[i][0][2] / 255);
        }
    }
    return r;
}

/* Returns whether the reference is sure of the pixel. */
static bool check_pixel(const gpuimg_image *picture, size_t x, size_t y, double opacity)
{
    const double rows[] = {7, 13, 1, 9, 15, 3, 11, 5};
    double alpha = 0;
    int votes[3] = {0};
    for (int k = 0; k < 8; k++) {
        const ray r = cast((double)x + (2 * k + 1) / 16.0,
                           (double)(picture->layout.height - y) - rows[k] / 16);
        if (r.is_doubtful)
            return false;
        alpha += (1 - pow(1 - opacity, fmin(r.hits, 16))) / 8;
        votes[r.primary] += r.hits > 0;
    }
    assert_within(image_get(picture, 4 * x + 3, y), alpha, opacity < 1 ? 0.015 : 0);
    for (int a = 0; a < 3 && opacity == 1; a++)
        for (int b = 0; b < 3; b++)
            assert_true(votes[a] <= votes[b] ||
                        image_get(picture, 4 * x + a, y) > image_get(picture, 4 * x + b, y));
    return true;
}

static void check_soup(size_t width, size_t height, size_t count, double size, double opacity)
{
    world.count = 0;
    for (size_t i = 0; i < count; i++) {
        const gi_vector middle = {(1.2 * random_unit(&random_state) - 0.1) * (double)width,
                                  (1.2 * random_unit(&random_state) - 0.1) * (double)height, 50};
        gi_vector corners[3];
        for (int k = 0; k < 3; k++)
            corners[k] = (gi_vector){middle.x + size * (random_unit(&random_state) - 0.5),
                                     middle.y + size * (random_unit(&random_state) - 0.5),
                                     middle.z * random_unit(&random_state)};
        add_triangle(corners, (int)(i % 3));
    }
    gpuimg_image picture = picture_of(width, height, opacity, false);
    gpuimg_image again = picture_of(width, height, opacity, false);
    assert_images_close(&again, &picture, 0, "a second picture");
    size_t sure = 0;
    for (size_t i = 0; i < width * height; i++)
        sure += check_pixel(&picture, i % width, i / width, opacity);
    assert_true(10 * sure >= 7 * width * height);
    gpuimg_image_free(&picture);
    gpuimg_image_free(&again);
}

static void small_soups(void **state)
{
    (void)state;
    check_soup(19, 5, 12, 14, 1);
    check_soup(3, 4, 6, 8, 0.5);
}

static void soups_of_every_size(void **state)
{
    (void)state;
    check_soup(1, 1, 5, 4, 1);
    check_soup(67, 49, 40, 60, 1);
    check_soup(16, 33, 9, 400, 1);
    check_soup(47, 35, 1500, 2.5, 1);
    check_soup(130, 3, 200, 9, 1);
}

static void layers_show_through_each_other(void **state)
{
    (void)state;
    check_soup(50, 37, 90, 40, 0.3);
    check_soup(17, 17, 700, 4, 0.6);
}

/* A sheet over the pixels from (0, 0) to (90, 60), with its inner vertices on or off the samples.
 */
static void make_sheet(double (*height_at)(double x), double jitter)
{
    gi_vector grid[21][31];
    for (int y = 0; y <= 20; y++) {
        for (int x = 0; x <= 30; x++) {
            const double shift =
                x % 30 && y % 20 ? 1.0 / 16 + jitter * random_unit(&random_state) : 0;
            grid[y][x] = (gi_vector){3 * x + shift, 3 * y + shift, height_at(3 * x + shift)};
        }
    }
    world.count = 0;
    for (int y = 0; y < 20; y++) {
        for (int x = 0; x < 30; x++) {
            add_triangle((gi_vector[]){grid[y][x], grid[y][x + 1], grid[y + 1][x + 1]}, 0);
            add_triangle((gi_vector[]){grid[y][x], grid[y + 1][x + 1], grid[y + 1][x]}, 0);
        }
    }
}

static double slope(double x)
{
    return 5 + x / 2;
}

static double valley(double x)
{
    return 5 + fabs(x - 45);
}

static void a_sheet_has_no_gaps_or_seams(void **state)
{
    (void)state;
    for (int jitter = 0; jitter < 2; jitter++) {
        make_sheet(slope, jitter);
        gpuimg_image picture = picture_of(90, 60, 0.5, false);
        for (size_t i = 0; i < (size_t)90 * 60; i++) {
            assert_within(image_get(&picture, 4 * (i % 90) + 3, i / 90), image_get(&picture, 3, 0),
                          1e-6);
            assert_within(image_get(&picture, 4 * (i % 90), i / 90), image_get(&picture, 0, 0),
                          5e-3);
        }
        gpuimg_image_free(&picture);
    }
}

static void hollows_are_darker(void **state)
{
    (void)state;
    make_sheet(valley, 0);
    gpuimg_image picture = picture_of(90, 60, 1, false);
    assert_true(image_get(&picture, (size_t)4 * 45, 30) <
                image_get(&picture, (size_t)4 * 20, 30) - 0.1);
    gpuimg_image_free(&picture);
}

/* The sheet is 3 by 2, so in a square it spans 92% of the width and two thirds of that in height.
 */
static void framing_centres_and_fits(void **state)
{
    (void)state;
    make_sheet(valley, 1);
    gpuimg_image picture = picture_of(150, 150, 1, true);
    for (size_t i = 0; i < 150; i++) {
        assert_true(image_get(&picture, 4 * i + 3, 75) == (i >= 6 && i < 144));
        assert_true(image_get(&picture, 4 * 75 + 3, i) == (i >= 29 && i < 121));
    }
    gpuimg_image_free(&picture);
}

static void small_framing(void **state)
{
    (void)state;
    world.count = 0;
    add_triangle((gi_vector[]){{100, 7, -3}, {101, 7, -3}, {100, 8, -4}}, 1);
    gpuimg_image picture = picture_of(5, 5, 1, true);
    assert_true(image_get(&picture, 4 + 3, 3) == 1 && image_get(&picture, 12 + 3, 1) == 0);
    gpuimg_image_free(&picture);
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(small_soups),
        cmocka_unit_test(soups_of_every_size),
        cmocka_unit_test(layers_show_through_each_other),
        cmocka_unit_test(a_sheet_has_no_gaps_or_seams),
        cmocka_unit_test(hollows_are_darker),
        cmocka_unit_test(framing_centres_and_fits),
        cmocka_unit_test(small_framing),
    };
    return RUN_SUITE(tests, argc, argv);
}
