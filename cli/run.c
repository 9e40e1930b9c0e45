#include "run.h"

#include "cargo.h"
#include "failure.h"
#include "pins.h"
#include "warnings.h"

#include <stdlib.h>
#include <string.h>

struct run {
    struct chain *chain;
    gpuimg_device *device;
    const struct receiver *receiver;
    size_t reached;    /* the steps that have begun */
    double compute_ms; /* that no product holds yet */
    char *warnings;    /* the same */
};

/* One step's part in a run. */
struct stage {
    struct run *run;
    struct step *step;
    const gpuimg_layout *input; /* NULL unless it takes an image */
    struct cargo given;         /* what is known of its input; holds no pixels */
    struct cargo result;        /* holds pixels while they wait for the next step */
    bool has_results;
};

static size_t index_of(const struct stage *stage)
{
    return (size_t)(stage->step - stage->run->chain->steps);
}

static bool is_last(const struct stage *stage)
{
    return index_of(stage) + 1 == stage->run->chain->count;
}

static gpuimg_status hand_over(struct run *run, struct product *product, gpuimg_error *error)
{
    if (run->chain->request->report)
        product->figures = chain_figures(run->chain, run->reached);
    product->compute_ms = run->compute_ms;
    product->warnings = run->warnings;
    run->compute_ms = 0;
    run->warnings = NULL;
    if (!run->receiver->put(run->receiver->user, product))
        return FAIL(error, GPUIMG_ERROR_INPUT, "the results are no longer wanted");
    return GPUIMG_OK;
}

static gpuimg_status fetch_mesh(const gpuimg_mesh *mesh, gpuimg_image *lists, gpuimg_error *error)
{
    const gpuimg_array *const arrays[MOST_ARRAYS] = {
        [MESH_POSITIONS] = mesh->positions,
        [MESH_NORMALS] = mesh->normals,
        [MESH_COLOURS] = mesh->colours,
        [MESH_TRIANGLES] = mesh->triangles,
    };
    for (size_t i = 0; i < MOST_ARRAYS; i++)
        if (arrays[i])
            TRY(fetch_array(arrays[i], &lists[i], error));
    return GPUIMG_OK;
}

static gpuimg_image take_image(gpuimg_image *image)
{
    const gpuimg_image taken = *image;
    *image = (gpuimg_image){0};
    return taken;
}

static gpuimg_status fetch_image(const gpuimg_result *result, struct pins *pins,
                                 struct product *product, gpuimg_error *error)
{
    const gpuimg_array *array = result->value.image;
    if (result->tiled) {
        product->arrays[0] = take_image(result->tiled);
        return GPUIMG_OK;
    }
    product->pin = pins_lend(pins, gpuimg_array_layout(array), product->arrays);
    return product->pin ? gpuimg_array_download(array, product->arrays, error)
                        : fetch_array(array, product->arrays, error);
}

static gpuimg_status fetch(const gpuimg_result *result, struct pins *pins, struct product *product,
                           gpuimg_error *error)
{
    switch (result->value.kind) {
    case GPUIMG_IMAGE:
        return fetch_image(result, pins, product, error);
    case GPUIMG_MESH:
        return fetch_mesh(result->value.mesh, product->arrays, error);
    case GPUIMG_RECORD:
        product->record = fields_of(result->value.record, result->output->is_row);
        return GPUIMG_OK;
    default:
        return MISUSE(error, "no file format holds the output '%s'", result->output->name);
    }
}

/* A further output, such as a mask or an overlay, is never on the input's scale. */
static gpuimg_effect effect_of(const struct stage *stage, const gpuimg_result *result,
                               const gpuimg_layout *layout)
{
    const bool is_main =
        result->output == gpuimg_operation_output(stage->step->segment->command, 0);
    return is_main && result->output->shows_input ? step_effect(stage->step, stage->input, layout)
                                                  : GPUIMG_EFFECT_REPLACES;
}

/* For a result that leaves the chain. */
static gpuimg_status deliver(const struct stage *stage, const gpuimg_result *result,
                             gpuimg_error *error)
{
    struct product product = {
        .kind = result->value.kind,
        .segment = index_of(stage),
        .shows_input = stage->result.shows_input && result->output->shows_input,
        .part = result->part ? new_text("%s", result->part) : NULL,
        .is_blank = result->is_blank,
        .is_empty = result->is_empty || stage->result.is_empty,
    };
    while (gpuimg_operation_output(stage->step->segment->command, product.output) != result->output)
        product.output++;

    const double start_ms = now_ms();
    const gpuimg_status status = fetch(result, stage->run->receiver->pins, &product, error);
    if (status != GPUIMG_OK) {
        product_free(&product);
        return status;
    }
    product.fetch_ms = now_ms() - start_ms;
    if (product.kind == GPUIMG_IMAGE) {
        const gpuimg_layout *layout = &product.arrays->layout;
        struct cargo cargo = stage->given;
        cargo_update(&cargo, effect_of(stage, result, layout));
        product.effect = cargo.effect;
        if (product.output == 0)
            product.conversion = cargo_conversion(
                &cargo, step_conversion(stage->step, stage->input, layout, result->shows_range));
    }
    return hand_over(stage->run, &product, error);
}

static gpuimg_status run_step(struct run *run, struct step *step, struct cargo *cargo,
                              gpuimg_error *error);

/* NOLINTBEGIN(misc-no-recursion): each step calls the next, and a line has few. */

/* Runs the rest of the chain on the result that waits, if there is one. */
static gpuimg_status pass_on(struct stage *stage, gpuimg_error *error)
{
    if (!stage->result.array && !stage->result.image.data)
        return GPUIMG_OK;
    struct cargo cargo = stage->result;
    stage->result.array = NULL;
    stage->result.image = (gpuimg_image){0};

    struct step *next = stage->step + 1;
    const gpuimg_read_params params = step_read_params(next);
    const unsigned channels = cargo_layout(&cargo)->channels;
    cargo.info.has_data_band &= channels % 2 == 0;
    cargo.info.is_multiband &= channels > 2;
    cargo.shows_input &= gpuimg_operation_output(stage->step->segment->command, 0)->shows_input;
    gpuimg_status status = cargo_pass_on(&cargo, &params, next->request->keep_values, error);
    if (status == GPUIMG_OK)
        status = run_step(stage->run, next, &cargo, error);
    cargo_drop(&cargo);
    return status;
}

/* A frame goes on at once. A sole result waits until its job has returned its other arrays. */
static gpuimg_status take_result(void *user, const gpuimg_result *result, gpuimg_error *error)
{
    struct stage *stage = user;
    struct step *step = stage->step;
    stage->has_results = true;
    stage->run->compute_ms += result->compute_ms;
    if (is_last(stage) || result->output != gpuimg_operation_output(step->segment->command, 0))
        return deliver(stage, result, error);

    TRY(pass_on(stage, error));
    struct cargo *cargo = &stage->result;
    const bool is_empty = cargo->is_empty || result->is_empty;
    *cargo = stage->given;
    if (result->tiled)
        cargo->image = take_image(result->tiled);
    else
        cargo->array = gpuimg_array_retain(result->value.image);
    cargo->is_empty = is_empty;
    cargo_update(cargo, effect_of(stage, result, cargo_layout(cargo)));
    const gpuimg_convert_params params =
        step_conversion(step, stage->input, cargo_layout(cargo), result->shows_range);
    TRY(cargo_convert(cargo, &params, error));
    return step_gives_frames(step) ? pass_on(stage, error) : GPUIMG_OK;
}

static void tell_progress(void *user, double fraction)
{
    const struct stage *stage = user;
    const struct receiver *receiver = stage->run->receiver;
    const struct chain *chain = stage->run->chain;
    if (!chain_gives_frames(chain))
        receiver->progress(receiver->user,
                           ((double)index_of(stage) + fraction) / (double)chain->count);
    else if (step_gives_frames(stage->step))
        receiver->progress(receiver->user, fraction);
}

#define SINK_OF(stage) GPUIMG_SINK(.put = take_result, .progress = tell_progress, .user = (stage))

static gpuimg_status run_on_image(struct stage *stage, struct cargo *cargo, gpuimg_error *error)
{
    gpuimg_job *job = stage->step->job;
    gpuimg_device *device = stage->run->device;
    if (!job) {
        const gpuimg_result same = {
            .output = gpuimg_operation_output(stage->step->segment->command, 0),
            .value = {.kind = GPUIMG_IMAGE, .image = cargo->array},
            .tiled = cargo->array ? NULL : &cargo->image,
        };
        return take_result(stage, &same, error);
    }

    step_expect(stage->step, stage->input, cargo->format);
    gpuimg_job_describe_input(job, &cargo->info);
    if (cargo->array) {
        const gpuimg_value input = {.kind = GPUIMG_IMAGE, .image = cargo->array};
        const gpuimg_status status = gpuimg_job_run(job, device, &input, SINK_OF(stage), error);
        if (status != GPUIMG_ERROR_DEVICE || stage->has_results ||
            !gpuimg_device_lacked_memory(device))
            return status;
        TRY(cargo_fetch(cargo, error));
    }
    return gpuimg_job_run_image(job, device, &cargo->image, SINK_OF(stage), error);
}

/* `cargo` holds the samples of a volume, or nothing for a generator. */
static gpuimg_status run_on_volume(struct stage *stage, struct cargo *cargo, gpuimg_error *error)
{
    const struct run *run = stage->run;
    gpuimg_volume volume = run->chain->resident;
    const gpuimg_value input = {.kind = GPUIMG_VOLUME, .volume = &volume};
    if (cargo->image.data)
        TRY(gpuimg_array_borrow(run->device, &cargo->image, &cargo->array, error));
    volume.samples = cargo->array;
    return gpuimg_job_run(stage->step->job, run->device, volume.samples ? &input : NULL,
                          SINK_OF(stage), error);
}

/* Runs the chain from this step on. Uses up the cargo. */
static gpuimg_status run_step(struct run *run, struct step *step, struct cargo *cargo,
                              gpuimg_error *error)
{
    const bool takes_image = step->segment->command->input == GPUIMG_IMAGE;
    const gpuimg_layout layout = *cargo_layout(cargo);
    struct stage stage = {
        .run = run,
        .step = step,
        .input = takes_image ? &layout : NULL,
        .given = *cargo,
    };
    stage.given.array = NULL;
    stage.given.image = (gpuimg_image){0};
    stage.given.device = run->device;
    stage.given.warnings = warnings_handler(&run->warnings);
    stage.result = stage.given;
    run->reached = index_of(&stage) + 1;
    if (step->job)
        gpuimg_job_set_warning_handler(step->job, stage.given.warnings);
    gpuimg_status status = (takes_image ? run_on_image : run_on_volume)(&stage, cargo, error);
    cargo_drop(cargo);
    if (status == GPUIMG_ERROR_NO_RESULT && step->job)
        run->compute_ms += gpuimg_job_trailing_ms(step->job);

    /* An empty result goes on, though its run has failed. */
    if (status == GPUIMG_OK || (status == GPUIMG_ERROR_NO_RESULT && stage.result.is_empty))
        status = worse_status(status, pass_on(&stage, error));
    cargo_drop(&stage.result);
    return status;
}

/* NOLINTEND(misc-no-recursion) */

static void remember_lattice(struct chain *chain, const gpuimg_volume *volume)
{
    gpuimg_atom *atoms = new_items(volume->atom_count, sizeof *atoms);
    if (volume->atom_count > 0)
        memcpy(atoms, volume->atoms, volume->atom_count * sizeof *atoms);
    chain->resident = *volume;
    chain->resident.atoms = atoms;
}

static gpuimg_status run_chain(struct run *run, struct order *order, gpuimg_error *error)
{
    struct chain *chain = run->chain;
    struct step *first = chain->steps;
    if (order->is_first) {
        chain_rewind(chain);
        chain_aim(chain, order->output_format);
        remember_lattice(chain, &order->input.volume);
    }

    struct cargo cargo = {.format = order->input_format,
                          .shows_input = order->input_format != NULL,
                          .info = order->info,
                          .holds_integers = order->holds_integers};
    if (!first->live) {
        cargo.image = take_image(&order->input.samples);
        return run_step(run, first, &cargo, error);
    }
    if (order->input.samples.data)
        TRY(gpuimg_array_upload(run->device, &order->input.samples, &chain->resident.samples,
                                error));
    gpuimg_image_free(&order->input.samples);
    TRY(gpuimg_job_set(first->job, first->live->name, order->live_value, error));
    cargo.array = gpuimg_array_retain(chain->resident.samples);
    return run_step(run, first, &cargo, error);
}

gpuimg_status run_order(struct chain *chain, gpuimg_device *device, struct order *order,
                        const struct receiver *receiver)
{
    struct run run = {chain, device, receiver};
    struct product outcome = {0};
    const gpuimg_status status = run_chain(&run, order, &outcome.error);
    outcome.error.status = from_library(status, &outcome.error);

    /* Where the output is one line per image, finding nothing is an answer too. */
    const struct step *last = &chain->steps[chain->count - 1];
    const gpuimg_output *output = gpuimg_operation_output(last->segment->command, 0);
    if (status == GPUIMG_ERROR_NO_RESULT && output->kind == GPUIMG_RECORD) {
        const bool has_run = run.reached == chain->count;
        outcome.record = fields_of(has_run ? gpuimg_job_figures(last->job) : NULL, output->is_row);
    }
    gpuimg_error unheard;
    hand_over(&run, &outcome, &unheard);
    return status;
}
