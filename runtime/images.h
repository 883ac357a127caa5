#pragma once

#include <hsa/hsa_ext_image.h>

extern const hsa_ext_images_1_pfn_t images_table;

static inline bool is_image_attribute(uint32_t attribute)
{
	return attribute >= HSA_EXT_AGENT_INFO_IMAGE_1D_MAX_ELEMENTS &&
	       attribute <= HSA_EXT_AGENT_INFO_IMAGE_LINEAR_ROW_PITCH_ALIGNMENT;
}

hsa_status_t images_get_info(uint32_t attribute, void *value);
