#include "serve/protocol.h"

#include <inttypes.h>
#include <stdlib.h>
#include <sys/stat.h>

enum topic wire_topic(struct wire *wire, enum topic topic)
{
    return wire_choice(wire, topic, TOPIC_COMPILING);
}

bool send_note(int socket, enum topic topic, const char *text, bool may_wait)
{
    struct wire wire = {.buffer = &(struct message_buffer){0}};
    wire_topic(&wire, topic);
    wire_text(&wire, (char **)&text);
    return buffer_send(wire.buffer, socket, may_wait);
}

void wire_hello(struct wire *wire, struct hello *hello)
{
    wire_name(wire, &hello->build);
    wire_name(wire, &hello->setting);
    wire_name(wire, &hello->choice);
    size_t count = 0;
    while (wire->buffer && hello->arguments[count])
        count++;
    wire_count(wire, &count, wire->size / sizeof(size_t));
    if (!wire->buffer)
        hello->arguments = new_items(count + 1, sizeof(char *));
    for (size_t i = 0; i < count; i++)
        wire_name(wire, &hello->arguments[i]);
}

void wire_side_inputs(struct wire *wire, const struct side_inputs *sides)
{
    for (size_t i = 0; i < sides->count; i++)
        wire_data(wire, &sides->items[i].data, NULL);
}

void wire_work_item(struct wire *wire, struct work_item *work)
{
    wire_flag(wire, &work->is_first);
    wire_text(wire, &work->live_value);
    wire_format(wire, &work->output_format);
}

static void wire_conversion(struct wire *wire, gpuimg_convert_params *params)
{
    wire_count(wire, &params->size, sizeof *params);
    params->type = wire_choice(wire, params->type, GPUIMG_U32);
    wire_flag(wire, &params->grey);
    wire_flag(wire, &params->keep_values);
    WIRE_PLAIN(wire, params->low);
    WIRE_PLAIN(wire, params->high);
}

static void wire_error(struct wire *wire, gpuimg_error *error)
{
    char *text = error->message;
    error->status = wire_choice(wire, error->status, GPUIMG_ERROR_NO_RESULT);
    wire_name(wire, &text);
    if (text && !wire->buffer)
        snprintf(error->message, sizeof error->message, "%s", text);
}

void wire_work_result(struct wire *wire, struct work_result *result, const gpuimg_data *origin)
{
    result->kind = wire_choice(wire, result->kind, GPUIMG_TABLE);
    wire_count(wire, &result->segment, SIZE_MAX);
    wire_count(wire, &result->output, SIZE_MAX);
    wire_conversion(wire, &result->conversion);
    wire_flag(wire, &result->shows_input);
    wire_text(wire, &result->record.json);
    wire_text(wire, &result->record.csv_names);
    wire_text(wire, &result->record.csv_values);
    wire_text(wire, &result->part);
    wire_flag(wire, &result->is_blank);
    wire_flag(wire, &result->is_empty);
    wire_text(wire, &result->figures);
    wire_text(wire, &result->warnings);
    WIRE_PLAIN(wire, result->compute_ms);
    WIRE_PLAIN(wire, result->fetch_ms);
    wire_error(wire, &result->error);
    wire_data(wire, &result->data, result->shows_input ? origin : NULL);
}

char *build_name(void)
{
    struct stat program = {0};
    stat("/proc/self/exe", &program);
    return new_text("%s %jd %jd.%ld", gpuimg_version(), (intmax_t)program.st_size,
                    (intmax_t)program.st_mtim.tv_sec, program.st_mtim.tv_nsec);
}

char *setting_name(const struct request *request)
{
    static const char *const variables[] = {
        "GPUIMG_KERNEL_SHAPE", "CUDA_VISIBLE_DEVICES", "ROCR_VISIBLE_DEVICES",
        "GPU_DEVICE_ORDINAL",  "ZE_AFFINITY_MASK",     "POCL_DEVICES",
    };
    struct builder builder;
    fprintf(builder_begin(&builder), "%" PRIu64, request->device_memory);
    for (size_t i = 0; i < COUNT(variables); i++) {
        const char *value = getenv(variables[i]);
        if (value)
            fprintf(builder.stream, "\n%s=%s", variables[i], value);
    }
    return builder_end(&builder);
}
