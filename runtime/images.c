/* The image extension, with no format and no sampler. HIP aligns the rows of its pitched allocations only if the
 * extension is there, and HIP 5.2 makes them only if the agent would take an image handle. */
#include "runtime/images.h"

#include "runtime/core/query.h"
#include "runtime/core/runtime.h"

#define ROW_ALIGNMENT_BYTES 256
#define LEAST_IMAGE_HANDLES 64 /* that the extension allows */

static uint32_t first_limit(uint32_t attribute)
{
	if (attribute == HSA_EXT_AGENT_INFO_MAX_IMAGE_RORW_HANDLES)
		return LEAST_IMAGE_HANDLES;
	return attribute == HSA_EXT_AGENT_INFO_IMAGE_LINEAR_ROW_PITCH_ALIGNMENT ? ROW_ALIGNMENT_BYTES : 0;
}

/* The header says size_t, but programs expect ROCr's uint32_t. */
hsa_status_t images_get_info(uint32_t attribute, void *value)
{
	const uint32_t limits[3] = { first_limit(attribute) };
	size_t count = 1;
	if (attribute >= HSA_EXT_AGENT_INFO_IMAGE_2D_MAX_ELEMENTS &&
	    attribute < HSA_EXT_AGENT_INFO_IMAGE_3D_MAX_ELEMENTS)
		count = 2;
	else if (attribute == HSA_EXT_AGENT_INFO_IMAGE_3D_MAX_ELEMENTS)
		count = 3;
	return answer_query(&(struct answer){ attribute, limits, count * sizeof(*limits) }, 1, attribute, value);
}

hsa_status_t hsa_amd_image_get_info_max_dim(hsa_agent_t agent, hsa_agent_info_t attribute, void *value)
{
	if (!agent_from_handle(agent))
		return fail_agent(agent);
	return is_image_attribute(attribute) ? images_get_info(attribute, value) : fail_attribute(attribute);
}

hsa_status_t hsa_ext_image_get_capability(hsa_agent_t agent, hsa_ext_image_geometry_t geometry,
                                          const hsa_ext_image_format_t *format, uint32_t *capabilities)
{
	(void)geometry;
	if (!agent_from_handle(agent))
		return fail_agent(agent);
	if (!format || !capabilities)
		return fail_null(format ? "capability_mask" : "image_format");
	*capabilities = HSA_EXT_IMAGE_CAPABILITY_NOT_SUPPORTED;
	return HSA_STATUS_SUCCESS;
}

hsa_status_t hsa_ext_image_get_capability_with_layout(hsa_agent_t agent, hsa_ext_image_geometry_t geometry,
                                                      const hsa_ext_image_format_t *format,
                                                      hsa_ext_image_data_layout_t layout, uint32_t *capabilities)
{
	(void)layout;
	return hsa_ext_image_get_capability(agent, geometry, format, capabilities);
}

const hsa_ext_images_1_pfn_t images_table = {
	hsa_ext_image_get_capability,
	hsa_ext_image_data_get_info,
	hsa_ext_image_create,
	hsa_ext_image_destroy,
	hsa_ext_image_copy,
	hsa_ext_image_import,
	hsa_ext_image_export,
	hsa_ext_image_clear,
	hsa_ext_sampler_create,
	hsa_ext_sampler_destroy,
	hsa_ext_image_get_capability_with_layout,
	hsa_ext_image_data_get_info_with_layout,
	hsa_ext_image_create_with_layout,
};
