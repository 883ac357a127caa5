/* The render node, as far as libdrm needs it to describe the chip and to map memory. Nothing can be drawn. */
#include <errno.h>
#include <libdrm/amdgpu_drm.h>
#include <string.h>

#include "sim/kfd/process.h"

#define DRM_MAJOR 3
#define KHZ_PER_MHZ 1000
#define MEMORY_BUS_BITS 128
#define LOWEST_GRAPHICS_ADDRESS 0x200000

static void copy_string(char *out, size_t *capacity, const char *text)
{
	if (out)
		strncpy(out, text, *capacity);
	*capacity = strlen(text);
}

static int get_version(struct drm_version *version)
{
	version->version_major = DRM_MAJOR;
	version->version_minor = (int)session.driver->drm_minor;
	version->version_patchlevel = 0;
	copy_string(version->name, &version->name_len, "amdgpu");
	copy_string(version->date, &version->date_len, "20150101");
	copy_string(version->desc, &version->desc_len, "AMD GPU");
	return 0;
}

static int reply(const struct drm_amdgpu_info *query, const void *answer, size_t bytes)
{
	memcpy((void *)query->return_pointer, answer, MIN(bytes, query->return_size));
	return 0;
}

static int reply_with_device(const struct chip *chip, const struct drm_amdgpu_info *query)
{
	struct drm_amdgpu_info_device device = {
		.device_id = chip->device_id,
		.family = chip->drm_family,
		.num_shader_engines = chip->engines,
		.num_shader_arrays_per_engine = chip->arrays_per_engine,
		.gpu_counter_freq = GPU_CLOCK_KHZ,
		.max_engine_clock = (uint64_t)chip->clock_mhz * KHZ_PER_MHZ,
		.cu_active_number = chip->cus,
		.ids_flags = chip == &discrete_chip ? 0 : AMDGPU_IDS_FLAGS_FUSION,
		.virtual_address_offset = LOWEST_GRAPHICS_ADDRESS,
		.virtual_address_max = chip_address_limit(chip),
		.virtual_address_alignment = PAGE_BYTES,
		.gart_page_size = PAGE_BYTES,
		.vram_type = AMDGPU_VRAM_TYPE_DDR4,
		.vram_bit_width = MEMORY_BUS_BITS,
		.wave_front_size = chip_generation(chip) >= 10 ? 32 : 64,
		.num_cu_per_sh = chip->cus / chip->engines / chip->arrays_per_engine,
	};
	return reply(query, &device, sizeof(device));
}

static int reply_with_memory(bool is_card, const struct drm_amdgpu_info *query)
{
	uint64_t own_bytes = is_card ? CARD_MEMORY_BYTES : settings_carve_out_bytes(&session.settings);
	struct drm_amdgpu_info_vram_gtt sizes = { own_bytes, own_bytes, driver_memory_bytes() };
	return reply(query, &sizes, sizeof(sizes));
}

/* A context serves only to ask whether the APU has been reset. */
static int use_context(const struct open_file *file, union drm_amdgpu_ctx *context)
{
	uint32_t operation = context->in.op;
	*context = (union drm_amdgpu_ctx){ 0 };
	if (operation == AMDGPU_CTX_OP_ALLOC_CTX)
		context->out.alloc.ctx_id = 1;
	else if (operation != AMDGPU_CTX_OP_QUERY_STATE2)
		return -EINVAL;
	else if (file->node == DEVICE_NODE_RENDER && file->process->gpu.was_reset)
		context->out.state.flags = AMDGPU_CTX_QUERY2_FLAGS_RESET;
	return 0;
}

static int get_info(const struct open_file *file, const struct drm_amdgpu_info *query)
{
	bool is_card = file->node == DEVICE_NODE_CARD;
	if (!query->return_pointer || !query->return_size)
		return -EINVAL;
	switch (query->query) {
	case AMDGPU_INFO_ACCEL_WORKING:
		return reply(query, &(uint32_t){ 1 }, sizeof(uint32_t));
	case AMDGPU_INFO_DEV_INFO:
		return reply_with_device(is_card ? &discrete_chip : session.chip, query);
	case AMDGPU_INFO_VRAM_GTT:
		return reply_with_memory(is_card, query);
	case AMDGPU_INFO_TIMESTAMP:
		return reply(query, &(uint64_t){ gpu_clock_read(&file->process->gpu.clock) }, sizeof(uint64_t));
	case AMDGPU_INFO_READ_MMR_REG:
		memset((void *)query->return_pointer, 0, query->return_size);
		return 0;
	default:
		return -EINVAL;
	}
}

/* Only the address space that KFD has taken over is modelled. */
static int use_memory(struct process *caller, const struct open_file *file, unsigned long request, void *argument)
{
	if (!caller)
		return -EINVAL;
	gpu_lock(&caller->gpu);
	int result = file == caller->vm_files[DEVICE_NODE_RENDER] ? gem_ioctl(caller, request, argument) : -EINVAL;
	gpu_unlock(&caller->gpu);
	return result;
}

int drm_ioctl(struct process *caller, const struct open_file *file, unsigned long request, void *argument)
{
	if (!argument)
		return -EFAULT;
	switch ((uint32_t)request) {
	case DRM_IOCTL_VERSION:
		return get_version(argument);
	case DRM_IOCTL_GET_CLIENT:
		((struct drm_client *)argument)->auth = 1;
		return 0;
	case DRM_IOCTL_AMDGPU_INFO:
		return get_info(file, argument);
	case DRM_IOCTL_AMDGPU_CTX:
		return use_context(file, argument);
	default:
		return use_memory(caller, file, request, argument);
	}
}
