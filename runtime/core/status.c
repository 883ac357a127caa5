#include "runtime/core/status.h"

#include <stdio.h>
#include <string.h>
#include <tandem/hsa_ext.h>

#include "runtime/core/rocr.h"
#include "util/log.h"

static _Thread_local char last_error[SENTENCE_BYTES];

void keep_sentence(const char *sentence)
{
	snprintf(last_error, sizeof(last_error), "%s", sentence);
}

hsa_status_t fail(hsa_status_t status, const char *format, ...)
{
	char sentence[SENTENCE_BYTES]; /* an argument may be the previous sentence */
	va_list arguments;
	va_start(arguments, format);
	vsnprintf(sentence, sizeof(sentence), format, arguments);
	va_end(arguments);
	keep_sentence(sentence);
	log_error("%s", sentence);
	return status;
}

hsa_status_t fail_null(const char *name)
{
	return fail(HSA_STATUS_ERROR_INVALID_ARGUMENT, "the argument `%s` is NULL", name);
}

hsa_status_t fail_attribute(uint32_t attribute)
{
	return fail(HSA_STATUS_ERROR_INVALID_ARGUMENT, "%#x is not an attribute that this query knows", attribute);
}

hsa_status_t fail_no_memory(const char *what)
{
	return fail(HSA_STATUS_ERROR_OUT_OF_RESOURCES, "there is no memory for %s", what);
}

const char *tandem_last_error(void)
{
	return last_error;
}

#define MEANING(status, text) { status, #status ": " text }

static const struct {
	uint32_t status;
	const char *text;
} meanings[] = {
	MEANING(HSA_STATUS_SUCCESS, "the call succeeded"),
	MEANING(HSA_STATUS_INFO_BREAK, "the callback ended the iteration"),
	MEANING(HSA_STATUS_ERROR, "the call failed"),
	MEANING(HSA_STATUS_ERROR_INVALID_ARGUMENT, "an argument is not valid"),
	MEANING(HSA_STATUS_ERROR_INVALID_QUEUE_CREATION, "the agent has no queues of that kind"),
	MEANING(HSA_STATUS_ERROR_INVALID_ALLOCATION, "the allocation is not allowed, or too large"),
	MEANING(HSA_STATUS_ERROR_INVALID_AGENT, "there is no such agent"),
	MEANING(HSA_STATUS_ERROR_INVALID_REGION, "there is no such region"),
	MEANING(HSA_STATUS_ERROR_INVALID_SIGNAL, "there is no such signal"),
	MEANING(HSA_STATUS_ERROR_INVALID_QUEUE, "there is no such queue, or it has stopped"),
	MEANING(HSA_STATUS_ERROR_OUT_OF_RESOURCES, "memory or another resource ran out"),
	MEANING(HSA_STATUS_ERROR_INVALID_PACKET_FORMAT, "a packet is malformed"),
	MEANING(HSA_STATUS_ERROR_RESOURCE_FREE, "a resource could not be released"),
	MEANING(HSA_STATUS_ERROR_NOT_INITIALIZED, "the runtime is not open in this process"),
	MEANING(HSA_STATUS_ERROR_REFCOUNT_OVERFLOW, "the runtime was opened too many times"),
	MEANING(HSA_STATUS_ERROR_INCOMPATIBLE_ARGUMENTS, "the arguments do not fit together"),
	MEANING(HSA_STATUS_ERROR_INVALID_INDEX, "an index is out of range"),
	MEANING(HSA_STATUS_ERROR_INVALID_ISA, "there is no such instruction set"),
	MEANING(HSA_STATUS_ERROR_INVALID_ISA_NAME, "no instruction set has that name"),
	MEANING(HSA_STATUS_ERROR_INVALID_CODE_OBJECT, "the code object is not valid"),
	MEANING(HSA_STATUS_ERROR_INVALID_EXECUTABLE, "there is no such executable"),
	MEANING(HSA_STATUS_ERROR_FROZEN_EXECUTABLE, "the executable is frozen"),
	MEANING(HSA_STATUS_ERROR_INVALID_SYMBOL_NAME, "no symbol has that name"),
	MEANING(HSA_STATUS_ERROR_VARIABLE_ALREADY_DEFINED, "the variable has a definition already"),
	MEANING(HSA_STATUS_ERROR_VARIABLE_UNDEFINED, "a variable has no definition"),
	MEANING(HSA_STATUS_ERROR_EXCEPTION, "a kernel trapped"),
	MEANING(HSA_STATUS_ERROR_INVALID_CODE_SYMBOL, "there is no such symbol in a code object"),
	MEANING(HSA_STATUS_ERROR_INVALID_EXECUTABLE_SYMBOL, "there is no such symbol in an executable"),
	MEANING(HSA_STATUS_ERROR_INVALID_FILE, "the file cannot be read"),
	MEANING(HSA_STATUS_ERROR_INVALID_CODE_OBJECT_READER, "there is no such code-object reader"),
	MEANING(HSA_STATUS_ERROR_INVALID_CACHE, "there is no such cache"),
	MEANING(HSA_STATUS_ERROR_INVALID_WAVEFRONT, "there is no such wavefront"),
	MEANING(HSA_STATUS_ERROR_INVALID_SIGNAL_GROUP, "there is no such signal group"),
	MEANING(HSA_STATUS_ERROR_INVALID_RUNTIME_STATE, "the runtime is in the wrong state for this call"),
	MEANING(HSA_STATUS_ERROR_FATAL, "the agent cannot go on"),
	MEANING(HSA_STATUS_ERROR_INVALID_MEMORY_POOL, "there is no such memory pool"),
	MEANING(HSA_STATUS_ERROR_MEMORY_APERTURE_VIOLATION, "a kernel used an address outside every segment"),
	MEANING(HSA_STATUS_ERROR_ILLEGAL_INSTRUCTION, "a kernel ran an illegal instruction"),
	MEANING(HSA_STATUS_ERROR_MEMORY_FAULT, "a kernel used memory that it cannot reach"),
	MEANING(HSA_STATUS_CU_MASK_REDUCED, "the mask names compute units that the queue may not use"),
	{ STATUS_ERROR_OUT_OF_REGISTERS,
	  "HSA_STATUS_ERROR_OUT_OF_REGISTERS: a kernel needs more registers than there are" },
	{ STATUS_ERROR_RESOURCE_BUSY, "HSA_STATUS_ERROR_RESOURCE_BUSY: a resource is in use" },
	MEANING(HSA_EXT_STATUS_ERROR_IMAGE_FORMAT_UNSUPPORTED, "the agent has no such format of images"),
	MEANING(HSA_EXT_STATUS_ERROR_IMAGE_SIZE_UNSUPPORTED, "the agent has no images of that size"),
	MEANING(HSA_EXT_STATUS_ERROR_IMAGE_PITCH_UNSUPPORTED, "the agent has no images with that pitch"),
	MEANING(HSA_EXT_STATUS_ERROR_SAMPLER_DESCRIPTOR_UNSUPPORTED, "the agent has no such sampler"),
};

/* Works without hsa_init(), since programs use it to say why that failed. */
hsa_status_t hsa_status_string(hsa_status_t status, const char **status_string)
{
	if (!status_string)
		return fail_null("status_string");
	for (size_t i = 0; i < ARRAY_SIZE(meanings); i++) {
		if (meanings[i].status == status) {
			*status_string = meanings[i].text;
			return HSA_STATUS_SUCCESS;
		}
	}
	return fail(HSA_STATUS_ERROR_INVALID_ARGUMENT, "%#x is not a status", status);
}
