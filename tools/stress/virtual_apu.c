#include "tools/stress/virtual_apu.h"

#include <inttypes.h>
#include <string.h>

#include "sim/launch/launch.h"
#include "sim/profile.h"
#include "util/blob.h"

static json_t *flags_json(const bool *flags, const char *const *names)
{
	json_t *list = json_array();
	for (size_t i = 0; names[i]; i++) {
		if (flags[i])
			json_array_append_new(list, json_string(names[i]));
	}
	return list;
}

static json_t *injections_json(const uint64_t *injected)
{
	json_t *list = json_array();
	for (size_t i = 0; i < INJECTION_COUNT; i++) {
		if (injected[i] > 1)
			json_array_append_new(list, json_sprintf("%s=%" PRIu64, injection_names[i], injected[i]));
		else if (injected[i])
			json_array_append_new(list, json_string(injection_names[i]));
	}
	return list;
}

static json_t *settings_json(const struct settings *settings)
{
	return json_pack("{ss ss ss so so so so so sb}", "gpu", chips[settings->chip].name, "driver",
	                 drivers[settings->driver].name, "xnack", settings->xnack ? "on" : "off", "seed",
	                 json_sprintf("%" PRIu64, settings->seed), "without",
	                 flags_json(settings->without, feature_names), "with", flags_json(settings->with, extra_names),
	                 "inject", injections_json(settings->injected), "allow",
	                 flags_json(settings->allowed, rule_names), "fail_fast", settings->fail_fast);
}

json_t *virtual_apu_settings(void)
{
	struct launch launch;
	if (!launch_find(&launch))
		return NULL;
	char path[PATH_MAX];
	snprintf(path, sizeof(path), "%s/" SESSION_SETTINGS, launch.folder);
	struct blob file;
	if (blob_read_file(path, &file))
		return NULL;
	json_t *settings = file.size == sizeof(struct settings) ? settings_json(file.data) : NULL;
	free(file.data);
	return settings;
}

void virtual_apu_print_command(FILE *out, json_t *settings)
{
	fputs("tandem sim", out);
	const char *option;
	json_t *value;
	json_object_foreach (settings, option, value) {
		if (json_is_string(value))
			fprintf(out, " --%s %s", option, json_string_value(value));
		if (json_array_size(value))
			fprintf(out, " --%s ", option);
		for (size_t i = 0; i < json_array_size(value); i++)
			fprintf(out, "%s%s", i ? "," : "", json_string_value(json_array_get(value, i)));
	}
	if (json_is_true(json_object_get(settings, "fail_fast")))
		fputs(" --fail-fast", out);
}
