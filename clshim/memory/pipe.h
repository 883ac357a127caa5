#pragma once

#define PIPE_MAX_ARGUMENTS 16
#define PIPE_MAX_PACKET_BYTES (1u << 20)
