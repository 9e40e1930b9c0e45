#include "args/options.h"

#include "args/commands.h"
#include "util/failure.h"
#include "util/suggest.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Which commands take an option. */

static bool always(const gpuimg_operation *command)
{
    (void)command;
    return true;
}

static bool has_results(const gpuimg_operation *command)
{
    return gpuimg_operation_output(command, 0) != NULL;
}

static bool takes_device(const gpuimg_operation *command)
{
    return has_results(command) || command == &serve_command || command == &compile_command;
}

static bool has_inputs(const gpuimg_operation *command)
{
    return command->input != GPUIMG_NOTHING;
}

/* A surface is that of one data set. */
static bool reads_pages(const gpuimg_operation *command)
{
    return has_inputs(command) &&
           !(command->input == GPUIMG_VOLUME && gpuimg_operation_output(command, 0)->may_be_mesh);
}

static bool reads_volumes(const gpuimg_operation *command)
{
    return gpuimg_operation_takes(command, GPUIMG_VOLUME);
}

static bool takes_spacing(const gpuimg_operation *command)
{
    return reads_volumes(command) && !gpuimg_operation_find_option(command, "spacing");
}

static bool result_is_image(const gpuimg_operation *command)
{
    return has_results(command) && gpuimg_operation_output(command, 0)->kind == GPUIMG_IMAGE;
}

static bool result_has_columns(const gpuimg_operation *command)
{
    return has_results(command) && has_columns(gpuimg_operation_output(command, 0));
}

static bool writes_images(const gpuimg_operation *command)
{
    const gpuimg_output *output = NULL;
    for (size_t i = 0; (output = gpuimg_operation_output(command, i)); i++)
        if (output->kind == GPUIMG_IMAGE)
            return true;
    return false;
}

/* Each of these takes what it names from the front of `*text`, if it is there. */

static bool take_character(const char **text, char character)
{
    const bool found = **text == character;
    *text += found;
    return found;
}

static bool take_count(const char **text, size_t *count)
{
    char *end = NULL;
    errno = 0;
    const uintmax_t number = strtoumax(*text, &end, 10);
    if (!isdigit((unsigned char)**text) || errno != 0 || number > SIZE_MAX)
        return false;
    *count = (size_t)number;
    *text = end;
    return true;
}

static bool take_number(const char **text, double *number)
{
    char *end = NULL;
    *number = strtod(*text, &end);
    const size_t length = (size_t)(end - *text);
    if (length == 0 || strspn(*text, "0123456789+-.eE") < length || !isfinite(*number))
        return false;
    *text = end;
    return true;
}

bool parse_number(const char *text, double *number)
{
    return take_number(&text, number) && !*text;
}

void list_formats(const gpuimg_operation *command, struct strings *names)
{
    const gpuimg_output *output = gpuimg_operation_output(command, 0);
    for (size_t i = 0; gpuimg_format_at(i); i++)
        strings_add(names, gpuimg_format_at(i)->name);
    const gpuimg_format *format = NULL;
    for (size_t i = 0; (format = gpuimg_volume_format_at(i)); i++)
        if (command->input == GPUIMG_IMAGE && reads_volumes(command) && holds_only_volumes(format))
            strings_add(names, format->name);
    for (size_t i = 0; output && output->may_be_mesh && gpuimg_mesh_format_at(i); i++)
        strings_add(names, gpuimg_mesh_format_at(i)->name);
}

static gpuimg_status set_format(struct request *request, const char *value, gpuimg_error *error)
{
    request->format = gpuimg_format_find(value);
    if (!request->format)
        request->format = gpuimg_mesh_format_find(value);
    if (!request->format)
        request->format = gpuimg_volume_format_find(value);
    if (request->format)
        return GPUIMG_OK;

    struct strings names = {0};
    list_formats(request_last(request)->command, &names);
    strings_add(&names, NULL);
    const gpuimg_option option = {.name = "format", .choices = names.items};
    const gpuimg_status status = check_choice(&option, value, error);
    free(names.items);
    return status;
}

static gpuimg_status set_pages(struct request *request, const char *value, gpuimg_error *error)
{
    const char *rest = value;
    size_t first = 0;
    size_t last = SIZE_MAX;
    take_count(&rest, &first);
    if (take_character(&rest, ':'))
        take_count(&rest, &last);
    else
        last = first;
    if (*rest || first > last)
        return MISUSE(error, "--pages takes A:B, counted from 0, such as 2:5, 2: or 2, not '%s'",
                      value);
    request->first_page = first;
    request->last_page = last;
    return GPUIMG_OK;
}

static gpuimg_status set_channel(struct request *request, const char *value, gpuimg_error *error)
{
    const char *rest = value;
    if (!take_count(&rest, &request->channel) || *rest)
        return MISUSE(error, "--channel takes a whole number from 0, not '%s'", value);
    request->has_channel = true;
    return GPUIMG_OK;
}

static gpuimg_status set_shard(struct request *request, const char *value, gpuimg_error *error)
{
    const char *rest = value;
    size_t shard = 0;
    if (!take_count(&rest, &shard) || !take_character(&rest, '/') ||
        !take_count(&rest, &request->shards) || *rest || shard < 1 || shard > request->shards)
        return MISUSE(error, "--shard takes K/N with K from 1 to N, such as 2/4, not '%s'", value);
    request->shard = shard - 1;
    return GPUIMG_OK;
}

static gpuimg_status set_max_pixels(struct request *request, const char *value, gpuimg_error *error)
{
    double pixels = 0;
    if (!parse_number(value, &pixels) || pixels < 1 || pixels != trunc(pixels))
        return MISUSE(error, "--max-pixels takes a whole number from 1, such as 5e7, not '%s'",
                      value);
    request->max_pixels = pixels < 0x1p64 ? (uint64_t)pixels : UINT64_MAX;
    return GPUIMG_OK;
}

static gpuimg_status parse_count(const char *option, const char *value, size_t maximum,
                                 size_t *count, gpuimg_error *error)
{
    const char *rest = value;
    if (take_count(&rest, count) && !*rest && *count >= 1 && *count <= maximum)
        return GPUIMG_OK;
    if (maximum == SIZE_MAX)
        return MISUSE(error, "--%s takes a whole number from 1, not '%s'", option, value);
    return MISUSE(error, "--%s takes a whole number from 1 to %zu, not '%s'", option, maximum,
                  value);
}

static gpuimg_status set_dataset(struct request *request, const char *value, gpuimg_error *error)
{
    return parse_count("dataset", value, SIZE_MAX, &request->dataset, error);
}

static gpuimg_status set_orbital(struct request *request, const char *value, gpuimg_error *error)
{
    const char *rest = value;
    request->orbital_count = 0;
    request->orbitals = resize_items(request->orbitals, strlen(value) / 2 + 1, sizeof(size_t));
    while (take_count(&rest, &request->orbital) && request->orbital >= 1) {
        request->orbitals[request->orbital_count++] = request->orbital;
        request->orbital = request->orbitals[0];
        if (!*rest)
            return GPUIMG_OK;
        if (!take_character(&rest, ','))
            break;
    }
    return MISUSE(error, "--orbital takes whole numbers from 1, such as 6 or 6,7,8, not '%s'",
                  value);
}

static gpuimg_status set_compression(struct request *request, const char *value,
                                     gpuimg_error *error)
{
    return parse_count("compression", value, 9, &request->compression, error);
}

static gpuimg_status set_fps(struct request *request, const char *value, gpuimg_error *error)
{
    if (!parse_number(value, &request->fps) || request->fps < 0.001 || request->fps > 65535)
        return MISUSE(error, "--fps takes a number from 0.001 to 65535, not '%s'", value);
    return GPUIMG_OK;
}

static gpuimg_status set_jobs(struct request *request, const char *value, gpuimg_error *error)
{
    return parse_count("jobs", value, 1024, &request->jobs, error);
}

/* The bytes in a unit such as "", "M", "MB" or "MiB"; 0 if it is none. */
static double unit_bytes(const char *unit)
{
    static const char prefixes[] = "KMGT";
    const char *prefix = *unit ? strchr(prefixes, toupper((unsigned char)*unit)) : NULL;
    const char *rest = prefix ? unit + 1 + (unit[1] == 'i') : unit;
    if (*rest && strcasecmp(rest, "B") != 0)
        return 0;
    return prefix ? pow(1024, (double)(prefix - prefixes + 1)) : 1;
}

static gpuimg_status set_device_memory(struct request *request, const char *value,
                                       gpuimg_error *error)
{
    const char *unit = value;
    double amount = 0;
    const double bytes = take_number(&unit, &amount) ? amount * unit_bytes(unit) : 0;
    if (bytes < 1)
        return MISUSE(error, "--device-memory takes a size such as 64M or 1.5G, not '%s'", value);
    request->device_memory = bytes < 0x1p64 ? (uint64_t)bytes : UINT64_MAX;
    return GPUIMG_OK;
}

#define FLAG .type = GPUIMG_OPTION_FLAG
#define VALUE(what) .type = GPUIMG_OPTION_TEXT, .placeholder = (what)
#define STORED_IN(member) .offset = offsetof(struct request, member)

static const char *const depths[] = {"8", "16", "32", "float", NULL};

/* clang-format off */
static const struct shared_option shared_options[] = {
    {{"output", 'o', VALUE("PATH"), .fallback = "-",
      .help = "a file, a folder/, or a template with {stem}, {name}, {dir}, {index} or {frame}"},
     has_results, STORED_IN(output)},
    {{"format", 'f', VALUE("FORMAT"),
      .help = "write png, pnm, tiff, npy or another format, whatever the extension"},
     writes_images, .set = set_format},
    {{"depth", VALUE("DEPTH"), .choices = depths, .help = "convert the result's samples"},
     result_is_image, SCOPE_SEGMENT, .offset = offsetof(struct segment, depth)},
    {{"range", VALUE("LO:HI"), .help = "the values that become black and white"},
     result_is_image, SCOPE_SEGMENT, .offset = offsetof(struct segment, range)},
    {{"keep-values", FLAG, .help = "never rescale samples to another full scale"},
     writes_images, STORED_IN(keep_values)},
    {{"compression", VALUE("LEVEL"), .fallback = "1",
      .help = "from 1, the fastest, to 9, the smallest files"},
     writes_images, .set = set_compression},
    {{"fps", VALUE("N"), .fallback = "25", .help = "the frames that an APNG film shows in a second"},
     writes_images, .set = set_fps},
    {{"show", FLAG, .help = "draw each resulting picture in the terminal"},
     writes_images, STORED_IN(show)},
    {{"interactive", FLAG, .help = "adjust the picture in the terminal, then print the command line"},
     result_is_image, STORED_IN(interactive)},
    {{"csv", FLAG, .help = "write CSV with a header, not JSON lines"},
     result_has_columns, STORED_IN(csv)},
    {{"pages", VALUE("A:B"), .help = "take only these images of each input, from 0"},
     reads_pages, SCOPE_INPUT, .set = set_pages},
    {{"channel", VALUE("C"), .help = "take only this channel of each input, from 0"},
     has_inputs, SCOPE_INPUT, .set = set_channel},
    {{"volume", FLAG, .help = "take a file's pages, a 3-D array or a folder as one volume"},
     reads_volumes, SCOPE_INPUT, STORED_IN(volume)},
    {{"spacing", VALUE("X,Y[,Z]"), .help = "the size of a pixel, such as 0.1,0.1,0.3um"},
     takes_spacing, SCOPE_INPUT, STORED_IN(spacing)},
    {{"dataset", VALUE("N"), .fallback = "1", .help = "which of a volume's data sets to take"},
     reads_volumes, SCOPE_INPUT, .set = set_dataset},
    {{"orbital", VALUE("ID[,ID...]"),
      .help = "take the data sets that a CUBE file lists under these numbers, in turn"},
     reads_volumes, SCOPE_INPUT, .set = set_orbital},
    {{"files-from", VALUE("LIST"), .help = "also take the inputs named in this file"},
     has_inputs, SCOPE_INPUT, STORED_IN(files_from)},
    {{"null", '0', FLAG, .help = "names in that list end with NUL, not newline"},
     has_inputs, SCOPE_INPUT, STORED_IN(nul_separated)},
    {{"shard", VALUE("K/N"), .help = "take every Nth input, beginning with the Kth"},
     has_inputs, SCOPE_INPUT, .set = set_shard},
    {{"skip-existing", FLAG, .help = "leave outputs that exist as they are"},
     has_results, STORED_IN(skip_existing)},
    {{"jobs", 'j', VALUE("N"),
      .help = "read and write so many files at once; otherwise one for each core"},
     has_results, .set = set_jobs},
    {{"max-pixels", VALUE("N"), .fallback = "4294967296", .help = "refuse a larger image"},
     has_results, .set = set_max_pixels},
    {{"report", VALUE("FILE"), .help = "write one JSON line per image, with its times"},
     has_results, STORED_IN(report)},
    {{"device", VALUE("DEVICE"),
      .help = "auto, gpu, cpu, indices or part of a name; overrides $GPUIMG_DEVICE"},
     takes_device, STORED_IN(device)},
    {{"device-memory", VALUE("SIZE"), .help = "use at most so much of it, such as 64M"},
     takes_device, .set = set_device_memory},
    {{"no-server", FLAG, .help = "do the work here even if 'gpuimg serve' is running"},
     has_results, STORED_IN(no_server)},
    {{"verbose", 'v', FLAG, .help = "explain the device, the path taken and the times"},
     always, STORED_IN(verbose)},
    {{"quiet", 'q', FLAG, .help = "show no warnings and no progress"},
     always, STORED_IN(quiet)},
    {{"help", 'h', FLAG, .help = "show this help"},
     always, STORED_IN(wants_help)},
    {{"version", FLAG, .help = "show the version"},
     always, STORED_IN(wants_version)},
};
/* clang-format on */

_Static_assert(COUNT(shared_options) <= 64, "the parser keeps a bit for each");

const struct shared_option *shared_option_at(size_t index)
{
    return index < COUNT(shared_options) ? &shared_options[index] : NULL;
}

bool shared_option_is_offered(const struct shared_option *shared, const gpuimg_operation *command)
{
    return shared->applies(command) && !gpuimg_operation_find_option(command, shared->option.name);
}

static void add_typed(struct segment *segment, const gpuimg_option *option, const char *value)
{
    segment->shared =
        resize_items(segment->shared, segment->shared_count + 1, sizeof *segment->shared);
    segment->shared[segment->shared_count++] = (struct typed_option){option, value};
}

void request_note_shared(struct request *request, const char *name, const char *value)
{
    const struct shared_option *shared = shared_options;
    while (!equal(shared->option.name, name))
        shared++;
    bool is_found = false;
    for (struct segment *segment = request->segments; segment <= request_last(request); segment++) {
        for (size_t i = 0; i < segment->shared_count; i++) {
            if (segment->shared[i].option == &shared->option) {
                segment->shared[i].value = value;
                is_found = true;
            }
        }
    }
    if (!is_found)
        add_typed(request_last(request), &shared->option, value);
}

gpuimg_status shared_option_set(const struct shared_option *shared, struct request *request,
                                const char *value, gpuimg_error *error)
{
    add_typed(request_last(request), &shared->option, value);
    if (shared->set)
        return shared->set(request, value, error);
    void *owner = shared->scope == SCOPE_SEGMENT ? (void *)request_last(request) : request;
    void *member = (char *)owner + shared->offset;
    if (shared->option.type == GPUIMG_OPTION_FLAG)
        *(bool *)member = true;
    else
        *(const char **)member = value;
    return GPUIMG_OK;
}

gpuimg_status check_choice(const gpuimg_option *option, const char *value, gpuimg_error *error)
{
    if (!option->choices)
        return GPUIMG_OK;
    struct suggestion suggestion = {.typed = value};
    for (const char *const *choice = option->choices; *choice; choice++) {
        if (equal(*choice, value))
            return GPUIMG_OK;
        suggestion_offer(&suggestion, *choice);
    }

    struct builder builder;
    print_choices(builder_begin(&builder), option->choices);
    fprintf(builder.stream, ", not '%s'", value);
    if (suggestion.best)
        fprintf(builder.stream, "; did you mean '%s'?", suggestion.best);
    char *text = builder_end(&builder);
    describe(error, GPUIMG_ERROR_USAGE, "--%s takes %s", option->name, text);
    free(text);
    return GPUIMG_ERROR_USAGE;
}

void print_choices(FILE *stream, const char *const *choices)
{
    for (size_t i = 0; choices[i]; i++) {
        if (i > 0)
            fputs(choices[i + 1] ? ", " : " or ", stream);
        fputs(choices[i], stream);
    }
}
