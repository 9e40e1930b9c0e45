/* harmonics: a function on the sphere, with radius for modulus and hue for phase (Ghanem, section
 * 3). */
#include "ops/formula.h"

#include "base/size.h"
#include "mesh/level.h"
#include "mesh/radial.h"
#include "ops/surface_output.h"
#include "render/schemes.h"

extern const gi_source gi_cl_ops_harmonics;

enum {
    EXPRESSION,
    PART,
    RESOLUTION,
    SCHEME,
    SET,
    DRAWING,
};

enum {
    HIGHEST_DEGREE = 1000,
    FEWEST_USUAL_STEPS = 180,
    MAX_USUAL_STEPS = 2000,
    STEPS_FOR_A_DEGREE = 12,
};

static const char *const parts[] = {"complex", "real", "imag", NULL};

static const gpuimg_option options[] = {
    [EXPRESSION] = {"expression", 'e', GPUIMG_OPTION_TEXT, "EXPR", .positional = true,
                    .help = "a function of theta and phi, such as '0.5*Y(1,0) + i*Y(5,3)'"},
    [PART] = {"part", 0, GPUIMG_OPTION_CHOICE, "PART", "complex", .choices = parts,
              .help = "of the function to show"},
    [RESOLUTION] = {"resolution", 0, GPUIMG_OPTION_INTEGER, "N", .min = 2, .max = 1 << 14,
                    .help =
                        "the steps from pole to pole; by default 180, or more for high degrees"},
    [SCHEME] = GI_PHASE_SCHEME_OPTION,
    [SET] = GI_SET_OPTION,
    [DRAWING] = GI_PICTURE_OPTIONS,
    {0},
};

enum {
    SURFACE,
    VALUES,
};

static const gpuimg_output outputs[] = {
    [SURFACE] = GI_SURFACE_OUTPUT,
    [VALUES] = {"values", GPUIMG_IMAGE, .is_complex = true,
                .help = "the function in complex64, with a row for each theta"},
    {0},
};

static const char *check_indices(gi_scalar l, gi_scalar m)
{
    if (l != rintl(creall(l)) || m != rintl(creall(m)))
        return "a harmonic's degree and order must be whole numbers";
    if (creall(l) < 0 || creall(l) > HIGHEST_DEGREE)
        return "a harmonic's degree l must be from 0 to 1000";
    return cabsl(m) > creall(l) ? "a harmonic's order m must be from -l to l" : NULL;
}

/* `at` is a `direction` of kernels/expr/harmonic.cl. */
static const gi_variable variables[] = {
    {"theta", "pair_of(at->theta, 0)", .derivative = "pair_of(at->theta_derivative, 0)"},
    {"phi", "pair_of(at->phi, 0)", .derivative = "pair_of(at->phi_derivative, 0)"},
    {0},
};

static const gi_function functions[] = {
    {"Y", 2, NULL, "harmonic($1, $2, at, false, false)", .cost = 2000,
     .own_derivative = "harmonic($1, $2, at, true, false)", .check_indices = check_indices},
    {"Yr", 2, NULL, "harmonic($1, $2, at, false, true)", .cost = 2000,
     .own_derivative = "harmonic($1, $2, at, true, true)", .check_indices = check_indices},
    {0},
};

static gpuimg_status check(const gi_setting *settings, gpuimg_error *error)
{
    return gi_check_picture_options(settings + DRAWING, error);
}

static gpuimg_status parse(const gi_setting *settings, void *result, gi_excerpt *excerpt,
                           gpuimg_error *error)
{
    gi_formula *formula = result;
    formula->dialect = (gi_dialect){
        .is_complex = true,
        .has_derivatives = true,
        .variables = variables,
        .functions = functions,
        .advice = "the variables are theta and phi; give a parameter its value with `set`",
    };
    const gi_setting unswept[] = {[GI_SET] = settings[SET], [GI_FRAMES] = {0}};
    return gi_formula_parse(formula, &settings[EXPRESSION], unswept, excerpt, error);
}

static void forget(void *result)
{
    gi_formula_free(result);
}

static bool gives_frames(const gi_setting *settings)
{
    return gi_is_turntable(settings + DRAWING);
}

static void needs(const gi_run *run, gpuimg_needs *result)
{
    const size_t steps = gi_max((size_t)run->settings[RESOLUTION].number, 1);
    const size_t bytes_for_a_point = 4 * 8 + 2 * 12 + 3 + 2 * 12;
    result->memory +=
        2 * steps * steps * bytes_for_a_point + gi_picture_memory(run, run->settings + DRAWING);
}

static size_t steps_for(const gi_frame *frame)
{
    const gi_setting *resolution = &frame->run->settings[RESOLUTION];
    const size_t degree = (size_t)gi_expr_highest_index(frame->expr, &frame->values);
    if (resolution->given)
        return (size_t)resolution->number;
    return gi_min(gi_max(STEPS_FOR_A_DEGREE * degree, FEWEST_USUAL_STEPS), MAX_USUAL_STEPS);
}

static gpuimg_status tabulate(gi_frame *frame, size_t steps, gi_spherical *tables)
{
    gi_run *run = frame->run;
    GI_TRY(gi_spherical_make(run->work, steps, tables));
    const gi_form form = gi_form_of(gpuimg_array_layout(tables->values));
    gi_argument arguments[] = {
        [2] = GI_ARRAY(tables->values),
        GI_ARRAY(tables->by_theta),
        GI_ARRAY(tables->by_phi),
        GI_STRUCT(form),
        GI_INT(steps),
        GI_INT(run->settings[PART].choice),
    };
    gi_evaluation evaluation = gi_frame_evaluation(frame);
    evaluation.source = &gi_cl_ops_harmonics;
    evaluation.macros = "";
    evaluation.kernel = "tabulate";
    evaluation.rows = steps + 1;
    evaluation.points = 8 * (double)steps;
    return gi_expr_launch(run->work, &evaluation, arguments, GI_COUNT(arguments));
}

static gpuimg_status draw(gi_frame *frame)
{
    gi_run *run = frame->run;
    gi_work *work = run->work;
    const size_t steps = steps_for(frame);
    gi_spherical tables;
    GI_TRY(tabulate(frame, steps, &tables));
    const gi_field field = gi_field_of_slices(tables.values, 1);
    gi_extremes radii;
    GI_TRY(gi_field_range(work, &field, &radii));
    GI_TRY(gi_record_number(run->figures, "resolution", (double)steps, work->error));
    GI_TRY(gi_record_number(run->figures, "min", radii.minimum, work->error));
    GI_TRY(gi_record_number(run->figures, "max", radii.maximum, work->error));
    GI_TRY(gi_emit(run, VALUES, (gpuimg_value){.kind = GPUIMG_IMAGE, .image = tables.values}));

    gpuimg_mesh mesh = {0};
    gi_measures measures;
    run->is_empty = !(radii.maximum > 0);
    if (!run->is_empty)
        GI_TRY(gi_radial_mesh(work, &tables, run->settings[SCHEME].choice, &mesh));
    GI_TRY(gi_mesh_measure(work, &mesh, (gi_gauge){radii.maximum}, &measures));
    GI_TRY(gi_note_mesh(run, &mesh, measures));
    gi_part whole[2] = {{&mesh, .size = gi_mesh_size(&mesh), .opacity = 1}};
    GI_TRY(gi_emit_surface(run, run->settings + DRAWING, (gi_surface_output){&mesh, whole, 1}));
    if (run->is_empty)
        return GI_FAIL(work->error, GPUIMG_ERROR_NO_RESULT,
                       "there is no surface: the function is everywhere 0, or not finite");
    return GPUIMG_OK;
}

static gpuimg_status run_harmonics(gi_run *run)
{
    return gi_formula_run(run->parsed, &run->settings[EXPRESSION], run, draw);
}

const gpuimg_operation gi_op_harmonics = {
    .name = "harmonics",
    .summary = "plot spherical harmonics, or any function of two angles",
    .input = GPUIMG_NOTHING,
    .options = options,
    .outputs = outputs,
    .methods =
        &(const struct gpuimg_methods){
            .check = check,
            .needs = needs,
            .run = run_harmonics,
            .gives_frames = gives_frames,
            .parsed_size = sizeof(gi_formula),
            .parse = parse,
            .forget = forget,
        },
};
