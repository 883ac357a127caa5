#pragma once

#define IMAGE_MAX_SIDE 16384
#define IMAGE_MAX_SIDE_3D 2048
#define IMAGE_MAX_LAYERS 2048
#define IMAGE_MAX_BUFFER_PIXELS (1 << 27)

/* A kernel could take more: each is only a pointer. */
#define IMAGE_MAX_ARGUMENTS 128
#define SAMPLER_MAX_ARGUMENTS 32
