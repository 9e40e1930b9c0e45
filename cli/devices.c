#include "devices.h"

#include "console.h"
#include "failure.h"
#include "json.h"

#include <stdlib.h>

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
                    "no device is usable; install your GPU's OpenCL driver, or pocl-opencl-icd");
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

gpuimg_status devices_open(const char *choice, bool verbose, gpuimg_device **device,
                           gpuimg_error *error)
{
    const double start = now_ms();
    gpuimg_device_params *params =
        GPUIMG_DEVICE_PARAMS(.choice = choice, .log = verbose ? explain : NULL);
    TRY(shape_from_environment(&params->shape, error));
    TRY(gpuimg_device_open(params, device, error));
    console_explain("opened %s in %.1f ms", gpuimg_device_describe(*device)->name,
                    now_ms() - start);
    return GPUIMG_OK;
}
