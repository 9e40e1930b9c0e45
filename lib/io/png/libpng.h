/* Set-up of libpng for both reading and writing. libpng leaves a failing call by longjmp. */
#ifndef GI_IO_PNG_LIBPNG_H
#define GI_IO_PNG_LIBPNG_H

#include <png.h>

/* The caller limits the pixels, and metadata that libpng dislikes must not lose a picture. */
static inline void gi_png_relax(png_structp png)
{
    png_set_user_limits(png, PNG_UINT_31_MAX, PNG_UINT_31_MAX);
    png_set_benign_errors(png, 1);
    png_set_option(png, PNG_SKIP_sRGB_CHECK_PROFILE, PNG_OPTION_ON);
}

#endif
