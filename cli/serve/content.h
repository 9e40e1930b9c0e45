/* Serialises images, volumes, meshes and tables. */
#ifndef CLI_SERVE_CONTENT_H
#define CLI_SERVE_CONTENT_H

#include "serve/wire.h"

#include <gpuimg/data.h>

/* Content in host memory, without its metadata. A reader frees the columns of its table. */
void wire_content(struct wire *wire, gpuimg_content *content);

/* Data, or NULL. What is read borrows from the wire, and has the metadata of `origin`, if any. */
void wire_data(struct wire *wire, gpuimg_data **data, const gpuimg_data *origin);

#endif
