/* Which vector versions a region gets.
 *
 * The general version is one register wide and takes any work-items. The fast version, tried first, is as wide as
 * the registers allow, so that it has independent work to hide latencies with, and it declines what breaks the
 * assumptions of its prologue. */
#include "compiler/host/vector/vectorize.h"

#include <float.h>

#include "compiler/host/kernel/cpu.h"
#include "compiler/host/kernel/images.h"
#include "compiler/host/kernel/private_arrays.h"
#include "compiler/host/kernel/synchronisation.h"
#include "compiler/host/vector/cost.h"
#include "compiler/host/vector/masked_loads.h"
#include "compiler/host/vector/prologue.h"
#include "compiler/host/vector/widener.h"

/* The rows of most work-groups are multiples of 8, of 16 if they are square, and of 32 if they are flat. */
#define GENERAL_LANES 8
#define MAX_LANES_OF_SQUARE 16
#define MAX_LANES 32
_Static_assert(MAX_LANES <= MAX_TEXELS, "a batch holds a texel for each lane");

/* Versions along y come on top of those along x, and so must be worth their time to compile. */
#define MAX_TIME_ALONG_Y 0.7

/* Limits for the stack, and for the time to compile. */
#define MAX_PRIVATE_BYTES 16384
#define MAX_GENERAL_SIZE 40000
#define MAX_FAST_SIZE 1200

#define PREPARE "lower-switch," CFG_PASSES
#define CLEAN_UP "sroa,early-cse,simplifycfg,adce," INSTCOMBINE ",simplifycfg"

static bool is_number_or_pointer(LLVMTypeRef type)
{
	return !is_kind(type, LLVMStructTypeKind) && !is_kind(type, LLVMArrayTypeKind);
}

static bool has_supported_types(LLVMValueRef instruction)
{
	LLVMTypeRef type = LLVMTypeOf(instruction);
	if (LLVMIsALoadInst(instruction) || LLVMIsAStoreInst(instruction)) {
		type = element_type(accessed_type(instruction));
		return is_number_or_pointer(type) && fills_its_bytes(type);
	}
	if (is_number_or_pointer(type))
		return !LLVMIsAExtractValueInst(instruction) || LLVMIsAInstruction(LLVMGetOperand(instruction, 0));
	for_each_use (use, instruction)
		if (!LLVMIsAExtractValueInst(LLVMGetUser(use)))
			return false;
	return LLVMIsAAtomicCmpXchgInst(instruction) || calls(instruction, "llvm.");
}

static bool has_only_supported_types(LLVMValueRef function)
{
	for_each_in_function (instruction, function)
		if (!has_supported_types(instruction))
			return false;
	return true;
}

/* Lanes in lockstep cannot wait for each other: one that holds a lock would stand still while the rest spin. */
static const char *find_obstacle(const struct cfg *cfg)
{
	uint64_t private_bytes = 0;
	for (unsigned i = 0; i < cfg->count; i++) {
		for_each_instruction (instruction, cfg->blocks[i]->llvm) {
			const char *way = way_of_waiting(instruction, cfg, cfg->blocks[i]);
			if (way)
				return text_format("it may wait for others: it has %s", way);
			if (!LLVMIsAAllocaInst(instruction))
				continue;
			if (i > 0 || !LLVMIsAConstantInt(LLVMGetOperand(instruction, 0)))
				return "it allocates private memory as it runs";
			private_bytes += variable_bytes(instruction);
		}
	}
	if (private_bytes > MAX_PRIVATE_BYTES)
		return text_format("its private arrays have more than %d bytes", MAX_PRIVATE_BYTES);
	return NULL;
}

static void replicate_variables(LLVMValueRef function, unsigned lanes)
{
	struct array variables = variables_of(function);
	array_for_each (LLVMValueRef, variable, &variables) {
		build_before(ir_first_instruction(function));
		LLVMValueRef copies = build_variable(LLVMArrayType2(unit.i8, variable_bytes(variable) * lanes));
		LLVMSetAlignment(copies, MAX(LLVMGetAlignment(variable), cpu.vector_bytes));
		replicate_variable(variable, copies, lanes, LLVMGetParam(function, ITEM_LANE), true);
	}
}

/* A copy of the region, ready to be widened. */
struct draft {
	enum direction direction;
	bool splits_vectors; /* works on a float4 as on four floats */
	LLVMValueRef source;
	struct divergence divergence;
	struct estimate estimate;
};

static void analyse(struct draft *draft, unsigned lanes, const struct map *prologue)
{
	unsigned count = LLVMCountParams(draft->source);
	struct shape *shapes = scratch_new(struct shape, count);
	for (unsigned i = 0; i < count; i++)
		shapes[i] = UNIFORM;
	shapes[ITEM_LOCAL_ID_X + draft->direction] = shapes[ITEM_GLOBAL_ID_LOW_X + draft->direction] = LINEAR(1);
	shapes[ITEM_LINEAR_ID] = shapes[ITEM_LANE] = LINEAR(1);
	draft->divergence = (struct divergence){ .lanes = lanes, .prologue = prologue };
	divergence_analyse(&draft->divergence, draft->source, shapes);
}

/* Along y the linear ids of the lanes are not neighbours. */
static void compute_linear_id(LLVMValueRef function)
{
	build_before(ir_first_instruction(function));
	LLVMValueRef id = LLVMGetParam(function, ITEM_LOCAL_ID_Z);
	for (unsigned d = DIMENSIONS - 1; d-- > 0;) {
		id = LLVMBuildMul(unit.builder, id, LLVMGetParam(function, ITEM_LOCAL_SIZE_X + d), "");
		id = LLVMBuildAdd(unit.builder, id, LLVMGetParam(function, ITEM_LOCAL_ID_X + d), "");
	}
	LLVMReplaceAllUsesWith(LLVMGetParam(function, ITEM_LINEAR_ID), id);
}

static bool make_draft(struct draft *draft, const struct region *region, unsigned lanes, bool assumes)
{
	LLVMValueRef source = draft->source = clone_function(region->scalar, "draft", NULL);
	LLVMReplaceAllUsesWith(LLVMGetParam(source, ITEM_GLOBAL_ID_HIGH_X + draft->direction), const_i32(0));
	if (draft->direction == ALONG_Y)
		compute_linear_id(source);
	if (draft->splits_vectors && !run_function_passes(source, "scalarizer"))
		return false;
	replicate_variables(source, lanes);
	/* InstCombine would put the vectors together again. */
	if (!run_function_passes(source, draft->splits_vectors ? "early-cse,instsimplify,adce," PREPARE
	                                                       : "early-cse," INSTCOMBINE "," PREPARE))
		return false;
	/* These speak of one call of an inlined function, and lanes make many. */
	for_each_in_function (instruction, source) {
		LLVMSetMetadata(instruction, metadata_kind("alias.scope"), NULL);
		LLVMSetMetadata(instruction, metadata_kind("noalias"), NULL);
	}
	analyse(draft, lanes, NULL);
	if (assumes)
		analyse(draft, lanes, gather_prologue(&draft->divergence, source));
	draft->estimate = has_only_supported_types(source) ? estimate_vector(&draft->divergence)
	                                                   : (struct estimate){ .time = DBL_MAX };
	return true;
}

static bool make_version(struct vector_version *version, const struct draft *draft)
{
	version->lanes = draft->divergence.lanes;
	version->function = widen_function(&draft->divergence, draft->source, "vector");
	LLVMSetLinkage(version->function, LLVMInternalLinkage);
	unlock_local_atomics(version->function);
	pin_masked_loads(version->function);
	return verify_function(version->function) && run_function_passes(version->function, CLEAN_UP);
}

static bool uses_vector_types(LLVMValueRef function)
{
	for_each_in_function (instruction, function)
		if (is_vector(LLVMTypeOf(instruction)))
			return true;
	return false;
}

static bool uses_images(LLVMValueRef function)
{
	for_each_in_function (instruction, function)
		if (reads_texel(instruction) || writes_texel(instruction))
			return true;
	return false;
}

static bool draft_general_version(struct draft *best, const struct region *region)
{
	unsigned lanes = MIN(GENERAL_LANES, cpu.vector_bytes / sizeof(float));
	best->splits_vectors = uses_images(region->scalar); /* their texels come component by component */
	if (!make_draft(best, region, lanes, false))
		return false;
	if (best->splits_vectors || !uses_vector_types(region->scalar))
		return true;
	struct draft split = { .direction = best->direction, .splits_vectors = true };
	if (!make_draft(&split, region, lanes, false))
		return false;
	bool is_better = split.estimate.time < best->estimate.time;
	LLVMDeleteFunction(is_better ? best->source : split.source);
	if (is_better)
		*best = split;
	return true;
}

static bool uses_y(const struct kernel *kernel)
{
	return kernel->uses[ITEM_LOCAL_ID_Y] || kernel->uses[ITEM_GLOBAL_ID_LOW_Y];
}

static unsigned longest_likely_row(const struct kernel *kernel, const struct draft *general)
{
	if (general->direction == ALONG_X && !kernel_tells_groups_apart(kernel) && !general->estimate.scatters)
		return MAX_LANES;
	unsigned required = kernel->required_size[general->direction];
	if (required)
		return MIN(required, MAX_LANES);
	return uses_y(kernel) ? MAX_LANES_OF_SQUARE : MAX_LANES;
}

/* NULL if twice as many lanes as `lanes` are worth having. */
static const char *why_not_double(const struct kernel *kernel, const struct draft *general, unsigned lanes)
{
	/* The estimates are in registers, which AVX-512's general version only half fills. */
	unsigned factor = divide_up(lanes * 2, cpu.vector_bytes / sizeof(float));
	if (general->estimate.streams_apart)
		return "more lanes would evict each other's cache lines";
	if (lanes * 2 > longest_likely_row(kernel, general))
		return "the rows of its groups are short";
	if (factor > 1 && general->estimate.registers * factor > (cpu.x86_64_level >= 4 ? 32 : 16))
		return "it would run out of registers";
	return factor > 1 && general->estimate.size * factor > MAX_FAST_SIZE ? "its code is long" : NULL;
}

static bool add_fast_version(const struct kernel *kernel, struct region *region, const struct draft *general)
{
	struct vector_versions *versions = &region->vectors[general->direction];
	unsigned lanes = general->divergence.lanes;
	versions->why_narrow = why_not_double(kernel, general, lanes);
	while (!why_not_double(kernel, general, lanes))
		lanes *= 2;
	bool is_wider = lanes > general->divergence.lanes;
	if (!is_wider && (!general->estimate.diverges || general->estimate.size > MAX_FAST_SIZE))
		return true;
	struct draft fast = { .direction = general->direction, .splits_vectors = general->splits_vectors };
	if (!make_draft(&fast, region, lanes, true))
		return false;
	bool pays = fast.estimate.time < general->estimate.time;
	if (!pays && is_wider)
		versions->why_narrow = "that is estimated to be no faster";
	bool is_ok = !pays || make_version(&versions->fast, &fast);
	LLVMDeleteFunction(fast.source);
	return is_ok;
}

/* NULL if the draft should become a version. */
static const char *why_not_worth(const struct draft *general, double time_to_beat)
{
	if (general->estimate.time == DBL_MAX)
		return "it handles a structure or an array as one value";
	if (general->estimate.size > MAX_GENERAL_SIZE)
		return "its vector code would take too long to compile";
	if (general->estimate.time >= time_to_beat)
		return text_format("vectors are estimated to take %.0f%% of the time",
		                   100 * general->estimate.time / MAX(time_to_beat, 1));
	return NULL;
}

/* Adds versions only if they beat `time`, which they then lower. */
static bool add_versions(const struct kernel *kernel, struct region *region, enum direction direction, double *time)
{
	struct vector_versions *versions = &region->vectors[direction];
	struct draft general = { .direction = direction };
	if (!draft_general_version(&general, region))
		return false;
	versions->scatters = general.estimate.scatters;
	bool is_ok = true;
	region->why_scalar = why_not_worth(&general, *time);
	if (!region->why_scalar) {
		*time = general.estimate.time;
		is_ok = make_version(&versions->general, &general) && add_fast_version(kernel, region, &general);
	}
	LLVMDeleteFunction(general.source);
	return is_ok;
}

bool vectorize_region(const struct kernel *kernel, struct region *region)
{
	struct cfg cfg;
	if (!run_function_passes(region->scalar, CFG_PASSES))
		return false;
	region->why_scalar =
	        cfg_build(&cfg, region->scalar) ? find_obstacle(&cfg) : "a goto leads into one of its loops";
	if (region->why_scalar)
		return true;
	region->why_scalar = "its groups are one work-item wide";

	double time = estimate_scalar_time(&cfg);
	bool has_rows = kernel->required_size[ALONG_X] != 1 || !kernel_tells_groups_apart(kernel);
	if (has_rows && !add_versions(kernel, region, ALONG_X, &time))
		return false;
	if (!uses_y(kernel) || (has_rows && !region->vectors[ALONG_X].scatters))
		return true;
	time *= MAX_TIME_ALONG_Y;
	return add_versions(kernel, region, ALONG_Y, &time);
}
