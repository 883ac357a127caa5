/* The limits that the devices report, and that the calls enforce. */
#pragma once

#define IMAGE_MAX_SIDE 16384
#define IMAGE_MAX_SIDE_3D 2048
#define IMAGE_MAX_LAYERS 2048
#define IMAGE_MAX_BUFFER_PIXELS (1 << 27)

/* A kernel could take more: each is only a pointer. */
#define IMAGE_MAX_ARGUMENTS 128
#define SAMPLER_MAX_ARGUMENTS 32

#define PIPE_MAX_ARGUMENTS 16
#define PIPE_MAX_PACKET_BYTES (1u << 20)

#define PRINTF_BUFFER_BYTES (4u << 20)

#define DEVICE_QUEUE_PREFERRED_BYTES (1u << 20)
#define DEVICE_QUEUE_MAX_BYTES (16u << 20)
#define DEVICE_QUEUES_PER_CONTEXT 16 /* more can be made, since each is only memory */
#define DEVICE_EVENTS 16384
