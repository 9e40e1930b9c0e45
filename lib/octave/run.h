/* Runs one call of an operation or a chain, from its arguments to its values. */
#ifndef OCTAVE_RUN_H
#define OCTAVE_RUN_H

#include "support.h"

/* What Octave passed after the first argument, and where its values go. */
struct call {
    const mxArray **arguments;
    size_t argument_count;
    mxArray **values; /* has room for one even if none is asked for */
    size_t value_count;
};

/* The values are the main output, the figures, and then the further outputs in their order. */
gpuimg_status run_operation(const gpuimg_operation *operation, const struct call *call,
                            gpuimg_error *error);

#endif
