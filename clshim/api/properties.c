#include "clshim/api/properties.h"

cl_int properties_copy(struct properties *properties, const cl_properties *list, cl_int error)
{
	*properties = (struct properties){ 0 };
	if (!list)
		return CL_SUCCESS;
	for (; *list; list += 2) {
		properties_for_each (pair, properties)
			if (pair[0] == list[0])
				return refuse(error, "the property 0x%lx is given twice", list[0]);
		if (properties->length == 2 * (size_t)MAX_PROPERTY_PAIRS)
			return refuse(error, "there are more than %d properties", MAX_PROPERTY_PAIRS);
		properties->list[properties->length++] = list[0];
		properties->list[properties->length++] = list[1];
	}
	properties->length++;
	return CL_SUCCESS;
}
