/*
 * Compile-time checks of the ABI on 64-bit targets. Callers allocate these structs, so a program
 * that was built against a release breaks if one of these fails. tests/released checks each member.
 */
#include <gpuimg/gpuimg.h>

/* A struct that does not begin with its size can never change. */
#define FROZEN(type, bytes) \
    _Static_assert(sizeof(void *) != 8 || sizeof(type) == (bytes), #type " is frozen")

FROZEN(gpuimg_error, 1028);
FROZEN(gpuimg_warning_handler, 16);
FROZEN(gpuimg_layout, 32);
FROZEN(gpuimg_image, 64);
FROZEN(gpuimg_coordinate, 16);
FROZEN(gpuimg_atom, 32);
FROZEN(gpuimg_volume, 144);
FROZEN(gpuimg_host_volume, 208);
FROZEN(gpuimg_mesh, 32);
FROZEN(gpuimg_host_mesh, 48);
FROZEN(gpuimg_column, 32);
FROZEN(gpuimg_table, 24);
FROZEN(gpuimg_value, 16);
FROZEN(gpuimg_setting, 24);
FROZEN(gpuimg_object, 80);

/* Any other grows from its released size: `member` is the first that was added since. */
#define GROWS_FROM(type, bytes, member)                                      \
    _Static_assert(sizeof(void *) != 8 || offsetof(type, member) >= (bytes), \
                   #member " lies in the padding of the released " #type)

GROWS_FROM(gpuimg_convert_params, 32, warnings);
GROWS_FROM(gpuimg_device_params, 72, is_cancelled);
GROWS_FROM(gpuimg_needs, 40, halo_z);
GROWS_FROM(gpuimg_read_params, 40, warnings);
GROWS_FROM(gpuimg_write_params, 32, warnings);
