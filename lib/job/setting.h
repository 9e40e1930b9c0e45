/* Settings: the parsed values of options. */
#ifndef GI_JOB_SETTING_H
#define GI_JOB_SETTING_H

#include <gpuimg/operation.h>

/* Holds the option's default until it is given; all zero if it has none. */
typedef struct gi_setting {
    bool given;           /* all there is to a flag */
    double number;        /* of an integer, a number or an intensity */
    bool is_percent;      /* of an intensity, or of a range's low end */
    bool high_is_percent; /* of a range */
    double low, high;     /* of an interval or a range */
    size_t width, height; /* of a size or a region */
    size_t left, top;
    size_t depth;         /* of an extent; 0 if it has two sides */
    double length, unit;  /* a length as typed, and its unit in metres or 0; see job/sampling.h */
    int choice;           /* an index into the option's choices */
    char *text;           /* or the name of a named image */
    double *numbers;      /* all percentages, all standard deviations, or all plain */
    bool is_sigma;        /* they are standard deviations */
    size_t count;         /* of those */
    gpuimg_image image;   /* or the samples of a volume */
    gpuimg_volume volume; /* where those lie; it has no slices if they are an image */
    struct gi_setting *next; /* of an option that repeats: the value given after this one */
} gi_setting;

/* Visits each value that an option was given, in order. NOLINTBEGIN(bugprone-macro-parentheses) */
#define FOR_EACH_GIVEN(value, setting) \
    for (const gi_setting *value = (setting); value && value->given; value = value->next)
/* NOLINTEND(bugprone-macro-parentheses) */

size_t gi_times_given(const gi_setting *setting);

/* Fills an empty setting from text. `given` is left to the caller. */
gpuimg_status gi_setting_parse(const gpuimg_option *option, const char *text, gi_setting *setting,
                               gpuimg_error *error);

/* The metres in a unit of length that is all of `text`, such as "um"; 0 if it is none. */
double gi_parse_unit(const char *text);

/* Numbers as text for an option of this type, to be freed; NULL if memory runs out. */
char *gi_setting_format(gpuimg_option_type type, const double *numbers, size_t count);

void gi_setting_clear(gi_setting *setting);

/* An intensity in the sample units of `layout`. */
double gi_intensity(const gi_setting *setting, const gpuimg_layout *layout);

/* The same for one of a list of numbers. */
double gi_intensity_at(const gi_setting *setting, size_t index, const gpuimg_layout *layout);

#endif
