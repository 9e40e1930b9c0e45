/* Whole solves by every method, against Gaussian elimination. */
#include "solve/solver.h"
#include "support/planes.h"
#include "support/skip.h"

#include <math.h>
#include <string.h>

static const size_t sizes[][2] = {{1, 1}, {2, 3}, {1, 19}, {19, 1}, {16, 8}, {23, 17}};

static gpuimg_layout layout_of(size_t size)
{
    return (gpuimg_layout){sizes[size][0], sizes[size][1], 1, GPUIMG_F32};
}

static gi_stencil with_mass(double mass, gi_stencil stencil)
{
    GI_WEIGHT(&stencil, 0, 0) += mass;
    return stencil;
}

typedef struct problem {
    twin_systems twins;
    const double *b, *guess, *exact;
} problem;

static problem problem_of(twin_systems twins)
{
    const size_t n = pixels_of(&twins.system.layout);
    const bool is_singular = gi_is_singular(&twins.system);
    double *b = noise(n, -0.5, 1);
    const double mean = dot(b, noise(n, 1, 1), n) / (double)n;
    for (size_t i = 0; is_singular && i < n; i++)
        b[i] -= mean;
    const double *guess = noise(n, 0, 1);
    double *exact = memcpy(zeros(n), guess, n * sizeof *guess);
    assert_true(reference_solve(&twins.plain, is_singular, b, exact));
    return (problem){twins, b, guess, exact};
}

static gpuimg_status attempt(const problem *p, gi_solver_options options, gi_tally *tally,
                             gpuimg_array **x)
{
    const gpuimg_layout *layout = &p->twins.system.layout;
    gi_solver solver;
    gpuimg_status status = gi_solver_init(&work, &p->twins.system, &options, tally, &solver);
    if (status == GPUIMG_OK)
        status = gi_solve(&solver, plane_from(layout, p->b), plane_from(layout, p->guess), x);
    gi_solver_free(&solver);
    return status;
}

static const double *solve(const problem *p, gi_solver_options options)
{
    gpuimg_array *x = NULL;
    assert_ok(attempt(p, options, &(gi_tally){0}, &x));
    return values_of(x);
}

static void check_method(const problem *p, gi_method method, double tolerance)
{
    const gpuimg_layout *layout = &p->twins.system.layout;
    const size_t n = pixels_of(layout);
    const double *x = solve(p, (gi_solver_options){method, tolerance});
    double squares = 0;
    for (size_t i = 0; i < n; i++) {
        squares += (x[i] - p->exact[i]) * (x[i] - p->exact[i]);
        assert_true(x[i] == p->guess[i] || !reference_is_fixed(&p->twins.plain, (int)i));
    }
    const double error = sqrt(squares / dot(p->exact, p->exact, n));
    if (!(error <= tolerance))
        fail_msg("%s on kind %d, %zux%zu, mass %g, reflects %d: the error is %g",
                 gi_method_names[method], (int)p->twins.plain.kind, layout->width, layout->height,
                 p->twins.system.mass, p->twins.plain.reflects, error);
}

static void check_every_method(twin_systems twins, double tolerance)
{
    const problem p = problem_of(twins);
    for (int method = 0; gi_method_names[method]; method++)
        check_method(&p, (gi_method)method, tolerance);
}

static void small_solves(void **state)
{
    (void)state;
    const gpuimg_layout layout = {7, 5, 1, GPUIMG_F32};
    const gi_stencil stencil = with_mass(0.5, gi_nine_point_stencil());
    check_every_method(stencil_twins(&layout, &stencil, true), 1e-2);
    const problem p = problem_of(conduction_twins(&layout, false, 0, 10, 0.1));
    check_method(&p, GI_MULTIGRID, 1e-2);
}

static void every_method_on_stencils(void **state)
{
    (void)state;
    const gi_stencil stencils[] = {gi_five_point_stencil(), with_mass(1, gi_nine_point_stencil()),
                                   with_mass(0.02, gi_nine_point_stencil())};
    for (size_t i = 0; i < 6 * COUNT(sizes); i++) {
        const gpuimg_layout layout = layout_of(i / 6);
        check_every_method(stencil_twins(&layout, &stencils[i % 3], i % 2), 1e-4);
    }
}

static void every_method_on_varying_coefficients(void **state)
{
    (void)state;
    for (size_t i = 0; i < COUNT(sizes); i++) {
        const gpuimg_layout layout = layout_of(i);
        check_every_method(conduction_twins(&layout, true, 0, 10, 0), 1e-4);
        check_every_method(conduction_twins(&layout, false, 0, 10, 0), 1e-4);
        check_every_method(conduction_twins(&layout, true, 0, 10, 0.3), 1e-4);
        check_every_method(conduction_twins(&layout, i % 2, 0.05, 1000, 0.1), 1e-4);
        check_every_method(link_twins(&layout, 0.1, 0, i % 2), 1e-4);
    }
}

static void doubles_reach_a_far_smaller_error(void **state)
{
    (void)state;
    if (!gpuimg_device_describe(device)->has_f64)
        skip_because("the device has no doubles");
    const gpuimg_layout layout = {23, 17, 1, GPUIMG_F64};
    const gi_stencil stencil = with_mass(0.1, gi_nine_point_stencil());
    check_every_method(stencil_twins(&layout, &stencil, true), 1e-11);
    check_every_method(link_twins(&layout, 0.1, 0, true), 1e-11);
}

static void lopsided_stencils_are_relaxed(void **state)
{
    (void)state;
    gi_stencil upwind = gi_five_point_stencil();
    GI_WEIGHT(&upwind, -1, 0) -= 2;
    GI_WEIGHT(&upwind, 0, 0) += 2.25;
    gi_stencil central = with_mass(0.25, gi_five_point_stencil());
    GI_WEIGHT(&central, -1, 0) -= 3;
    GI_WEIGHT(&central, 1, 0) += 3;
    const gpuimg_layout layout = {23, 17, 1, GPUIMG_F32};
    for (int i = 0; i < 4; i++) {
        const problem p = problem_of(stencil_twins(&layout, i < 2 ? &upwind : &central, i % 2));
        check_method(&p, GI_AUTO, 1e-4);
        gpuimg_array *x = NULL;
        assert_refused(attempt(&p, (gi_solver_options){GI_CG}, &(gi_tally){0}, &x),
                       GPUIMG_ERROR_USAGE, "not symmetric");
    }
}

/* The sweeps of the textbook, colour by colour. */
static void counted_sweeps_are_the_textbooks(void **state)
{
    (void)state;
    const gpuimg_layout layout = {23, 17, 1, GPUIMG_F32};
    const gi_stencil stencils[] = {gi_five_point_stencil(), gi_nine_point_stencil()};
    const int colours[] = {0, 0, 2, 4};
    for (int i = 0; i < 4; i++) {
        const problem p = problem_of(stencil_twins(&layout, &stencils[i % 2], true));
        reference_step step = {p.guess, NULL, p.b, 1, 0, 1, GI_BY_DIAGONAL, colours[i]};
        for (int sweep = 0; sweep < 5 * (colours[i] ? colours[i] : 1); sweep++) {
            double *next = zeros(pixels_of(&layout));
            step.colour = colours[i] ? sweep % colours[i] : 0;
            reference_sweep(&p.twins.plain, &step, next);
            step.x = next;
        }
        gi_tally tally = {0};
        gpuimg_array *x = NULL;
        assert_ok(attempt(&p, (gi_solver_options){i < 2 ? GI_JACOBI : GI_GAUSS_SEIDEL, 0, 5, true},
                          &tally, &x));
        assert_int_equal(tally.iterations, 5);
        assert_plane(x, step.x, 2e-6, "five iterations");
    }
}

static void check_chebyshev(size_t width, size_t height, size_t steps)
{
    const gpuimg_layout layout = {width, height, 1, GPUIMG_F32};
    const size_t n = pixels_of(&layout);
    const double *b = noise(n, 0, 1);
    double *guess = zeros(n); /* with the solution's mean, which a solve would otherwise set */
    for (size_t i = 0; i < n; i++)
        guess[i] = b[n - 1 - i];
    const problem p = {link_twins(&layout, 1, 0, false), b, guess};
    const double middle = 1 + p.twins.system.scale * p.twins.system.largest / 2;
    const double angle = acosh(middle / (middle - 1));
    reference_step step = {p.guess, NULL, p.b};
    for (size_t k = 0; k < steps; k++) {
        double *next = zeros(n);
        step.keep =
            k ? 2 * cosh(angle) * cosh((double)k * angle) / cosh((double)(k + 1) * angle) : 1;
        step.carry = 1 - step.keep;
        step.step = step.keep / middle;
        reference_sweep(&p.twins.plain, &step, next);
        step.y = step.x;
        step.x = next;
    }
    gpuimg_array *x = NULL;
    assert_ok(attempt(&p, (gi_solver_options){GI_CHEBYSHEV, 0, steps, true}, &(gi_tally){0}, &x));
    assert_plane(x, step.x, 2e-6, "Chebyshev's iteration");
}

static void small_chebyshev_steps(void **state)
{
    (void)state;
    check_chebyshev(35, 11, 6);
}

/* Tiles and bands take several steps in one launch, and overlap. */
static void chebyshev_steps_are_the_textbooks(void **state)
{
    (void)state;
    for (size_t steps = 1; steps <= 11; steps++)
        check_chebyshev(131, 75, steps);
    check_chebyshev(48, 263, 19);
    for (size_t i = 0; i < COUNT(sizes); i++)
        check_chebyshev(sizes[i][0], sizes[i][1], 9);
}

/* Long after the residual has vanished, nothing may divide by it or drift off. */
static void surplus_iterations_do_no_harm(void **state)
{
    (void)state;
    const gi_stencil stencil = with_mass(4, gi_nine_point_stencil());
    for (size_t i = 0; i < 2 * COUNT(sizes); i++) {
        const gpuimg_layout layout = layout_of(i / 2);
        const problem p = problem_of(i % 2 ? stencil_twins(&layout, &stencil, true)
                                           : conduction_twins(&layout, true, 4, 10, 0.1));
        for (int method = 0; gi_method_names[method]; method++) {
            gi_tally tally = {0};
            gpuimg_array *x = NULL;
            assert_ok(attempt(&p, (gi_solver_options){method, 0, 60, true}, &tally, &x));
            assert_int_equal(tally.iterations, 60);
            assert_plane(x, p.exact, 2e-6, gi_method_names[method]);
        }
    }
}

static void check_cycle(twin_systems twins)
{
    const gpuimg_layout *layout = &twins.system.layout;
    const size_t n = pixels_of(layout);
    gi_multigrid multigrid;
    assert_ok(gi_multigrid_build(&work, &twins.system, &multigrid));
    const double *given[2];
    const double *cycled[2];
    for (size_t i = 0; i < 2; i++) {
        gpuimg_array *x = plane_from(layout, zeros(n));
        given[i] = noise(n, -1, 1);
        assert_ok(gi_v_cycle(&work, &multigrid, plane_from(layout, given[i]), x,
                             plane_from(layout, zeros(n))));
        cycled[i] = values_of(x);
        assert_true(dot(given[i], cycled[i], n) > 0);
    }
    gi_multigrid_free(&work, &multigrid);
    assert_true(fabs(dot(given[0], cycled[1], n) - dot(given[1], cycled[0], n)) <
                1e-5 * sqrt(dot(cycled[0], cycled[0], n) + dot(cycled[1], cycled[1], n)));
}

static void a_cycle_is_symmetric_and_positive(void **state)
{
    (void)state;
    const size_t shapes[][2] = {{2, 3}, {1, 67}, {64, 32}, {131, 45}};
    const gi_stencil stencil = with_mass(0.001, gi_nine_point_stencil());
    for (size_t i = 0; i < 2 * COUNT(shapes); i++) {
        const gpuimg_layout layout = {shapes[i / 2][0], shapes[i / 2][1], 1, GPUIMG_F32};
        check_cycle(stencil_twins(&layout, &stencil, i % 2));
        check_cycle(conduction_twins(&layout, i % 2, 0.001, 1000, 0.01));
        check_cycle(link_twins(&layout, 0.001, -0.1, i % 2));
    }
}

/* Large enough for many work-groups, whose order must not matter. */
static void solves_repeat_bit_for_bit(void **state)
{
    (void)state;
    const gpuimg_layout layout = {523, 257, 1, GPUIMG_F32};
    const size_t n = pixels_of(&layout);
    const gi_stencil stencil = with_mass(0.01, gi_nine_point_stencil());
    const twin_systems systems[] = {stencil_twins(&layout, &stencil, true),
                                    conduction_twins(&layout, true, 0.01, 1000, 0.01)};
    for (size_t i = 0; i < COUNT(systems); i++) {
        const problem p = {systems[i], noise(n, 0, 1), noise(n, 0, 1)};
        for (int method = 0; gi_method_names[method]; method++) {
            const gi_solver_options options = {method, 0, 3, true};
            assert_memory_equal(solve(&p, options), solve(&p, options), n * sizeof(double));
        }
    }
}

static void spent_iterations_are_no_result(void **state)
{
    (void)state;
    const gi_stencil stencil = gi_five_point_stencil();
    const problem p =
        problem_of(stencil_twins(&(gpuimg_layout){23, 17, 1, GPUIMG_F32}, &stencil, false));
    for (int method = 0; gi_method_names[method]; method++) {
        gi_tally tally = {0};
        gpuimg_array *x = NULL;
        assert_refused(attempt(&p, (gi_solver_options){method, 1e-6, 1}, &tally, &x),
                       GPUIMG_ERROR_NO_RESULT, "did not converge");
        assert_int_equal(tally.iterations, 1);
        assert_true(tally.residual > 1e-6);
    }
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        PLANE_TEST(small_solves),
        PLANE_TEST(small_chebyshev_steps),
        PLANE_TEST(every_method_on_stencils),
        PLANE_TEST(every_method_on_varying_coefficients),
        PLANE_TEST(doubles_reach_a_far_smaller_error),
        PLANE_TEST(lopsided_stencils_are_relaxed),
        PLANE_TEST(counted_sweeps_are_the_textbooks),
        PLANE_TEST(chebyshev_steps_are_the_textbooks),
        PLANE_TEST(surplus_iterations_do_no_harm),
        PLANE_TEST(a_cycle_is_symmetric_and_positive),
        PLANE_TEST(solves_repeat_bit_for_bit),
        PLANE_TEST(spent_iterations_are_no_result),
    };
    return RUN_SUITE(tests, argc, argv);
}
