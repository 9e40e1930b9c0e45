/* An image on its way from one command to the next: on the device if it can be. */
#ifndef CLI_CARGO_H
#define CLI_CARGO_H

#include <gpuimg/io.h>
#include <gpuimg/job.h>
#include <gpuimg/parallel.h>

struct cargo {
    gpuimg_array *array; /* a reference; or NULL, and then */
    gpuimg_image image;  /* holds it, owned or lent */

    const gpuimg_format *format;     /* that a pipe would carry it in */
    bool shows_input;                /* of the whole line */
    bool is_empty;                   /* as in gpuimg_result */
    const gpuimg_device *device;     /* of the array */
    gpuimg_warning_handler warnings; /* for its conversions */

    /* What the input's metadata, which stays with the reader, would say of it by now. */
    gpuimg_effect effect;
    gpuimg_input_info info;
    bool holds_integers;
};

const gpuimg_layout *cargo_layout(const struct cargo *cargo);

/* Copies an array into a new image. */
gpuimg_status fetch_array(const gpuimg_array *array, gpuimg_image *image, gpuimg_error *error);

/* Moves it to the host, if it is not there. */
gpuimg_status cargo_fetch(struct cargo *cargo, gpuimg_error *error);

/* Notes what a command or a conversion did to the samples. */
void cargo_update(struct cargo *cargo, gpuimg_effect effect);

/* `params` with what a conversion must know of it. */
gpuimg_convert_params cargo_conversion(const struct cargo *cargo, gpuimg_convert_params params);

/* Does nothing if the size of `params` is 0. Moves it to the host if the device has no room. */
gpuimg_status cargo_convert(struct cargo *cargo, const gpuimg_convert_params *params,
                            gpuimg_error *error);

/* Changes it as being written to a pipe and read with `params` would. */
gpuimg_status cargo_pass_on(struct cargo *cargo, const gpuimg_read_params *params, bool keep_values,
                            gpuimg_error *error);

/* Lets go of the pixels, and keeps the rest. */
void cargo_drop(struct cargo *cargo);

#endif
