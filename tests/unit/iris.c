/* The steps of iris segmentation against plain C, and against eyes whose geometry is known. */
#include "reference/iris.h"
#include "support/images.h"
#include "support/suite.h"

#include "iris/locate.h"
#include "iris/pictures.h"
#include "iris/quantile.h"
#include "iris/sharpness.h"
#include "iris/stages.h"

#include <math.h>

static random_source random_state = {13};

static double between(double low, double high)
{
    return low + (high - low) * random_unit(&random_state);
}

static void assert_near(double got, double expected, double tolerance, const char *what)
{
    if (!(fabs(got - expected) <= tolerance) && !(isnan(got) && isnan(expected)))
        fail_msg("%s is %.7g, not %.7g", what, got, expected);
}

static void assert_ovals_near(gi_oval got, gi_oval expected, double tolerance)
{
    assert_near(got.x, expected.x, tolerance, "x");
    assert_near(got.y, expected.y, tolerance, "y");
    assert_near(got.r, expected.r, tolerance, "r");
    assert_near(got.wide, expected.wide, tolerance / got.r, "wide");
    assert_near(got.skew, expected.skew, tolerance / got.r, "skew");
}

/* An image on the device, with its pyramid and a locator. */
typedef struct bench {
    gi_work work;
    gpuimg_image image;
    gpuimg_array *array;
    gi_pyramid pyramid;
    gi_locator locator;
} bench;

/* Takes over the image. A region of width 0 is all of it. */
static void set_up(bench *b, gpuimg_image image, gi_region region)
{
    *b = (bench){{device, &last_error}, image, .locator = {{{3, 1e4}, -1}, {10, 1e4}}};
    if (region.width == 0)
        region = (gi_region){0, 0, image.layout.width, image.layout.height};
    assert_ok(gi_upload(&b->work, &b->image, &b->array));
    assert_ok(gi_pyramid_plan(&b->work, region, &b->pyramid));
    assert_ok(gi_pyramid_build(&b->work, b->array, &b->pyramid));
    assert_ok(gi_plan_locator(&b->work, &b->pyramid, &b->locator));
}

static void tear_down(bench *b)
{
    gi_work_end(&b->work, GPUIMG_OK);
    gpuimg_image_free(&b->image);
}

static gpuimg_image view_of(gpuimg_array *array)
{
    gpuimg_image view;
    assert_ok(gpuimg_array_view(array, &view, &last_error));
    return view;
}

static void check_pyramid(gpuimg_layout layout, gi_region region)
{
    bench b;
    const gpuimg_image image = image_random(layout, &random_state);
    if (layout.type == GPUIMG_F32)
        image_set(&image, 0, 0, NAN);
    set_up(&b, image, region);
    const gpuimg_image values = view_of(b.pyramid.values);
    const double tolerance = 1e-6 * gpuimg_full_scale(&layout);
    double least = INFINITY;
    for (int k = 0; k < b.pyramid.shape.count; k++) {
        const gi_level level = b.pyramid.shape.levels[k];
        for (int i = 0; i < level.width * level.height; i++) {
            const size_t x = (size_t)(i % level.width);
            const size_t y = (size_t)(i / level.width);
            const double expected = reference_level(&image, b.pyramid.region, k, x, y);
            assert_near(image_get(&values, (size_t)level.start + y * (size_t)level.stride + x, 0),
                        expected, tolerance, "a level");
            least = k == b.pyramid.overview ? fmin(least, expected) : least;
        }
    }
    assert_near(b.pyramid.black, least, tolerance, "black");
    tear_down(&b);
}

static void pyramids(void **state)
{
    (void)state;
    const size_t sizes[][2] = {{1, 1},     {1, 70},     {33, 32},  {63, 65},
                               {257, 300}, {1031, 127}, {645, 531}};
    for (size_t i = 0; i < COUNT(sizes); i++)
        check_pyramid((gpuimg_layout){sizes[i][0], sizes[i][1], 1, GPUIMG_U8}, (gi_region){0});
    check_pyramid((gpuimg_layout){131, 90, 1, GPUIMG_U8}, (gi_region){5, 3, 126, 71});
    check_pyramid((gpuimg_layout){131, 90, 4, GPUIMG_U16}, (gi_region){17, 20, 67, 70});
    check_pyramid((gpuimg_layout){70, 41, 1, GPUIMG_F32}, (gi_region){0});
}

/* Every mask is the threshold of a darkness, and lies within the one before. */
static void thresholds(void **state)
{
    (void)state;
    bench b;
    set_up(&b, image_random((gpuimg_layout){77, 45, 1, GPUIMG_U16}, &random_state), (gi_region){0});
    gi_blobs blobs;
    gi_pupil_finder *finder = &b.locator.pupils;
    finder->overview.keeps_stages = true;
    assert_ok(gi_find_blobs(&b.work, &finder->overview, &b.pyramid, finder->radii, &blobs));
    const gpuimg_image inverted = view_of(blobs.inverted);
    const gpuimg_image depths = view_of(blobs.depths);
    const gpuimg_image eroded = view_of(blobs.eroded);
    const gpuimg_image masks = view_of(blobs.masks.words);
    const double rungs[] = {0.62, 0.52, 0.43, 0.36, 0.3, 0.25, 0.2, 0.16, 0.12, 0.09, 0.06, 0.03};
    for (size_t i = 0; i < (size_t)77 * 45; i++) {
        const size_t x = i % 77;
        const size_t y = i / 77;
        const double grey = fmin(
            (image_get(&b.image, x, y) - b.pyramid.black) / (b.pyramid.white - b.pyramid.black), 1);
        assert_near(image_get(&inverted, x, y), 255 * (1 - grey) * (1 - grey), 0.501, "inverted");
        for (size_t k = 0; k < GI_THRESHOLDS; k++) {
            if (fabs(grey - rungs[k]) > 1e-6)
                assert_int_equal(image_get(&depths, x, y) > (double)k, grey < rungs[k]);
            const uint32_t *words = (const uint32_t *)masks.data + k * 46 * 3;
            assert_int_equal(words[y * 3 + x / 32] >> x % 32 & 1,
                             image_get(&eroded, x, y) > (double)k);
            assert_int_equal(words[y * 3 + 2] >> 77 % 32, 0);
            assert_int_equal(words[(size_t)45 * 3 + x / 32], 0);
        }
    }
    tear_down(&b);
}

static double beyond(gi_oval oval, double x, double y)
{
    const double angle = atan2(y - oval.y, x - oval.x);
    return hypot(x - oval.x, y - oval.y) -
           oval.r * (1 + oval.wide * cos(2 * angle) + oval.skew * sin(2 * angle));
}

static double beyond_lids(const gi_eye *eye, double x, double y)
{
    const double angle =
        atan2(y - eye->limbus.y, x - eye->limbus.x) - atan2f(eye->along_y, eye->along_x);
    const double distance = hypot(x - eye->limbus.x, y - eye->limbus.y) / eye->limbus.r;
    const double u = distance * cos(angle);
    const double v = distance * sin(angle);
    return eye->limbus.r *
           fmax(-v - eye->upper.height - eye->upper.tilt * u + eye->upper.bend * u * u,
                v - eye->lower.height - eye->lower.tilt * u + eye->lower.bend * u * u);
}

/* A glint on the right of the iris, and a lash down its left. */
static double beyond_glint(const gi_eye *eye, double x, double y)
{
    return hypot(x - eye->limbus.x - 0.7 * eye->limbus.r, y - eye->limbus.y) - 0.08 * eye->limbus.r;
}

static double beyond_lash(const gi_eye *eye, double x, double y)
{
    return fmax(fabs(x - eye->limbus.x + 0.65 * eye->limbus.r) - 0.02 * eye->limbus.r,
                y - eye->limbus.y);
}

static double painted(double grey, double beyond_edge, double paint)
{
    return grey + (paint - grey) * fmin(fmax(0.5 - beyond_edge / 1.5, 0), 1);
}

static gpuimg_image draw(size_t width, size_t height, const gi_eye *eye, double noise)
{
    const gpuimg_image image = image_blank((gpuimg_layout){width, height, 1, GPUIMG_U8});
    for (size_t i = 0; i < width * height; i++) {
        const size_t row = i / width;
        const double x = (double)(i % width);
        const double y = (double)row;
        double grey = painted(170, beyond(eye->limbus, x, y), 100);
        grey = painted(grey, beyond(eye->pupil, x, y), 30);
        grey = painted(grey, beyond_glint(eye, x, y), 225);
        grey = painted(grey, -beyond_lids(eye, x, y), 135);
        grey = painted(grey, beyond_lash(eye, x, y), 40);
        image_set(&image, i % width, row, round(grey + between(-noise, noise)));
    }
    return image;
}

static gi_eye random_eye(size_t width, size_t height, double radius)
{
    const gi_oval limbus = {
        (float)((double)width / 2 + between(-3, 3)),
        (float)((double)height / 2 + between(-3, 3)),
        (float)radius,
        (float)between(-0.04, 0.04),
        (float)between(-0.04, 0.04),
    };
    gi_oval pupil = limbus;
    pupil.x += (float)(radius * between(-0.05, 0.05));
    pupil.r *= (float)between(0.25, 0.45);
    return (gi_eye){pupil,
                    limbus,
                    {(float)between(0.6, 0.85), (float)between(-0.1, 0.1), 0.15F},
                    {(float)between(0.7, 0.85), (float)between(-0.1, 0.1), 0.1F},
                    1,
                    0};
}

static void check_rings(bench *b, const gi_search *search, gi_oval pupil, size_t count)
{
    gi_rings rings = {search, {0, 1e9}, count};
    for (size_t i = 0; i < count; i++) {
        rings.rolls[i] = i % 2 ? (float)between(-2, 2) : 0;
        rings.guesses[i] = (gi_oval){
            pupil.x + (float)between(-0.5, 0.5), pupil.y + (float)between(-0.5, 0.5),
            pupil.r * (float)between(0.98, 1.02), pupil.wide, (float)between(-0.02, 0.02)};
    }
    assert_ok(gi_find_rings(&b->work, &b->pyramid, &rings));
    for (size_t i = 0; i < count; i++) {
        gi_edge edges[GI_MAX_RAYS];
        reference_edges(&b->image, &b->pyramid, search, rings.guesses[i], rings.rolls[i], edges);
        const gi_outline expected = gi_fit_outline(search, rings.guesses[i], rings.rolls[i], edges);
        const gi_outline *got = &rings.found[i];
        /* A kurtosis that rounds to the other side of 2 changes the weight of one ray. */
        const double tolerance = 1e-2;
        assert_ovals_near(got->oval, expected.oval, tolerance * got->oval.r / 5);
        assert_near(got->support, expected.support, tolerance, "the support");
        assert_near(got->inner, expected.inner, tolerance, "the inner grey");
        assert_near(got->outer, expected.outer, tolerance, "the outer grey");
        assert_near(got->grey, expected.grey, 2e-4, "the grey within");
        assert_near(got->prominence, expected.prominence, 2e-4, "the prominence");
        assert_near(got->seen, expected.seen, 1e-9, "the share seen");
    }
}

/* In the lowest images, strips reach past the border. */
static void searches_agree_with_plain_c(void **state)
{
    (void)state;
    const size_t sizes[][3] = {{97, 81, 27}, {203, 91, 60}, {331, 310, 140}};
    for (size_t i = 0; i < COUNT(sizes); i++) {
        bench b;
        const gi_eye eye = random_eye(sizes[i][0], sizes[i][1], (double)sizes[i][2]);
        set_up(&b, draw(sizes[i][0], sizes[i][1], &eye, 25), (gi_region){0});
        check_rings(&b, &b.locator.limbus_search, eye.pupil, i == 0 ? GI_MAX_GUESSES : 2);
        tear_down(&b);
    }
}

/* Pixels near an edge may go either way. */
static void check_mask(const gpuimg_image *mask, const gi_eye *eye, double fraction)
{
    const double margin = 1 + 0.06 * eye->limbus.r;
    double area = 0;
    for (size_t i = 0; i < mask->layout.width * mask->layout.height; i++) {
        const size_t row = i / mask->layout.width;
        const double x = (double)(i % mask->layout.width);
        const double y = (double)row;
        const double hidden = fmin(fmin(beyond_glint(eye, x, y), beyond_lash(eye, x, y)),
                                   fmin(beyond(eye->pupil, x, y), -beyond_lids(eye, x, y)));
        const double depth = fmin(hidden, -beyond(eye->limbus, x, y));
        const double got = image_get(mask, i % mask->layout.width, row);
        if (depth > 1.5 * margin || depth < -margin || beyond_glint(eye, x, y) < 0 ||
            beyond_lash(eye, x, y) < -0.3)
            assert_near(got, depth > 0 ? 255 : 0, 0, "the mask");
        area += got / 255;
    }
    const double annulus = M_PI * (pow(eye->limbus.r, 2) - pow(eye->pupil.r, 2));
    assert_near(fraction, area / annulus, 0.02, "the usable fraction");
}

static void check_eye(size_t width, size_t height, double radius)
{
    bench b;
    const gi_eye eye = random_eye(width, height, radius);
    set_up(&b, draw(width, height, &eye, 4), (gi_region){0});
    gi_detection detection;
    assert_ok(gi_locate(&b.work, &b.locator, &b.pyramid, true, &detection));
    assert_true(detection.odds > 0);
    assert_ovals_near(gi_oval_of(detection.pupil.rim.ellipse), eye.pupil, 0.15);
    assert_ovals_near(detection.limbus.oval, eye.limbus, 0.3 + 0.01 * radius);

    gi_usable_plan plan;
    gi_usable usable;
    assert_ok(gi_plan_usable(&b.work, &plan));
    assert_ok(gi_find_usable(&b.work, &plan, &b.pyramid, &detection.pupil.rim, &detection.limbus,
                             &usable));
    gpuimg_array *picture = NULL;
    const gi_scene scene = {b.array, &b.pyramid, &usable, 37, 5};
    for (int which = GI_SHEET_MASK; which >= GI_MASK_PICTURE; which--)
        assert_ok(gi_draw_eye(&b.work, &scene, (gi_picture)which, &picture));
    const gpuimg_image mask = view_of(picture);
    check_mask(&mask, &eye, usable.fraction);

    /* The pupil is white in the steps that lead to it, and the sclera black. */
    for (size_t stage = 0; stage < gi_stage_count(&detection); stage++) {
        assert_ok(gi_draw_stage(&b.work, &b.pyramid, &detection, true, stage, &picture));
        const gpuimg_image shown = view_of(picture);
        if (stage > 5 || stage == 4)
            continue;
        assert_true(image_get(&shown, 3 * (size_t)eye.pupil.x, (size_t)eye.pupil.y) > 200);
        assert_true(image_get(&shown, 3 * (size_t)(eye.limbus.x + 1.15 * radius),
                              (size_t)eye.limbus.y) < 20);
    }
    tear_down(&b);
}

/* A sample on a ramp is the ramp at its place, on every level. */
static void small_strips(void **state)
{
    (void)state;
    bench b;
    const gpuimg_image ramp = image_blank((gpuimg_layout){83, 71, 1, GPUIMG_U8});
    for (size_t y = 0; y < 71; y++)
        for (size_t x = 0; x < 83; x++)
            image_set(&ramp, x, y, (double)(x + 2 * y));
    set_up(&b, ramp, (gi_region){0});
    b.pyramid.is_inverted = true;
    assert_ok(gi_pyramid_build(&b.work, b.array, &b.pyramid));
    gi_profile_plan plan;
    gpuimg_array *strips = NULL;
    const gi_oval around[] = {{40.3F, 33.6F, 9}, {(float)between(20, 60), 30, 24, 0.1F, -0.2F}};
    assert_ok(gi_plan_profiles(&b.work, &plan));
    assert_ok(gi_sample_strips(&b.work, &b.pyramid, &plan.grid, around, 2, &strips));
    const gpuimg_image greys = view_of(strips);
    for (size_t row = 0; row < greys.layout.height; row++) {
        const gi_oval o = around[row / GI_PROFILE_RAYS];
        const double angle = 2 * M_PI * (double)row / GI_PROFILE_RAYS;
        for (size_t i = 0; i < GI_PROFILE_PLACES; i++) {
            const double distance = o.r * (1 + o.wide * cos(2 * angle) + o.skew * sin(2 * angle)) *
                                    ((double)i + 0.5) / GI_PLACES_PER_RADIUS;
            const double x = o.x + distance * cos(angle);
            const double y = o.y + distance * sin(angle);
            const double margin = fmin(fmin(x, 82 - x), fmin(y, 70 - y));
            const double expected =
                (-x - 2 * y - b.pyramid.black) / (b.pyramid.white - b.pyramid.black);
            if (margin > 2)
                assert_near(image_get(&greys, i, row), expected, 1e-5, "a sample");
            if (margin < -0.51)
                assert_true(isnan(image_get(&greys, i, row)));
        }
    }
    tear_down(&b);
}

static void quantiles(void **state)
{
    (void)state;
    for (int count = 1; count < 70; count++) {
        float values[70];
        for (int i = 0; i < count; i++)
            values[i] = (float)floor(between(0, count));
        values[count] = NAN;
        const float fraction = (float)between(0, 1);
        const float got = gi_quantile(values, count + 1, fraction);
        long below = 0;
        long equal = 0;
        for (int i = 0; i < count; i++) {
            below += values[i] < got;
            equal += values[i] == got;
        }
        assert_in_range(lroundf(fraction * (float)(count - 1)), below, below + equal - 1);
    }
}

static void roll_of_stripes(void **state)
{
    (void)state;
    for (int i = 0; i < 5; i++) {
        const double angle = between(-1.5, 1.5);
        const gpuimg_image image = image_blank((gpuimg_layout){131, 97, 1, GPUIMG_U8});
        for (size_t y = 0; y < 97; y++) {
            for (size_t x = 0; x < 131; x++) {
                const double across = (double)y * cos(angle) - (double)x * sin(angle);
                image_set(&image, x, y, round(128 + 100 * sin(across / 12)));
            }
        }
        bench b;
        gi_roll roll;
        set_up(&b, image, (gi_region){0});
        assert_ok(gi_measure_roll(&b.work, &b.pyramid, &b.locator.roll_grid, (gi_oval){60, 50, 9},
                                  &roll));
        assert_near(roll.angle, angle, 0.03, "the angle");
        assert_near(roll.coherence, 1, 0.1, "the coherence");
        tear_down(&b);
    }
}

/* An edge that rises evenly over `width` pixels takes 0.6 of them from 20% to 80%. */
static void sharpness_of_ramps(void **state)
{
    (void)state;
    for (int width = 3; width < 16; width += 4) {
        const gi_oval disk = {(float)between(65, 75), (float)between(60, 65), 40};
        const gpuimg_image image = image_blank((gpuimg_layout){141, 127, 1, GPUIMG_U8});
        for (size_t y = 0; y < 127; y++) {
            for (size_t x = 0; x < 141; x++) {
                const double off = 1.5 * beyond(disk, (double)x, (double)y) / width;
                image_set(&image, x, y, round(painted(150, off, 30) + between(-4, 4)));
            }
        }
        bench b;
        set_up(&b, image, (gi_region){0});
        const gi_rim rim = {gi_ellipse_of(disk), .inner = 0, .contrast = 1};
        gi_polar_grid grid;
        double sharpness = 0;
        assert_ok(gi_plan_sharpness(&b.work, &b.locator.pupils.profiles, &grid));
        assert_ok(gi_measure_sharpness(&b.work, &b.pyramid, &grid, &rim, &sharpness));
        assert_near(1 / sharpness, 0.6 * width, 0.25, "the width of the edge");
        tear_down(&b);
    }
}

/* The second frame is followed from the first. */
static void small_pupil(void **state)
{
    (void)state;
    bench b;
    const gi_eye eye = random_eye(71, 55, 25);
    set_up(&b, draw(71, 55, &eye, 4), (gi_region){0});
    gi_track track = {0};
    gi_pupil pupil;
    for (int frame = 0; frame < 2; frame++) {
        assert_ok(
            gi_find_pupil(&b.work, &b.locator.pupils, 0.5, b.array, &b.pyramid, &track, &pupil));
        assert_int_equal(pupil.state, GI_PUPIL_OPEN);
        assert_int_equal(track.followed, frame);
        assert_ovals_near(gi_oval_of(pupil.ellipse), eye.pupil, 0.2);
    }
    gpuimg_array *picture = NULL;
    assert_ok(gi_draw_pupil(&b.work, b.array, &b.pyramid, &pupil, &picture));
    const gpuimg_image overlay = view_of(picture);
    for (size_t y = 0; y < 55; y++) {
        for (size_t x = 0; x < 71; x++) {
            const double off = fabs(beyond(eye.pupil, (double)x, (double)y));
            if (off > 1.4)
                assert_near(image_get(&overlay, 3 * x + 1, y), image_get(&b.image, x, y), 0,
                            "grey");
            if (off < 0.2)
                assert_true(image_get(&overlay, 3 * x + 1, y) > 190);
        }
    }
    tear_down(&b);
}

static void small_eye(void **state)
{
    (void)state;
    check_eye(71, 55, 25);
}

static void eyes_of_every_size(void **state)
{
    (void)state;
    const size_t sizes[][3] = {{129, 97, 40},   {320, 240, 101}, {641, 479, 30},
                               {500, 701, 190}, {1283, 961, 33}, {1280, 960, 400}};
    for (size_t i = 0; i < COUNT(sizes); i++)
        check_eye(sizes[i][0], sizes[i][1], (double)sizes[i][2]);
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(small_eye),          cmocka_unit_test(pyramids),
        cmocka_unit_test(thresholds),         cmocka_unit_test(searches_agree_with_plain_c),
        cmocka_unit_test(eyes_of_every_size), cmocka_unit_test(small_strips),
        cmocka_unit_test(small_pupil),        cmocka_unit_test(quantiles),
        cmocka_unit_test(roll_of_stripes),    cmocka_unit_test(sharpness_of_ramps),
    };
    return RUN_SUITE(tests, argc, argv);
}
