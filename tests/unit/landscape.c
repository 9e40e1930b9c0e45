/* Landscapes against their function in doubles, on random domains and grids of awkward sizes. */
#include "reference/expressions.h"
#include "support/images.h"
#include "support/meshes.h"
#include "support/suite.h"

#include <complex.h>

static random_source random_state = {23};

static const double ceiling = 1.5, height = 0.3;

/* The domain is `columns` by `rows` square cells. */
typedef struct grid {
    double left, bottom, step;
    size_t columns, rows;
} grid;

static grid random_grid(size_t columns, size_t rows)
{
    const double step = 4.0 / (double)(columns > rows ? columns : rows);
    return (grid){-step * (double)columns * (0.3 + 0.4 * random_unit(&random_state)),
                  -step * (double)rows * (0.3 + 0.4 * random_unit(&random_state)), step, columns,
                  rows};
}

/* Also checks that the mesh is closed, and that no triangle of the graph folds over. */
static held_mesh solid_over(grid g, const char *expression)
{
    gpuimg_job *job =
        job_from("domaincolor expression=%s landscape samples=1 ceiling=%g height=%g "
                 "resolution=%zu domain=%.17g:%.17g,%.17g:%.17g",
                 expression, ceiling, height, g.columns > g.rows ? g.columns : g.rows, g.left,
                 g.left + g.step * (double)g.columns, g.bottom, g.bottom + g.step * (double)g.rows);
    held_mesh mesh = mesh_from(job, NULL);
    assert_ok(mesh.status);
    assert_int_equal(mesh.view.vertex_count,
                     (g.columns + 1) * (g.rows + 1) + 6 * (g.columns + g.rows) + 1);
    assert_int_equal(mesh.view.triangle_count, 2 * mesh.view.vertex_count - 4);
    assert_int_equal(mesh_open_edges(&mesh), 0);
    assert_distinct_vertices(&mesh);

    double volume = 0;
    for (size_t i = 0; i < 2 * g.columns * g.rows; i++) {
        const double area = mesh_facet(&mesh, i).z / 2;
        assert_true(area > 0);
        for (size_t k = 0; k < 3; k++)
            volume += area * (0.08 + mesh_position(&mesh, mesh.view.triangles[3 * i + k]).z) / 3;
    }
    assert_within(mesh_volume(&mesh), volume, 1e-4);
    assert_within(job_figure(job, "volume"), volume, 1e-3);
    gpuimg_job_destroy(job);
    return mesh;
}

static double complex f(double x, double y)
{
    return (x + I * y - 1) / (x + I * y + 0.5);
}

static double height_at(double x, double y)
{
    return cabs(f(x, y)) / ceiling * 4 * height;
}

static gi_vector normal_at(double x, double y)
{
    const double h = 1e-6;
    return gi_unit((gi_vector){height_at(x - h, y) - height_at(x + h, y),
                               height_at(x, y - h) - height_at(x, y + h), 2 * h});
}

static void check_graph(size_t columns, size_t rows)
{
    const grid g = random_grid(columns, rows);
    held_mesh mesh = solid_over(g, "(z-1)/(z+0.5)");
    size_t moved = 0;
    size_t discoloured = 0;
    for (size_t row = 0, i = 0; row <= rows; row++) {
        for (size_t column = 0; column <= columns; column++, i++) {
            const double x = g.left + g.step * (double)column;
            const double y = g.bottom + g.step * (double)(rows - row);
            const gi_vector got = mesh_position(&mesh, i);
            const gi_vector expected = {x, y, fmin(height_at(x, y), 4 * height)};
            const bool is_cut = cabs(f(x, y)) > ceiling * (1 - 1e-5);
            if (is_cut && gi_length(gi_minus(got, expected)) > 1e-5) {
                assert_vectors_close(got, expected, g.step, "a point of the cut");
                assert_within(height_at(got.x, got.y), got.z, g.step / 8 + g.step * g.step);
                moved++;
            } else {
                assert_vectors_close(got, expected, 1e-5, "a position");
            }
            if (!is_cut && cabs(f(x, y)) > 0.3)
                assert_vectors_close(mesh_normal(&mesh, i), normal_at(x, y), 2 * g.step,
                                     "a normal");

            double rgb[3];
            reference_colour("perceptual", f(x, y), rgb);
            for (size_t c = 0; c < 3; c++)
                discoloured += fabs(mesh.view.colours[3 * i + c] - 255 * rgb[c]) > 0.6;
        }
    }
    assert_true(moved > 0 || columns < 8 || rows < 8);
    assert_true(discoloured <= 3 + columns * rows / 200);
    mesh_free(&mesh);
}

static void small_landscape(void **state)
{
    (void)state;
    check_graph(9, 8);
}

static void graphs_at_awkward_sizes(void **state)
{
    (void)state;
    static const size_t sizes[][2] = {{1, 1}, {2, 1}, {1, 7}, {15, 16}, {63, 21}, {100, 257}};
    for (size_t i = 0; i < COUNT(sizes); i++)
        check_graph(sizes[i][0], sizes[i][1]);
}

/* Neighbouring points have unrelated heights, and some are infinite, zero or NaN. */
static void noise_makes_a_solid(void **state)
{
    (void)state;
    const char *noise =
        "iterate(w=tan(997x+733y+x*y),1,if(|w|>9,inf,if(|w|<0.1,nan,round(2w)/1.7)))";
    for (size_t side = 2; side < 100; side = 3 * side - 1) {
        held_mesh mesh = solid_over(random_grid(side, side + 1), noise);
        for (size_t i = 0; i < mesh.view.vertex_count; i++)
            assert_within(gi_length(mesh_normal(&mesh, i)), 1, 1e-5);
        mesh_free(&mesh);
    }
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(small_landscape),
        cmocka_unit_test(graphs_at_awkward_sizes),
        cmocka_unit_test(noise_makes_a_solid),
    };
    return RUN_SUITE(tests, argc, argv);
}
