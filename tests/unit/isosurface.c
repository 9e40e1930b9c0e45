/* Isosurfaces against a plain reference, and their levels against sorting. */
#include "reference/isosurface.h"
#include "support/images.h"
#include "support/meshes.h"
#include "support/suite.h"

#include <complex.h>
#include <float.h>
#include <stdio.h>
#include <string.h>

static random_source random_state = {7};

static size_t point_count(const gpuimg_host_volume *v)
{
    return v->samples.layout.width * v->samples.layout.height;
}

static double sample_at(const gpuimg_host_volume *v, size_t n)
{
    return image_get(&v->samples, n % v->samples.layout.width, n / v->samples.layout.width);
}

static void set_sample(const gpuimg_host_volume *v, size_t n, double value)
{
    image_set(&v->samples, n % v->samples.layout.width, n / v->samples.layout.width, value);
}

/* Noise on skewed axes, which are left-handed every other time. */
static gpuimg_host_volume random_volume(const int size[3], gpuimg_type type)
{
    static int made;
    const gpuimg_layout layout = {size[0], (size_t)size[1] * size[2], 1, type};
    gpuimg_host_volume v = {image_random(layout, &random_state), {.slices = size[2]}};
    for (int i = 0; i < 3; i++) {
        v.volume.origin[i] = 4 * random_unit(&random_state) - 2;
        for (int k = 0; k < 3; k++)
            v.volume.axes[i][k] = (i == k) + 0.5 * random_unit(&random_state) - 0.25;
        v.volume.axes[i][0] *= made % 2 ? -1 : 1;
    }
    made++;
    return v;
}

static reference_field field_of(const gpuimg_host_volume *v, const double *values)
{
    const gpuimg_volume *p = &v->volume;
    return (reference_field){
        {(int)v->samples.layout.width, (int)(v->samples.layout.height / p->slices), (int)p->slices},
        values,
        gi_vector_of(p->origin),
        {gi_vector_of(p->axes[0]), gi_vector_of(p->axes[1]), gi_vector_of(p->axes[2])},
    };
}

static gi_vector position_of_point(const reference_field *f, size_t n)
{
    const size_t row = n / f->size[0];
    const size_t slice = row / f->size[1];
    const gi_vector index = {(double)(n % f->size[0]), (double)(row % f->size[1]), (double)slice};
    return gi_moved(f->origin, 1, gi_combined(f->axes, index));
}

/* Each triangle stays within one cell. In a tetrahedron it faces away from the inside corners. */
static void check_triangles(const held_mesh *mesh, const reference_field *field,
                            const reference_vertex *vertices)
{
    for (size_t i = 0; i < mesh->view.triangle_count; i++) {
        const uint32_t *corners = mesh->view.triangles + 3 * i;
        const reference_vertex *a = &vertices[corners[0]];
        const gi_vector facet = mesh_facet(mesh, i);
        const gi_vector outwards =
            gi_minus(position_of_point(field, a->outer), position_of_point(field, a->inner));
        assert_true(field->has_cubes || gi_length(facet) < 1e-2 || gi_dot(facet, outwards) > -1e-4);
        for (int k = 1; k < 3; k++)
            assert_true(gi_length(gi_minus(vertices[corners[k]].index, a->index)) < 1.74);
    }
}

/* `values` are the heights above the level. Returns the vertices, which the caller frees. */
static reference_vertex *check_mesh(gpuimg_job *job, const held_mesh *mesh,
                                    const gpuimg_host_volume *v, const double *values,
                                    bool has_cubes)
{
    reference_field field = field_of(v, values);
    field.has_cubes = has_cubes;
    reference_vertex *vertices = calloc(7 * point_count(v), sizeof *vertices);
    const size_t count = reference_vertices(&field, vertices);
    const reference_totals totals = reference_measure(&field);
    const double reach = 4 + 1.5 * fmax(field.size[0], fmax(field.size[1], field.size[2]));
    assert_int_equal(mesh->status, count ? GPUIMG_OK : GPUIMG_ERROR_NO_RESULT);
    assert_int_equal(mesh->view.vertex_count, count);
    assert_int_equal(mesh->view.triangle_count, totals.triangles);
    for (size_t i = 0; i < count; i++) {
        assert_vectors_close(mesh_position(mesh, i), vertices[i].position, 2e-5 + 3e-6 * reach,
                             "a position");
        assert_within(gi_length(mesh_normal(mesh, i)), 1, 1e-6);
        if (gi_length(vertices[i].normal) >
            0.01 * fabs(values[vertices[i].inner] - values[vertices[i].outer]))
            assert_vectors_close(mesh_normal(mesh, i), gi_unit(vertices[i].normal), 2e-2,
                                 "a normal");
    }
    check_triangles(mesh, &field, vertices);
    mesh_open_edges(mesh);
    assert_distinct_vertices(mesh);
    if (has_cubes)
        return vertices;
    assert_within(job_figure(job, "area"), totals.area, 1e-4 * totals.area);
    if (count > 0)
        assert_within(job_figure(job, "volume"), totals.volume,
                      2e-4 * totals.volume + 1e-8 * reach * reach);
    return vertices;
}

static void check_method(const int size[3], gpuimg_type type, double level, bool is_below,
                         bool has_cubes)
{
    gpuimg_host_volume v = random_volume(size, type);
    double *values = calloc(point_count(&v), sizeof *values);
    for (size_t n = 0; n < point_count(&v); n++)
        values[n] = is_below ? level - sample_at(&v, n) : sample_at(&v, n) - level;
    gpuimg_job *job = job_from("isosurface level=%g inside=%s method=%s", level,
                               is_below ? "below" : "above", has_cubes ? "cubes" : "tetrahedra");
    held_mesh mesh = mesh_from(job, &v);
    free(check_mesh(job, &mesh, &v, values, has_cubes));
    const double as_if_capped = job_figure(job, "volume");
    const bool has_surface = mesh.view.triangle_count > 0;
    mesh_free(&mesh);

    assert_ok(gpuimg_job_set(job, "cap", NULL, &last_error));
    mesh = mesh_from(job, &v);
    const reference_field field = field_of(&v, values);
    const double volume =
        has_cubes && has_surface ? as_if_capped : reference_measure(&field).volume;
    assert_int_equal(mesh_open_edges(&mesh), 0);
    assert_distinct_vertices(&mesh);
    assert_within(mesh_volume(&mesh), volume, 2e-4 * volume);
    assert_within(job_figure(job, "volume"), volume, 2e-4 * volume);
    mesh_free(&mesh);
    gpuimg_job_destroy(job);
    gpuimg_image_free(&v.samples);
    free(values);
}

static void check_noise(const int size[3], gpuimg_type type, double level, bool is_below)
{
    check_method(size, type, level, is_below, false);
    check_method(size, type, level, is_below, true);
}

static void small_volumes(void **state)
{
    (void)state;
    check_noise((int[]){5, 3, 4}, GPUIMG_F32, 0.25, false);
    check_noise((int[]){33, 2, 2}, GPUIMG_F32, -0.5, true);
}

static void noise_at_awkward_sizes(void **state)
{
    (void)state;
    const int sizes[][3] = {{2, 2, 2},   {2, 3, 70},  {3, 70, 2},  {7, 9, 8},
                            {31, 4, 3},  {32, 3, 4},  {33, 5, 5},  {64, 2, 3},
                            {65, 17, 9}, {300, 3, 2}, {41, 37, 43}};
    for (size_t i = 0; i < COUNT(sizes); i++) {
        check_noise(sizes[i], GPUIMG_F32, 0, false);
        check_noise(sizes[i], GPUIMG_F32, i % 2 ? -0.875 : 0.875, i % 2);
    }
}

/* A few specks, far along the grid, whose volume is small beside the rounding of their rims. */
static void specks_in_a_long_grid(void **state)
{
    (void)state;
    for (int i = 0; i < 20; i++)
        check_noise((int[]){300, 3, 2}, GPUIMG_F32, 0.875, false);
}

/* Hundreds of the samples equal the level. */
static void integer_volumes(void **state)
{
    (void)state;
    check_noise((int[]){67, 31, 29}, GPUIMG_U8, 128, false);
    check_noise((int[]){9, 40, 33}, GPUIMG_U8, 17, true);
    check_noise((int[]){35, 6, 7}, GPUIMG_U16, 40000, false);
}

static void masks_have_a_surface_at_either_value(void **state)
{
    (void)state;
    gpuimg_host_volume v = random_volume((int[]){20, 9, 11}, GPUIMG_U8);
    for (size_t n = 0; n < point_count(&v); n++)
        set_sample(&v, n, sample_at(&v, n) > 100);
    size_t counts[3];
    for (int i = 0; i < 3; i++) {
        gpuimg_job *job = job_from("isosurface level=%g", i / 2.0);
        assert_ok(gpuimg_job_set(job, "cap", NULL, &last_error));
        held_mesh mesh = mesh_from(job, &v);
        assert_ok(mesh.status);
        assert_int_equal(mesh_open_edges(&mesh), 0);
        assert_distinct_vertices(&mesh);
        counts[i] = mesh.view.triangle_count;
        mesh_free(&mesh);
        gpuimg_job_destroy(job);
    }
    assert_true(counts[0] == counts[1] && counts[1] == counts[2]);
    gpuimg_image_free(&v.samples);
}

static void extreme_values_give_finite_vertices(void **state)
{
    (void)state;
    const double odd[] = {NAN, INFINITY, -INFINITY, FLT_MAX, -FLT_MAX, 1e-42, 0};
    gpuimg_host_volume v = random_volume((int[]){13, 12, 11}, GPUIMG_F32);
    for (size_t n = 0; n < point_count(&v); n++)
        if (random_unit(&random_state) < 0.4)
            set_sample(&v, n, odd[random_below(&random_state, COUNT(odd))]);
    gpuimg_job *job = job_from("isosurface level=0,0.5,-3e38");
    assert_ok(gpuimg_job_set(job, "cap", NULL, &last_error));
    held_mesh mesh = mesh_from(job, &v);
    assert_ok(mesh.status);
    for (size_t i = 0; i < mesh.view.vertex_count; i++) {
        assert_true(gi_length(mesh_position(&mesh, i)) < 40);
        assert_true(fabs(gi_length(mesh_normal(&mesh, i)) - 1) < 1e-6);
    }
    assert_int_equal(mesh_open_edges(&mesh), 0);
    assert_true(job_figure(job, "min") == -FLT_MAX && job_figure(job, "max") == FLT_MAX);
    mesh_free(&mesh);
    gpuimg_job_destroy(job);
    gpuimg_image_free(&v.samples);
}

static double complex interpolated(const double complex *values, const int size[3], gi_vector index)
{
    double complex sum = 0;
    for (int z = 0; z < size[2]; z++)
        for (int y = 0; y < size[1]; y++)
            for (int x = 0; x < size[0]; x++)
                sum += *values++ * fmax(1 - fabs(index.x - x), 0) * fmax(1 - fabs(index.y - y), 0) *
                       fmax(1 - fabs(index.z - z), 0);
    return sum;
}

/* In the scheme "phase", each of red, green and blue is full within 60 degrees of its own hue. */
static void check_hue(const uint8_t colour[3], double complex value)
{
    for (int c = 0; c < 3 && cabs(value) > 0.05; c++) {
        const double away = fabs(carg(value * cexp(-2 * M_PI * I * c / 3))) * 3 / M_PI;
        assert_within(colour[c], 255 * fmin(fmax(2 - away, 0), 1), 1);
    }
}

/* `option` names the second volume, or is NULL for one of complex samples. */
static void check_complex(const int size[3], const char *option)
{
    gpuimg_host_volume v = random_volume(size, GPUIMG_F32);
    gpuimg_host_volume second = random_volume(size, GPUIMG_F32);
    gpuimg_host_volume joined = v;
    joined.samples = image_blank((gpuimg_layout){size[0], v.samples.layout.height, 1, GPUIMG_C64});
    double complex *numbers = calloc(point_count(&v), sizeof *numbers);
    double *values = calloc(point_count(&v), sizeof *values);
    for (size_t n = 0; n < point_count(&v); n++) {
        set_sample(&second, n, sample_at(&second, n) * (option && *option == 'p' ? 4 : 1));
        numbers[n] = option && *option == 'p' ? sample_at(&v, n) * cexp(I * sample_at(&second, n))
                                              : sample_at(&v, n) + I * sample_at(&second, n);
        values[n] = cabs(numbers[n]) - 0.625;
        char *row = (char *)joined.samples.data + n / size[0] * joined.samples.stride;
        ((float complex *)row)[n % size[0]] = (float complex)numbers[n];
    }
    gpuimg_job *job = job_from("isosurface level=0.625 scheme=phase");
    if (option)
        assert_ok(gpuimg_job_set_volume(job, option, &second, &last_error));
    held_mesh mesh = mesh_from(job, option ? &v : &joined);
    reference_vertex *vertices = check_mesh(job, &mesh, &v, values, false);
    for (size_t i = 0; i < mesh.view.vertex_count; i++)
        check_hue(mesh.view.colours + 3 * i, interpolated(numbers, size, vertices[i].index));
    mesh_free(&mesh);
    gpuimg_job_destroy(job);
    gpuimg_image_free(&v.samples);
    gpuimg_image_free(&second.samples);
    gpuimg_image_free(&joined.samples);
    free(vertices);
    free(numbers);
    free(values);
}

static void small_complex_field(void **state)
{
    (void)state;
    check_complex((int[]){9, 2, 3}, NULL);
}

static void complex_fields_from_two_volumes(void **state)
{
    (void)state;
    check_complex((int[]){11, 5, 4}, "phase");
    check_complex((int[]){17, 3, 5}, "imag");
}

/* Interpolation is exact for a field that is linear in x, whatever grid it lies on. */
static void colours_from_another_grid(void **state)
{
    (void)state;
    gpuimg_host_volume v = random_volume((int[]){8, 7, 6}, GPUIMG_F32);
    gpuimg_host_volume shades = {
        image_blank((gpuimg_layout){3, 25, 1, GPUIMG_U8}),
        {NULL, 5, {-20, -20, -20}, {{0, 0, 20}, {10, 0, 0}, {0, 10, 0}}, .is_placed = true},
    };
    v.volume.is_placed = true;
    for (size_t n = 0; n < point_count(&shades); n++)
        set_sample(&shades, n, (double)(n / 3 % 5 * 10));
    gpuimg_job *job = job_from("isosurface level=0 colormap=grey color-range=5:35");
    assert_ok(gpuimg_job_set_volume(job, "color-by", &shades, &last_error));
    held_mesh mesh = mesh_from(job, &v);
    assert_ok(mesh.status);
    for (size_t i = 0; i < 3 * mesh.view.vertex_count; i++)
        assert_within(mesh.view.colours[i], 255 * (mesh_position(&mesh, i / 3).x + 15) / 30, 0.51);
    mesh_free(&mesh);
    gpuimg_job_destroy(job);
    gpuimg_image_free(&v.samples);
    gpuimg_image_free(&shades.samples);
}

/* What lies at or above the level reaches the share, and what lies above it falls short. */
static void check_enclosed(const int size[3], double percent, bool has_lobes, double scale)
{
    gpuimg_host_volume v = random_volume(size, GPUIMG_F32);
    for (size_t n = 0; n < point_count(&v); n++)
        set_sample(&v, n, scale * pow(sample_at(&v, n), 5));
    gpuimg_job *job =
        job_from("isosurface enclose=%g%% lobes=%s", percent, has_lobes ? "both" : "one");
    held_mesh mesh = mesh_from(job, &v);
    assert_ok(mesh.status);
    const double level = job_figure(job, "level");
    double all = 0;
    double above = 0;
    double on = 0;
    for (size_t n = 0; n < point_count(&v); n++) {
        const double x = has_lobes ? fabs(sample_at(&v, n)) : fmax(sample_at(&v, n), 0);
        const double weight = has_lobes ? x * x : x;
        all += weight;
        above += x > level ? weight : 0;
        on += x == level ? weight : 0;
    }
    assert_true(on > 0 && above / all < percent / 100 + 1e-6 &&
                (above + on) / all > percent / 100 - 1e-6);
    mesh_free(&mesh);
    gpuimg_job_destroy(job);
    gpuimg_image_free(&v.samples);
}

static void small_enclosed_share(void **state)
{
    (void)state;
    check_enclosed((int[]){9, 2, 2}, 60, true, 1);
}

static void enclosed_shares(void **state)
{
    (void)state;
    check_enclosed((int[]){61, 47, 33}, 90, true, 1e30);
    check_enclosed((int[]){61, 47, 33}, 25, false, 1e-25);
    check_enclosed((int[]){3, 5, 77}, 99, false, 1);
}

/* The fifth power makes the distribution skewed, and every seventh value is not finite. */
static void check_sigmas(const int size[3], double offset, double scale)
{
    gpuimg_host_volume v = random_volume(size, GPUIMG_F32);
    double count = 0;
    double sum = 0;
    double squares = 0;
    for (size_t n = 0; n < point_count(&v); n++) {
        const double finite = offset + scale * pow(sample_at(&v, n) + 0.3, 5);
        set_sample(&v, n, n % 7 ? finite : n % 2 ? NAN : INFINITY);
        count += n % 7 != 0;
        sum += n % 7 ? sample_at(&v, n) : 0;
    }
    for (size_t n = 0; n < point_count(&v); n++)
        squares += n % 7 ? pow(sample_at(&v, n) - sum / count, 2) : 0;
    const double sigma = sqrt(squares / count);

    gpuimg_job *job = job_from("isosurface level=1.5sigma");
    held_mesh mesh = mesh_from(job, &v);
    assert_ok(mesh.status);
    assert_true(fabs(job_figure(job, "sigma") / sigma - 1) < 1e-5);
    assert_true(fabs(job_figure(job, "mean") - sum / count) < 1e-5 * sigma);
    assert_true(fabs(job_figure(job, "level") - sum / count - 1.5 * sigma) < 3e-5 * sigma);
    mesh_free(&mesh);
    gpuimg_job_destroy(job);
    gpuimg_image_free(&v.samples);
}

static void levels_in_sigmas(void **state)
{
    (void)state;
    check_sigmas((int[]){61, 47, 33}, 0, 1e30);
    check_sigmas((int[]){3, 5, 77}, 0, 1e-25);
    check_sigmas((int[]){17, 9, 12}, -1e6, 1);
}

static void the_usual_level_divides_two_classes(void **state)
{
    (void)state;
    gpuimg_host_volume v = random_volume((int[]){37, 21, 10}, GPUIMG_U16);
    double sums[2] = {0};
    double counts[2] = {0};
    for (size_t n = 0; n < point_count(&v); n++) {
        const int class = random_unit(&random_state) < 0.1;
        set_sample(&v, n, floor(sample_at(&v, n) / 100) + (class ? 9000 : 2000));
        sums[class] += sample_at(&v, n);
        counts[class]++;
    }
    gpuimg_job *job = job_from("isosurface");
    held_mesh mesh = mesh_from(job, &v);
    assert_ok(mesh.status);
    assert_within(job_figure(job, "level"), (sums[0] / counts[0] + sums[1] / counts[1]) / 2, 0.51);
    mesh_free(&mesh);
    gpuimg_job_destroy(job);
    gpuimg_image_free(&v.samples);
}

/* One row of a finer grid, as the manual defines it. */
static void refine_row(const double *from, int count, double *to, size_t stride)
{
    double slopes[2];
    for (int i = 0; i + 1 < count; i++) {
        const double a = from[i * stride];
        const double rise = from[(i + 1) * stride] - a;
        for (int end = 0; end < 2; end++) {
            const int k = i + 2 * end - 1;
            const double other =
                k < 0 || k + 1 == count ? rise : from[(k + 1) * stride] - from[k * stride];
            const double limit = rise * other < 0 ? 0 : 3 * fmin(fabs(rise), fabs(other));
            slopes[end] = copysign(fmin(fabs(rise + other) / 2, limit), rise + other);
        }
        to[(size_t)2 * i * stride] = a;
        to[(2 * i + 1) * stride] = a + rise / 2 + (slopes[0] - slopes[1]) / 8;
        to[(2 * i + 2) * stride] = a + rise;
    }
}

static void small_refined_grid(void **state)
{
    (void)state;
    gpuimg_host_volume v = random_volume((int[]){5, 2, 4}, GPUIMG_F32);
    double coarse[4][2][5] = {0};
    double deep[7][2][5] = {0};
    double tall[7][3][5] = {0};
    double fine[7][3][9] = {0};
    for (size_t n = 0; n < point_count(&v); n++)
        coarse[n / 10][n / 5 % 2][n % 5] = sample_at(&v, n);
    for (int i = 0; i < 10; i++)
        refine_row(&coarse[0][i / 5][i % 5], 4, &deep[0][i / 5][i % 5], 10);
    for (int i = 0; i < 35; i++)
        refine_row(&deep[i / 5][0][i % 5], 2, &tall[i / 5][0][i % 5], 5);
    for (int i = 0; i < 21; i++)
        refine_row(tall[i / 3][i % 3], 5, fine[i / 3][i % 3], 1);

    gpuimg_job *job = job_from("isosurface level=0 refine=2");
    held_mesh mesh = mesh_from(job, &v);
    gpuimg_host_volume expected = {{{9, 21, 1, GPUIMG_F32}}, v.volume};
    expected.volume.slices = 7;
    for (int i = 0; i < 9; i++)
        expected.volume.axes[i / 3][i % 3] /= 2;
    free(check_mesh(job, &mesh, &expected, &fine[0][0][0], false));
    mesh_free(&mesh);
    gpuimg_job_destroy(job);
    gpuimg_image_free(&v.samples);
}

/* The volume stores `extra` points past each end of its cell of 3x2x4, which repeat the first. */
static void check_repeated(int extra)
{
    gpuimg_host_volume cell = random_volume((int[]){3, 2, 4}, GPUIMG_F32);
    gpuimg_host_volume v = random_volume((int[]){3 + extra, 2 + extra, 4 + extra}, GPUIMG_F32);
    for (size_t n = 0; n < point_count(&v); n++) {
        const size_t row = n / (3 + extra);
        const size_t own = (row / (2 + extra) % 4 * 2 + row % (2 + extra) % 2) * 3;
        set_sample(&v, n, sample_at(&cell, own + n % (3 + extra) % 3));
    }
    double whole[5][7][7];
    for (size_t n = 0; n < sizeof whole / sizeof(double); n++)
        whole[n / 49][n / 7 % 7][n % 7] =
            sample_at(&cell, (n / 49 % 4 * 2 + n / 7 % 7 % 2) * 3 + n % 7 % 3);

    gpuimg_job *job = job_from("isosurface level=0 repeat=2x3x1");
    held_mesh mesh = mesh_from(job, &v);
    gpuimg_host_volume expected = {{{7, 35, 1, GPUIMG_F32}}, v.volume};
    expected.volume.slices = 5;
    free(check_mesh(job, &mesh, &expected, &whole[0][0][0], false));
    mesh_free(&mesh);
    gpuimg_job_destroy(job);
    gpuimg_image_free(&v.samples);
    gpuimg_image_free(&cell.samples);
}

static void small_repeated_cell(void **state)
{
    (void)state;
    check_repeated(0);
    check_repeated(1);
}

static void a_mesh_beyond_32_bits_is_refused(void **state)
{
    (void)state;
    gpuimg_host_volume v = random_volume((int[]){256, 256, 256}, GPUIMG_U8);
    char levels[512] = "100";
    for (int i = 101; i < 150; i++)
        snprintf(levels + strlen(levels), sizeof levels - strlen(levels), ",%d", i);
    gpuimg_job *job = job_from("isosurface level=%s", levels);
    assert_refused(mesh_from(job, &v).status, GPUIMG_ERROR_INPUT, "too many for 32-bit indices");
    gpuimg_job_destroy(job);
    gpuimg_image_free(&v.samples);
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(small_volumes),
        cmocka_unit_test(noise_at_awkward_sizes),
        cmocka_unit_test(integer_volumes),
        cmocka_unit_test(masks_have_a_surface_at_either_value),
        cmocka_unit_test(extreme_values_give_finite_vertices),
        cmocka_unit_test(small_complex_field),
        cmocka_unit_test(complex_fields_from_two_volumes),
        cmocka_unit_test(colours_from_another_grid),
        cmocka_unit_test(small_enclosed_share),
        cmocka_unit_test(enclosed_shares),
        cmocka_unit_test(levels_in_sigmas),
        cmocka_unit_test(the_usual_level_divides_two_classes),
        cmocka_unit_test(small_refined_grid),
        cmocka_unit_test(small_repeated_cell),
        cmocka_unit_test(a_mesh_beyond_32_bits_is_refused),
        cmocka_unit_test(specks_in_a_long_grid),
    };
    return RUN_SUITE(tests, argc, argv);
}
