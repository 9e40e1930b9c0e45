/*
 * Drawing antialiased lines and numbers on the host, in white on a dark halo so that they show on
 * any colour.
 */
#ifndef GI_RENDER_PEN_H
#define GI_RENDER_PEN_H

#include <gpuimg/image.h>

/* In pixels, from the outer corner of the top left one. */
typedef struct gi_point {
    double x, y;
} gi_point;

typedef struct gi_pen {
    const gpuimg_image *canvas; /* 8-bit, with two channels: how much ink, and how much halo */
    double size;                /* the height of a digit */
    double ink, halo;           /* from 0 to 1 */
} gi_pen;

void gi_pen_line(const gi_pen *pen, gi_point from, gi_point to);

void gi_pen_circle(const gi_pen *pen, gi_point centre, double radius);

/* Text may hold digits, the signs - . and /, e, i, and p for pi. Anything else is left out. */
double gi_pen_text_width(const gi_pen *pen, const char *text);

void gi_pen_text(const gi_pen *pen, gi_point centre, const char *text);

typedef struct gi_tick_label {
    char text[40]; /* with room for one more character */
} gi_tick_label;

/* As "2.5" and "1e-7", with enough digits to tell apart ticks that are `step` apart. */
gi_tick_label gi_label_tick(double value, double step);

/* The same on an axis of the complex plane, where imaginary ticks read 2i, i, 0 and -i. */
gi_tick_label gi_label_axis_tick(bool is_imaginary, double value, double step);

/* White (1) for a dark background of 0xRRGGBB, and black (0) for a light one. */
double gi_ink_for(uint32_t background);

/* Stores ink laid over a colour whose last member is its alpha. All run from 0 to 1. */
void gi_store_inked(const gpuimg_image *image, size_t x, size_t y, const double under[4],
                    double ink, double coverage);

#endif
