/* As gi_tensor_shape in lib/learned/convolution.h, which describes the layout. */
typedef struct {
    int width, height, planes;
} shape;

#define PLANE 32 /* the channels in one */

/* The first channel of a cell. Coordinates run from -1, for the border. */
#define CELL(values, s, plane, x, y) \
    ((values) + (((plane) * ((s).height + 2) + (y) + 1) * ((s).width + 2) + (x) + 1) * PLANE)
