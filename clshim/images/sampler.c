#include "clshim/images/sampler.h"

#include "clshim/platform/context.h"
#include "kernels/abi/image.h"

struct _cl_sampler {
	struct object object;
	cl_context context;
	struct properties properties;
	cl_properties normalized, addressing, filter;
};

/* In OpenCL's order, from CL_ADDRESS_NONE on. */
static const enum sampler_bits addressing_bits[] = {
	SAMPLER_ADDRESS_NONE,   SAMPLER_ADDRESS_CLAMP_TO_EDGE,   SAMPLER_ADDRESS_CLAMP,
	SAMPLER_ADDRESS_REPEAT, SAMPLER_ADDRESS_MIRRORED_REPEAT,
};

static void finalize_sampler(struct object *object)
{
	object_drop(((cl_sampler)object)->context);
}

static struct object_class sampler_class =
        OBJECT_CLASS(struct _cl_sampler, "sampler", CL_INVALID_SAMPLER, finalize_sampler);

cl_int sampler_argument(cl_context context, cl_sampler sampler, uint64_t *bits)
{
	TRY(object_check(&sampler_class, sampler));
	if (sampler->context != context)
		return refuse(CL_INVALID_SAMPLER, "the sampler belongs to another context");
	*bits = (sampler->normalized ? SAMPLER_NORMALIZED : 0) |
	        addressing_bits[sampler->addressing - CL_ADDRESS_NONE] |
	        (sampler->filter == CL_FILTER_LINEAR ? SAMPLER_FILTER_LINEAR : SAMPLER_FILTER_NEAREST);
	return CL_SUCCESS;
}

static cl_int take_property(cl_sampler sampler, cl_properties name, cl_properties value)
{
	switch (name) {
	case CL_SAMPLER_NORMALIZED_COORDS:
		sampler->normalized = value;
		return CL_SUCCESS;
	case CL_SAMPLER_ADDRESSING_MODE:
		sampler->addressing = value;
		return CL_SUCCESS;
	case CL_SAMPLER_FILTER_MODE:
		sampler->filter = value;
		return CL_SUCCESS;
	default:
		return refuse(CL_INVALID_VALUE, "the sampler property 0x%lx is not known", name);
	}
}

static cl_int check_modes(cl_sampler sampler)
{
	if (sampler->normalized != CL_TRUE && sampler->normalized != CL_FALSE)
		return refuse(CL_INVALID_VALUE, "the choice of normalized coordinates is neither true nor false");
	if (sampler->addressing - CL_ADDRESS_NONE >= ARRAY_SIZE(addressing_bits))
		return refuse(CL_INVALID_VALUE, "0x%lx is not an addressing mode", sampler->addressing);
	if (sampler->filter != CL_FILTER_NEAREST && sampler->filter != CL_FILTER_LINEAR)
		return refuse(CL_INVALID_VALUE, "0x%lx is not a filter mode", sampler->filter);
	return CL_SUCCESS;
}

/* The properties override the three modes. */
static cl_int create_sampler(cl_context context, cl_bool normalized, cl_addressing_mode addressing,
                             cl_filter_mode filter, const cl_sampler_properties *properties, cl_sampler *out)
{
	TRY(check_context(context));
	cl_sampler sampler = *out = object_create(&sampler_class);
	if (!sampler)
		return out_of_host_memory();
	sampler->context = object_hold(context);
	sampler->normalized = normalized;
	sampler->addressing = addressing;
	sampler->filter = filter;
	TRY(properties_copy(&sampler->properties, properties, CL_INVALID_VALUE));
	properties_for_each (pair, &sampler->properties)
		TRY(take_property(sampler, pair[0], pair[1]));
	return check_modes(sampler);
}

cl_sampler clCreateSampler(cl_context context, cl_bool normalized_coords, cl_addressing_mode addressing_mode,
                           cl_filter_mode filter_mode, cl_int *errcode_ret)
{
	ENTER();
	cl_sampler sampler = NULL;
	cl_int error = create_sampler(context, normalized_coords, addressing_mode, filter_mode, NULL, &sampler);
	return object_publish(sampler, error, errcode_ret);
}

cl_sampler clCreateSamplerWithProperties(cl_context context, const cl_sampler_properties *sampler_properties,
                                         cl_int *errcode_ret)
{
	ENTER();
	cl_sampler sampler = NULL;
	cl_int error =
	        create_sampler(context, CL_TRUE, CL_ADDRESS_CLAMP, CL_FILTER_NEAREST, sampler_properties, &sampler);
	return object_publish(sampler, error, errcode_ret);
}

cl_int clRetainSampler(cl_sampler sampler)
{
	ENTER();
	return object_retain(&sampler_class, sampler);
}

cl_int clReleaseSampler(cl_sampler sampler)
{
	ENTER();
	return object_release(&sampler_class, sampler);
}

cl_int clGetSamplerInfo(cl_sampler sampler, cl_sampler_info param_name, size_t param_value_size, void *param_value,
                        size_t *param_value_size_ret)
{
	ENTER();
	TRY(object_check(&sampler_class, sampler));
	struct info_out out = { param_value_size, param_value, param_value_size_ret };
	switch (param_name) {
	case CL_SAMPLER_REFERENCE_COUNT:
		return info_value(out, cl_uint, object_reference_count(sampler));
	case CL_SAMPLER_CONTEXT:
		return info_value(out, cl_context, sampler->context);
	case CL_SAMPLER_NORMALIZED_COORDS:
		return info_value(out, cl_bool, sampler->normalized);
	case CL_SAMPLER_ADDRESSING_MODE:
		return info_value(out, cl_addressing_mode, sampler->addressing);
	case CL_SAMPLER_FILTER_MODE:
		return info_value(out, cl_filter_mode, sampler->filter);
	case CL_SAMPLER_PROPERTIES:
		return info_properties(out, &sampler->properties);
	default:
		return info_unknown(param_name);
	}
}
