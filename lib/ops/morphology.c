/* dilate, erode, and the five operations that are made of them. */
#include "job/tiles.h"

#include "base/image.h"
#include "base/size.h"
#include "morph/filter.h"

#include <math.h>

extern const gi_source gi_cl_ops_morphology;

enum {
    RADIUS,
    SHAPE,
    SIZE,
    ELEMENT,
};

static const char *const shapes[] = {
    [GI_DISK] = "disk",
    [GI_SQUARE] = "square",
    [GI_DIAMOND] = "diamond",
    [GI_CROSS] = "cross",
    NULL,
};

static const gpuimg_option options[] = {
    [RADIUS] = {"radius", 'r', GPUIMG_OPTION_LENGTH, "R", "1", .min = 0, .max = INFINITY,
                .help = "the shape's radius, in pixels or with a unit; fractions are allowed"},
    [SHAPE] = {"shape", 0, GPUIMG_OPTION_CHOICE, "NAME", "disk", .choices = shapes,
               .help = "the structuring element"},
    [SIZE] = {"size", 0, GPUIMG_OPTION_EXTENT, "WxH[xD]", .min = 1, .max = 1e9,
              .help = "use a rectangle of this size, or in a volume a box"},
    [ELEMENT] = {"element", 0, GPUIMG_OPTION_MASK, "FILE",
                 .help = "use an image's non-black pixels, or a text grid of 0 and 1"},
    {0},
};

static const gpuimg_output outputs[] = {
    {"image", GPUIMG_IMAGE, .shows_input = true, .help = "the filtered image"},
    {0},
};

/* Each operation is one term, or one term minus another. */
enum term {
    NOTHING,
    INPUT,
    DILATION,
    EROSION,
    OPENING,
    CLOSING,
};

#define RECIPE(term, subtrahend) ((term) | (subtrahend) << 4)

static enum term first_term(const gi_run *run)
{
    return (enum term)(run->variant & 15);
}

static enum term second_term(const gi_run *run)
{
    return (enum term)(run->variant >> 4);
}

static bool has_two_steps(const gi_run *run)
{
    return first_term(run) >= OPENING || second_term(run) >= OPENING;
}

typedef struct state {
    gi_filter dilation, erosion;
} state;

static gi_element element_of(const gi_setting *settings)
{
    if (settings[ELEMENT].given)
        return (gi_element){.shape = GI_MASK,
                            .mask = &settings[ELEMENT].image,
                            .depth = settings[ELEMENT].volume.slices};
    if (settings[SIZE].given)
        return (gi_element){GI_RECTANGLE, .width = settings[SIZE].width,
                            .height = settings[SIZE].height, .depth = settings[SIZE].depth};
    return (gi_element){(gi_shape)settings[SHAPE].choice, .radius = settings[RADIUS].number};
}

/* The element among the input's voxels. */
static gi_element scaled_element(const gi_run *run)
{
    gi_element element = element_of(run->settings);
    element.step_y = run->aspect[1];
    element.step_z = run->aspect[2];
    return element;
}

static gpuimg_status check(const gi_setting *settings, gpuimg_error *error)
{
    const bool named = settings[RADIUS].given || settings[SHAPE].given;
    if (named + settings[SIZE].given + settings[ELEMENT].given > 1)
        return GI_FAIL(error, GPUIMG_ERROR_USAGE,
                       "give the element in one way: by `radius` and `shape`, by `size`, or by "
                       "`element`");
    const gi_element element = element_of(settings);
    if (gi_element_is_empty(&element))
        return GI_FAIL(error, GPUIMG_ERROR_INPUT,
                       "the element is empty; it needs a 1, or a pixel that is not black");
    return GPUIMG_OK;
}

static void needs(const gi_run *run, gpuimg_needs *result)
{
    const gi_element element = scaled_element(run);
    const size_t steps = has_two_steps(run) ? 2 : 1;
    size_t radii[3];
    gi_element_radii(&element, run->layout, run->depth, radii);
    result->halo_x = steps * radii[0];
    result->halo_y = steps * radii[1];
    result->halo_z = steps * radii[2];
    result->is_local = true;
    /* The result, an array between a filter's passes, and perhaps an earlier filter's result. */
    result->memory *= has_two_steps(run) || second_term(run) != NOTHING ? 4 : 3;
}

static gpuimg_status prepare(gi_run *run)
{
    state *filters = run->state;
    const gi_element element = scaled_element(run);
    if (element.depth > 1 && !run->volume)
        return GI_FAIL(run->work->error, GPUIMG_ERROR_INPUT,
                       "the element has %zu slices, and the input is an image; to take a stack's "
                       "pages as slices, add `volume`",
                       element.depth);
    if (run->variant != RECIPE(EROSION, NOTHING))
        GI_TRY(gi_filter_plan_volume(run->work, &element, GI_DILATE, run->layout, run->depth,
                                     &filters->dilation));
    if (run->variant != RECIPE(DILATION, NOTHING))
        GI_TRY(gi_filter_plan_volume(run->work, &element, GI_ERODE, run->layout, run->depth,
                                     &filters->erosion));
    return GPUIMG_OK;
}

static gpuimg_status evaluate(gi_run *run, enum term term, gpuimg_array **result)
{
    const state *filters = run->state;
    *result = term == INPUT ? run->input->image : NULL;
    if (term == NOTHING || term == INPUT)
        return GPUIMG_OK;

    const bool dilates_first = term == DILATION || term == CLOSING;
    const gi_filter *first = dilates_first ? &filters->dilation : &filters->erosion;
    const gi_filter *second = dilates_first ? &filters->erosion : &filters->dilation;
    GI_TRY(gi_filter_apply(run->work, first, run->input->image, result));
    if (term == OPENING || term == CLOSING) {
        const gpuimg_array *halfway = *result;
        GI_TRY(gi_filter_apply(run->work, second, halfway, result));
        gi_discard(run->work, halfway);
    }
    return GPUIMG_OK;
}

/* result = term - subtrahend, with the input's alpha. `result` may be either operand. */
static gpuimg_status finish(gi_run *run, const gpuimg_array *term, const gpuimg_array *subtrahend,
                            gpuimg_array *result)
{
    const gpuimg_layout *layout = run->layout;
    gi_program *program = NULL;
    GI_TRY(gi_program_get(run->work, &gi_cl_ops_morphology, &program, "#define SAMPLE %s",
                          gi_kernel_type(layout->type)));
    const size_t vectors = gi_layout_bytes(layout) / (16 * gpuimg_type_size(layout->type));
    return GI_LAUNCH(run->work, program, "subtract_and_keep_alpha", gi_groups_for(program, vectors),
                     GI_ARRAY(term), GI_ARRAY(subtrahend), GI_ARRAY(run->input->image),
                     GI_ARRAY(result), GI_LONG(vectors),
                     GI_INT(gi_ends_in_alpha(run) ? layout->channels : 0));
}

static gpuimg_status filter(gi_run *run, void *user, gpuimg_array **result)
{
    (void)user;
    gpuimg_array *term = NULL;
    gpuimg_array *subtrahend = NULL;
    GI_TRY(evaluate(run, first_term(run), &term));
    GI_TRY(evaluate(run, second_term(run), &subtrahend));
    *result = first_term(run) == INPUT ? subtrahend : term;
    return subtrahend || gi_ends_in_alpha(run) ? finish(run, term, subtrahend, *result) : GPUIMG_OK;
}

static gpuimg_status run_morphology(gi_run *run)
{
    return gi_emit_local(run, filter, NULL);
}

#define DECLARE(id, term, subtrahend, phrase)                                                  \
    const gpuimg_operation gi_op_##id = {                                                      \
        .name = #id,                                                                           \
        .summary = (phrase),                                                                   \
        .input = GPUIMG_IMAGE,                                                                 \
        .other_inputs = 1U << GPUIMG_VOLUME,                                                   \
        .options = options,                                                                    \
        .outputs = outputs,                                                                    \
        .methods =                                                                             \
            &(const struct gpuimg_methods){                                                    \
                .variant = RECIPE(term, subtrahend),                                           \
                .state_size = sizeof(state),                                                   \
                .check = check,                                                                \
                .prepare = prepare,                                                            \
                .needs = needs,                                                                \
                .run = run_morphology,                                                         \
                .tiles = true,                                                                 \
                .takes_u32 = true,                                                             \
                .takes_data_band = true,                                                       \
                .effect =                                                                      \
                    (subtrahend) == NOTHING ? GPUIMG_EFFECT_SELECTS : GPUIMG_EFFECT_SUBTRACTS, \
            },                                                                                 \
    }

DECLARE(dilate, DILATION, NOTHING, "grow bright regions");
DECLARE(erode, EROSION, NOTHING, "shrink bright regions");
DECLARE(open, OPENING, NOTHING, "remove bright details smaller than the element");
DECLARE(close, CLOSING, NOTHING, "fill dark details smaller than the element");
DECLARE(gradient, DILATION, EROSION, "outline edges: the dilation minus the erosion");
DECLARE(tophat, INPUT, OPENING, "keep only the bright details smaller than the element");
DECLARE(blackhat, CLOSING, INPUT, "keep only the dark details smaller than the element");
