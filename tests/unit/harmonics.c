/* Harmonics against the textbook's recurrence in long doubles, and normals against differences. */
#include "support/images.h"
#include "support/meshes.h"
#include "support/suite.h"

#include <complex.h>

static random_source random_state = {17};

/* Without normalising until the end, which the range of a long double allows up to degree 700. */
static long double complex harmonic(int l, int m, long double theta, long double phi)
{
    const int order = abs(m);
    long double p = 1;
    long double before = 0;
    for (int k = 1; k <= order; k++)
        p *= -(2 * k - 1) * sinl(theta);
    for (int k = order + 1; k <= l; k++) {
        const long double next =
            ((2 * k - 1) * cosl(theta) * p - (k + order - 1) * before) / (k - order);
        before = p;
        p = next;
    }
    p *= sqrtl((2 * l + 1) / (4 * M_PIl) * expl(lgammal(l - order + 1) - lgammal(l + order + 1)));
    return (m < 0 && order % 2 ? -p : p) * cexpl(I * m * phi);
}

typedef struct terms {
    int l, m;
} terms;

/* The constant keeps the radius from vanishing, where the normal would have two limits. */
static gi_vector point_at(terms t, long double theta, long double phi)
{
    const long double r = cabsl(1 + 0.5L * I + harmonic(t.l, t.m, theta, phi));
    return (gi_vector){(double)(r * sinl(theta) * cosl(phi)), (double)(r * sinl(theta) * sinl(phi)),
                       (double)(r * cosl(theta))};
}

static gi_vector normal_at(terms t, long double theta, long double phi, bool is_pole)
{
    const long double h = 1e-7L;
    const gi_vector down = gi_minus(point_at(t, theta + h, phi), point_at(t, theta - h, phi));
    if (is_pole)
        return gi_unit(gi_scaled(gi_cross(down, gi_minus(point_at(t, theta + h, M_PI_2l),
                                                         point_at(t, theta - h, M_PI_2l))),
                                 (double)cosl(theta)));
    return gi_unit(
        gi_cross(down, gi_minus(point_at(t, theta, phi + h), point_at(t, theta, phi - h))));
}

static void check_harmonic(terms t, size_t steps)
{
    gpuimg_job *job =
        job_from("harmonics expression=1+i/2+Y(%d,%d) resolution=%zu", t.l, t.m, steps);
    held_mesh mesh = mesh_from(job, NULL);
    assert_ok(mesh.status);
    assert_int_equal(mesh.view.vertex_count, 2 * steps * (steps - 1) + 2);
    assert_int_equal(mesh_open_edges(&mesh), 0);
    for (size_t i = 0; i < mesh.view.vertex_count; i++) {
        const size_t row = (i + 2 * steps - 1) / (2 * steps);
        const bool is_pole = row == 0 || row == steps;
        const long double theta = M_PIl * row / steps;
        const long double phi = is_pole ? 0 : M_PIl * ((i - 1) % (2 * steps)) / steps;
        assert_vectors_close(mesh_position(&mesh, i), point_at(t, theta, phi), 2e-6 + 1e-6 * t.l,
                             "a position");
        assert_vectors_close(mesh_normal(&mesh, i), normal_at(t, theta, phi, is_pole),
                             1e-5 + 2e-6 * t.l * t.l, "a normal");
    }
    assert_true(mesh_volume(&mesh) > 0);
    assert_within(job_figure(job, "volume"), mesh_volume(&mesh), 1e-4);
    mesh_free(&mesh);
    gpuimg_job_destroy(job);
}

static void small_harmonic(void **state)
{
    (void)state;
    check_harmonic((terms){2, -1}, 3);
}

static void low_degrees(void **state)
{
    (void)state;
    for (int l = 0; l <= 4; l++)
        for (int m = -l; m <= l; m++)
            check_harmonic((terms){l, m}, 2 + random_below(&random_state, 20));
}

static void high_degrees(void **state)
{
    (void)state;
    const terms cases[] = {{100, 0},  {100, 1},  {100, -37}, {100, 100},
                           {101, 64}, {400, -2}, {600, 250}};
    for (size_t i = 0; i < COUNT(cases); i++)
        check_harmonic(cases[i], 17 + random_below(&random_state, 16));
}

/*
 * Each normal must stand at right angles to the chords between the vertex's neighbours. The weights
 * are such that a wrong slope of any one term would show.
 */
static void check_slopes(const char *expression)
{
    const size_t steps = 200;
    const size_t around = 2 * steps;
    gpuimg_job *job = job_from("harmonics resolution=%zu", steps);
    assert_ok(gpuimg_job_set(job, "expression", expression, &last_error));
    held_mesh mesh = mesh_from(job, NULL);
    assert_ok(mesh.status);
    size_t wrong = 0;
    for (size_t i = 20 * around; i < (steps - 20) * around; i++) {
        const size_t strides[] = {1, around};
        for (int k = 0; k < 2; k++) {
            const gi_vector chord = gi_minus(mesh_position(&mesh, i + strides[k]),
                                             mesh_position(&mesh, i - strides[k]));
            wrong += fabs(gi_dot(gi_unit(chord), mesh_normal(&mesh, i))) > 2e-3;
        }
    }
    /* Chords that cross a crease or the seam have no such duty. */
    if (wrong > mesh.view.vertex_count / 25)
        fail_msg("%zu normals of %s are wrong", wrong, expression);
    mesh_free(&mesh);
    gpuimg_job_destroy(job);
}

#define U "(0.3 + 0.2theta + 0.1i phi + 0.2i)"
#define V "(0.9 + 0.1phi - 0.2i theta)"

static void every_function_has_its_slope(void **state)
{
    (void)state;
    check_slopes("-" U "*" V " + " U "/" V " + " U "^" V " + " V "^3 - abs" U " + sqrt" U " + exp" V
                 " + i re" V " + im" U " + conj" V " + arg" U " + sign" V " + mix(" U "," V
                 ", theta)"
                 " + log" U " + log2" V " + log10" U " + atan2(theta, phi + 1)");
    check_slopes("5 + min(theta, 2 - theta) + max(phi, 3)/2 + if(theta < 1, phi, theta)/2"
                 " + mod(theta + 9, phi/9 + 5) + prod(k=1..3, 1 + " U "/k)"
                 " + sum(l=1..2, sum(m=-l..l, Yr(l,m))) + iterate(w=" U ", 2, w^2/2 + i)");
    check_slopes("sin" U " + cos" V " + tan" U " + csc" U " + sec" U " + cot" V " + sinc" V
                 " + sinh" U " + cosh" V " + tanh" U " + csch" V " + sech" U " + coth" V);
    check_slopes("asin" U " + acos" V " + atan" U " + acsc" V " + asec" U " + acot" V " + asinh" U
                 " + acosh" V " + atanh" U " + acsch" V " + asech" U " + acoth" V);
    check_slopes("gamma" U " + " V "! + zeta(" U " + 1.5) + erf" U " + erfc" V " + erfi" U " + W" V
                 " + W(" U ", 1)/2");
}

/* The surface of Yr(1,0) is two spheres that touch at the origin, with their normals along z. */
static void normals_at_a_node_are_limits(void **state)
{
    (void)state;
    gpuimg_job *job = job_from("harmonics expression=Yr(1,0) resolution=8");
    held_mesh mesh = mesh_from(job, NULL);
    assert_ok(mesh.status);
    for (size_t i = 1 + (size_t)3 * 16; i < 1 + (size_t)4 * 16; i++) {
        assert_vectors_close(mesh_position(&mesh, i), (gi_vector){0}, 0, "a node");
        assert_vectors_close(mesh_normal(&mesh, i), (gi_vector){0, 0, 1}, 1e-6, "its normal");
    }
    mesh_free(&mesh);
    gpuimg_job_destroy(job);
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(small_harmonic),
        cmocka_unit_test(low_degrees),
        cmocka_unit_test(high_degrees),
        cmocka_unit_test(every_function_has_its_slope),
        cmocka_unit_test(normals_at_a_node_are_limits),
    };
    return RUN_SUITE(tests, argc, argv);
}
