/* How a checked process tells `tandem check` of a finding. It connects to the socket, sends one message, and waits
 * until the other end closes, which meanwhile looks its addresses up.
 *
 * A message is a list of fields: a tag, a text and a NUL. A frame of the host is PLACE_ADDRESS and a return address in
 * hexadecimal. */
#pragma once

#include "compiler/shared/check_abi.h"

#define CHECK_SOCKET_VARIABLE "TANDEM_CHECK_SOCKET" /* a name in the abstract namespace */
#define CHECK_MESSAGE_BYTES 32768
#define CHECK_EXIT_STATUS 86
#define PLACE_ADDRESS "@"

enum check_tag {
	TAG_START = 'O', /* the whole message of a process that begins to use OpenCL */
	TAG_ERROR = 'E', /* or a warning. The text is the rule */
	TAG_WARNING = 'W',
	TAG_SUMMARY = 'S',
	TAG_ACCESS = 'A', /* one of those at fault, by whose places a finding is told from others */
	TAG_NOTE = 'N',
	TAG_MEMORY = 'M',
	TAG_PLACE = 'P', /* of the access, note or memory before it */
	TAG_CURE = 'C',
};
