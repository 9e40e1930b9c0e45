/* Carries out an order with a chain, on a device of this process. */
#ifndef CLI_RUN_H
#define CLI_RUN_H

#include "chain.h"
#include "work.h"

/*
 * Gives the receiver every result and then the outcome, whose status it returns. It releases the
 * order's input. `device` is NULL if the chain needs none.
 */
gpuimg_status run_order(struct chain *chain, gpuimg_device *device, struct order *order,
                        const struct receiver *receiver);

#endif
