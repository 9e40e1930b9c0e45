/* The network's input and output for one tile. kernels/learned/cells.cl lists the channels. */
#ifndef GI_LEARNED_CELLS_H
#define GI_LEARNED_CELLS_H

#include "diffuse/exchange.h"
#include "learned/convolution.h"

/*
 * Fills a tensor of one plane, with its border. The window may reach beyond the image. Samples at
 * the top of the range count as clipped, and with `has_floor` those at the bottom too.
 */
gpuimg_status gi_load_cells(gi_work *work, const gi_exchange *exchange, const gi_noise *noise,
                            bool has_floor, gi_window window, const gi_tensor *cells);

/*
 * Sets the planes, which have twice the tensors' sides, to the components minus the noise. That is
 * held to six times the largest of the cell's deviations and `deviation`, in the planes' units.
 */
gpuimg_status gi_subtract_noise(gi_work *work, const gi_tensor *cells, const gi_tensor *noise,
                                double deviation, const gi_planes *planes);

#endif
