/* The attributes of instruction sets and their wavefronts. */
#include "runtime/core/isa.h"

#include <inttypes.h>

#include "runtime/core/query.h"
#include "runtime/core/runtime.h"

static const struct agent *agent_of_isa(hsa_isa_t isa)
{
	return agent_from_handle((hsa_agent_t){ isa.handle - offsetof(struct agent, properties) });
}

static hsa_status_t fail_isa(hsa_isa_t isa)
{
	if (!runtime_is_open())
		return fail_closed();
	return fail(HSA_STATUS_ERROR_INVALID_ISA, "%#" PRIx64 " is not an instruction set", isa.handle);
}

bool agent_has_fast_f16(const struct agent *agent)
{
	return agent->properties.type == HSA_DEVICE_TYPE_GPU && strncmp(agent->properties.target, "gfx7", 4) != 0;
}

/* A name without features, such as ":xnack-", stands for the chip in any mode. */
static bool isa_has_name(const char *full_name, const char *name)
{
	size_t length = strlen(name);
	return !strncmp(full_name, name, length) && (full_name[length] == '\0' || full_name[length] == ':');
}

hsa_status_t hsa_isa_from_name(const char *name, hsa_isa_t *isa)
{
	if (!runtime_is_open())
		return fail_closed();
	if (!name || !isa)
		return fail_null(name ? "isa" : "name");
	for (uint32_t i = 0; i < runtime.agent_count; i++) {
		if (isa_has_name(runtime.agents[i]->properties.isa_name, name)) {
			*isa = agent_isa(runtime.agents[i]);
			return HSA_STATUS_SUCCESS;
		}
	}
	return fail(HSA_STATUS_ERROR_INVALID_ISA_NAME, "no agent has the instruction set '%s'", name);
}

hsa_status_t hsa_agent_iterate_isas(hsa_agent_t handle, hsa_status_t (*callback)(hsa_isa_t isa, void *data), void *data)
{
	hsa_status_t status;
	const struct agent *agent = agent_to_iterate(handle, callback, &status);
	return agent ? callback(agent_isa(agent), data) : status;
}

hsa_status_t hsa_isa_get_info_alt(hsa_isa_t isa, hsa_isa_info_t attribute, void *value)
{
	static const bool machine_models[] = { [HSA_MACHINE_MODEL_LARGE] = true };
	static const bool rounding_modes[] = { [HSA_DEFAULT_FLOAT_ROUNDING_MODE_NEAR] = true };
	const struct agent *agent = agent_of_isa(isa);
	if (!agent)
		return fail_isa(isa);

	const struct agent_properties *is = &agent->properties;
	const bool profiles[] = { [HSA_PROFILE_BASE] = true, [HSA_PROFILE_FULL] = is->profile == HSA_PROFILE_FULL };
	const uint16_t max_group_sides[] = { is->max_group_size, is->max_group_size, is->max_group_size };
	uint32_t name_bytes = strlen(is->isa_name) + 1; /* programs count on the NUL, which ROCr includes */
	const struct answer answers[] = {
		ANSWER(HSA_ISA_INFO_NAME_LENGTH, uint32_t, name_bytes),
		{ HSA_ISA_INFO_NAME, is->isa_name, name_bytes },
		ANSWER(HSA_ISA_INFO_CALL_CONVENTION_COUNT, uint32_t, 1),
		ANSWER(HSA_ISA_INFO_CALL_CONVENTION_INFO_WAVEFRONT_SIZE, uint32_t, is->wavefront_size),
		ANSWER(HSA_ISA_INFO_CALL_CONVENTION_INFO_WAVEFRONTS_PER_COMPUTE_UNIT, uint32_t, is->waves_per_cu),
		ANSWER_ARRAY(HSA_ISA_INFO_MACHINE_MODELS, machine_models),
		ANSWER_ARRAY(HSA_ISA_INFO_PROFILES, profiles),
		ANSWER_ARRAY(HSA_ISA_INFO_DEFAULT_FLOAT_ROUNDING_MODES, rounding_modes),
		ANSWER_ARRAY(HSA_ISA_INFO_BASE_PROFILE_DEFAULT_FLOAT_ROUNDING_MODES, rounding_modes),
		ANSWER(HSA_ISA_INFO_FAST_F16_OPERATION, bool, agent_has_fast_f16(agent)),
		ANSWER_ARRAY(HSA_ISA_INFO_WORKGROUP_MAX_DIM, max_group_sides),
		ANSWER(HSA_ISA_INFO_WORKGROUP_MAX_SIZE, uint32_t, is->max_group_size),
		ANSWER(HSA_ISA_INFO_GRID_MAX_DIM, hsa_dim3_t, UINT32_MAX, UINT32_MAX, UINT32_MAX),
		ANSWER(HSA_ISA_INFO_GRID_MAX_SIZE, uint64_t, UINT64_MAX),
		ANSWER(HSA_ISA_INFO_FBARRIER_MAX_SIZE, uint32_t, ISA_MAX_FBARRIERS),
	};
	return answer_query(answers, ARRAY_SIZE(answers), attribute, value);
}

hsa_status_t hsa_isa_get_info(hsa_isa_t isa, hsa_isa_info_t attribute, uint32_t index, void *value)
{
	if (index && agent_of_isa(isa))
		return fail(HSA_STATUS_ERROR_INVALID_INDEX, "there is one call convention, so no index %u", index);
	return hsa_isa_get_info_alt(isa, attribute, value);
}

hsa_status_t hsa_isa_get_exception_policies(hsa_isa_t isa, hsa_profile_t profile, uint16_t *mask)
{
	if (!agent_of_isa(isa))
		return fail_isa(isa);
	if (!mask)
		return fail_null("mask");
	if (profile != HSA_PROFILE_BASE && profile != HSA_PROFILE_FULL)
		return fail(HSA_STATUS_ERROR_INVALID_ARGUMENT, "%d is not a profile", profile);
	*mask = 0; /* floating-point exceptions neither stop a kernel nor are recorded */
	return HSA_STATUS_SUCCESS;
}

hsa_status_t hsa_isa_get_round_method(hsa_isa_t isa, hsa_fp_type_t type, hsa_flush_mode_t flush_mode,
                                      hsa_round_method_t *round_method)
{
	if (!agent_of_isa(isa))
		return fail_isa(isa);
	if (!round_method)
		return fail_null("round_method");
	if (type != HSA_FP_TYPE_16 && type != HSA_FP_TYPE_32 && type != HSA_FP_TYPE_64)
		return fail(HSA_STATUS_ERROR_INVALID_ARGUMENT, "%d is not a floating-point type", type);
	if (flush_mode != HSA_FLUSH_MODE_FTZ && flush_mode != HSA_FLUSH_MODE_NON_FTZ)
		return fail(HSA_STATUS_ERROR_INVALID_ARGUMENT, "%d is not a flush mode", flush_mode);
	*round_method = HSA_ROUND_METHOD_SINGLE;
	return HSA_STATUS_SUCCESS;
}

hsa_status_t hsa_isa_compatible(hsa_isa_t code_object_isa, hsa_isa_t isa, bool *result)
{
	const struct agent *wanted = agent_of_isa(code_object_isa);
	const struct agent *offered = agent_of_isa(isa);
	if (!wanted || !offered)
		return fail_isa(wanted ? isa : code_object_isa);
	if (!result)
		return fail_null("result");
	*result = !strcmp(wanted->properties.isa_name, offered->properties.isa_name);
	return HSA_STATUS_SUCCESS;
}

/* An instruction set has one kind of wavefront, which shares its handle. */
hsa_status_t hsa_isa_iterate_wavefronts(hsa_isa_t isa, hsa_status_t (*callback)(hsa_wavefront_t wavefront, void *data),
                                        void *data)
{
	if (!agent_of_isa(isa))
		return fail_isa(isa);
	return callback ? callback((hsa_wavefront_t){ isa.handle }, data) : fail_null("callback");
}

hsa_status_t hsa_wavefront_get_info(hsa_wavefront_t wavefront, hsa_wavefront_info_t attribute, void *value)
{
	if (!runtime_is_open())
		return fail_closed();
	const struct agent *agent = agent_of_isa((hsa_isa_t){ wavefront.handle });
	if (!agent)
		return fail(HSA_STATUS_ERROR_INVALID_WAVEFRONT, "%#" PRIx64 " is not a wavefront", wavefront.handle);
	const struct answer size = ANSWER(HSA_WAVEFRONT_INFO_SIZE, uint32_t, agent->properties.wavefront_size);
	return answer_query(&size, 1, attribute, value);
}
