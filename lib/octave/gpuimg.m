## [result, figures, ...] = gpuimg(OPERATION, image, NAME, VALUE, ...)
##
## Process an image on a GPU, or on the CPU where there is none.
##
##   closed = gpuimg("close", image, "radius", 15);
##   edges = gpuimg("denoise", image, "+", "gradient", "depth", "float");
##   patch(gpuimg("isosurface", volume, "level", 0.5, "mesh"));
##
## An image is an HxW or HxWxC matrix of class uint8, uint16, single, double
## or logical, or a gpuimg_array, which stays on the device.  The result is of
## the same kind.  Operations and options are those of the gpuimg program.
##
##   gpuimg help                 list the operations
##   gpuimg help OPERATION       show its options and outputs
##   gpuimg("operations")        their names and summaries, as a struct array
##   gpuimg("devices")           every device, as a struct array
##   gpuimg("device")            the device in use
##   gpuimg("device", CHOICE)    use "auto", "gpu", "cpu", an index or a name
##   gpuimg("reset")             close the device and free all that is on it
##
## The manual is 'man gpuimg-octave'.
##
## See also: gpuimg_array.
