#include "exec/devices.h"

#include "util/console.h"
#include "util/failure.h"
#include "util/json.h"

#include <stdlib.h>
#include <string.h>

static void print_json(const gpuimg_device_info *info)
{
    struct json json = json_begin(stdout);
    json_number(&json, "index", (double)info->index);
    json_text(&json, "name", info->name);
    json_text(&json, "kind", info->kind);
    json_text(&json, "platform", info->platform);
    json_text(&json, "driver", info->driver);
    json_flag(&json, "auto", info->is_auto);
    json_text(&json, "unusable", info->unusable);
    json_number(&json, "compute_units", info->compute_units);
    json_number(&json, "memory", (double)info->memory);
    json_flag(&json, "shares_memory", info->shares_memory);
    json_flag(&json, "f64", info->has_f64);
    json_end(&json);
}

static void print_text(const gpuimg_device_info *info)
{
    printf("%zu: %s%s\n", info->index, info->name, info->is_auto ? "  (auto)" : "");
    printf("   %s, %u compute units, %.1f GiB%s%s\n", info->kind, info->compute_units,
           (double)info->memory / 0x1p30, info->shares_memory ? " shared with the host" : "",
           info->has_f64 ? ", f64" : "");
    printf("   %s, driver %s\n", info->platform, info->driver);
    if (info->unusable)
        printf("   unusable: %s\n", info->unusable);
}

gpuimg_status devices_print(bool as_json, gpuimg_error *error)
{
    gpuimg_device_list *list = NULL;
    gpuimg_claim_driver_cache();
    TRY(gpuimg_device_list_create(&list, error));
    bool any_usable = false;
    const gpuimg_device_info *info = NULL;
    for (size_t i = 0; (info = gpuimg_device_list_at(list, i)); i++) {
        (as_json ? print_json : print_text)(info);
        any_usable |= !info->unusable;
    }
    gpuimg_device_list_destroy(list);
    if (!any_usable)
        return FAIL(error, GPUIMG_ERROR_DEVICE,
                    "no device is usable; 'man gpuimg-devices' names the driver for each vendor");
    return GPUIMG_OK;
}

static gpuimg_status shape_from_environment(gpuimg_kernel_shape *shape, gpuimg_error *error)
{
    const char *name = getenv("GPUIMG_KERNEL_SHAPE");
    if (!name || !*name || equal(name, "auto"))
        *shape = GPUIMG_SHAPE_AUTO;
    else if (equal(name, "tiles"))
        *shape = GPUIMG_SHAPE_TILES;
    else if (equal(name, "strips"))
        *shape = GPUIMG_SHAPE_STRIPS;
    else
        return MISUSE(error, "GPUIMG_KERNEL_SHAPE takes auto, tiles or strips, not '%s'", name);
    return GPUIMG_OK;
}

static void explain(void *user, const char *line)
{
    (void)user;
    console_explain("%s", line);
}

static void announce_compiling(void *user, bool has_begun)
{
    (void)user;
    console_notice(has_begun ? "compiling kernels for this device; later runs will not have to"
                             : NULL);
}

const struct observer console_observer = {explain, announce_compiling};

static bool is_index_or_kind(const char *choice)
{
    return (*choice && !choice[strspn(choice, "0123456789")]) || strcasecmp(choice, "gpu") == 0 ||
           strcasecmp(choice, "cpu") == 0;
}

/* A name may hold commas, so only indices and kinds make a list. */
void devices_chosen(const struct request *request, struct strings *choices)
{
    const char *whole = request->device ? request->device : getenv("GPUIMG_DEVICE");
    if (!whole || !*whole)
        whole = "auto";
    char *pieces = new_text("%s", whole);
    bool is_list = true;
    for (char *rest = pieces; rest && is_list;) {
        const char *piece = strsep(&rest, ",");
        strings_add(choices, piece);
        is_list = is_index_or_kind(piece);
    }
    if (!is_list) {
        free(pieces);
        choices->count = 0;
        strings_add(choices, whole);
    }
}

gpuimg_status devices_open(const char *choice, uint64_t memory, const struct observer *observer,
                           gpuimg_device **device, gpuimg_error *error)
{
    const double start = now_ms();
    gpuimg_device_params *params =
        GPUIMG_DEVICE_PARAMS(.choice = choice, .memory = memory, .log = observer->log,
                             .compiling = observer->compiling, .log_user = observer->user);
    TRY(shape_from_environment(&params->shape, error));
    TRY(from_library(gpuimg_device_open(params, device, error), error));
    console_explain("opened %s in %.1f ms", gpuimg_device_describe(*device)->name,
                    now_ms() - start);
    return GPUIMG_OK;
}

bool devices_is_discrete(const gpuimg_device *device)
{
    gpuimg_kernel_shape shape = GPUIMG_SHAPE_AUTO;
    gpuimg_error ignored;
    shape_from_environment(&shape, &ignored);
    return shape == GPUIMG_SHAPE_TILES || !gpuimg_device_describe(device)->shares_memory;
}
