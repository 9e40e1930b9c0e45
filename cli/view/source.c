#include "view/source.h"

#include "util/failure.h"

static void close_reader(struct source *source)
{
    gpuimg_reader_close(source->reader);
    source->reader = NULL;
    source->next_page = 0;
}

static gpuimg_status read_page(struct source *source, const char *path,
                               const gpuimg_read_params *params, size_t page, gpuimg_data **data,
                               gpuimg_error *error)
{
    if (!source->reader)
        TRY(gpuimg_reader_open(path, params, &source->reader, error));
    for (; source->next_page <= page; source->next_page++) {
        gpuimg_data_release(*data);
        TRY(gpuimg_reader_next_data(source->reader, data, error));
        if (!*data)
            return FAIL(error, GPUIMG_ERROR_INPUT, "has no page %zu, counted from 0", page);
    }
    return GPUIMG_OK;
}

static gpuimg_status read_place(struct source *source, struct source_place place,
                                gpuimg_data **data, struct side_inputs *sides, gpuimg_error *error)
{
    const struct plan *plan = source->plan;
    const struct input *input = &plan->inputs[place.input];
    gpuimg_read_params params = plan_read_params(plan, input);
    params.dataset = place.dataset;
    params.orbital = place.orbital;
    if (place.input != source->place.input || place.page < source->next_page)
        close_reader(source);
    TRY(plan_reads_one_volume(plan, input)
            ? input_read_volume(input, &params, data, error)
            : read_page(source, input->path, &params, place.page, data, error));
    if (plan->sides.count == 0)
        return GPUIMG_OK;
    struct side_reader reader = {plan, input};
    const gpuimg_status status = side_reader_next(&reader, place.page, sides, error);
    side_reader_close(&reader);
    return status;
}

static void drop_data(struct source *source)
{
    gpuimg_data_release(source->host);
    gpuimg_data_release(source->resident);
    side_inputs_free(&source->sides);
}

gpuimg_status source_load(struct source *source, struct source_place place, gpuimg_error *error)
{
    const char *path = source->plan->inputs[place.input].path;
    gpuimg_data *data = NULL;
    struct side_inputs sides = {0};
    const gpuimg_status status = path ? read_place(source, place, &data, &sides, error) : GPUIMG_OK;
    if (status != GPUIMG_OK) {
        gpuimg_data_release(data);
        side_inputs_free(&sides);
        close_reader(source);
        return prefix_error(path, status, error);
    }
    drop_data(source);
    source->place = place;
    source->host = data;
    source->sides = sides;

    /* What does not fit stays on the host, and goes through the device in tiles. */
    source->resident = gpuimg_data_retain(data);
    if (data && source->device)
        gpuimg_data_upload(&source->resident, source->device, NULL);
    return GPUIMG_OK;
}

void source_close(struct source *source)
{
    drop_data(source);
    close_reader(source);
}
