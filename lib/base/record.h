/* Builds records, the named values that an operation reports. */
#ifndef GI_BASE_RECORD_H
#define GI_BASE_RECORD_H

#include <gpuimg/value.h>

/* All zero is an empty record. */
struct gpuimg_record {
    gpuimg_field *fields;
    size_t count, capacity;
};

/* Each of these replaces the field of that name, or adds it. `name` must outlive the record. */
gpuimg_status gi_record_number(gpuimg_record *record, const char *name, double number,
                               gpuimg_error *error);
gpuimg_status gi_record_text(gpuimg_record *record, const char *name, const char *text,
                             gpuimg_error *error);

/* `list` gets room for the numbers, which the caller fills. */
gpuimg_status gi_record_list(gpuimg_record *record, const char *name, size_t rows, size_t columns,
                             double **list, gpuimg_error *error);

/* `inner` gets an empty record within this one, which the caller fills with numbers. */
gpuimg_status gi_record_nest(gpuimg_record *record, const char *name, gpuimg_record **inner,
                             gpuimg_error *error);

void gi_record_clear(gpuimg_record *record);

#endif
