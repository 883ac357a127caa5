#include "tools/bench/report.h"

#include <jansson.h>
#include <math.h>
#include <stdio.h>

#include "tools/cli/cli.h"

#define REPORT_FORMAT_VERSION 1
#define LABEL_BYTES (2 * OPENCL_NAME_BYTES)

/* Two drivers may differ only in their versions. */
static const char *label(const struct row *row, const struct contender *contender, char text[LABEL_BYTES])
{
	if (!contender->driver)
		return row->baseline.name;
	snprintf(text, LABEL_BYTES, "%s %s", contender->driver->name, contender->driver->version);
	return text;
}

static const struct {
	const char *name, *title;
} groups[GROUP_COUNT] = {
	[GROUP_KERNELS] = { "kernels", "kernels'" },
	[GROUP_PROGRAM_KERNELS] = { "program_kernels", "programs' kernel" },
	[GROUP_PROGRAM_BUILDS] = { "program_builds", "programs' cold build" },
};

struct summary {
	const struct comparison *worst; /* NULL if no row of the group has a ratio */
	double geometric_mean;
};

static struct summary summarize(enum group group, const struct comparison *comparisons, size_t count)
{
	const struct comparison *worst = NULL;
	double log_sum = 0;
	int members = 0;
	for (const struct comparison *comparison = comparisons; comparison < comparisons + count; comparison++) {
		if (comparison->row->group != group || !comparison->rival)
			continue;
		log_sum += log(comparison->ratio);
		members++;
		if (!worst || comparison->ratio > worst->ratio)
			worst = comparison;
	}
	return (struct summary){ worst, worst ? exp(log_sum / members) : 0 };
}

void print_drivers(const struct bench_settings *settings)
{
	const struct driver *tandem = &settings->drivers.list[0];
	printf("%s, %u round%s. A ratio is Tandem's figure over its rival's: lower is better.\n", tandem->device,
	       settings->rounds, settings->rounds == 1 ? "" : "s");
}

static void print_figure(enum unit unit, double value)
{
	if (unit == UNIT_BYTES)
		printf(" %8.1f MB", value / 1e6);
	else if (value < 1e3)
		printf(" %8.0f ns", value);
	else if (value < 1e6)
		printf(" %8.2f us", value / 1e3);
	else
		printf(" %8.2f ms", value / 1e6);
}

void print_comparison(const struct comparison *comparison)
{
	const struct row *row = comparison->row;
	printf("\n%-50s %11s %11s\n", row->title, "median", "p99");
	for (size_t i = 0; i < comparison->contender_count; i++) {
		const struct contender *contender = &comparison->contenders[i];
		char text[LABEL_BYTES];
		printf("  %-48s", label(row, contender, text));
		if (contender->failure[0]) {
			printf(" failed: %s\n", contender->failure);
			continue;
		}
		print_figure(row->unit, contender->median);
		print_figure(row->unit, contender->p99);
		if (contender == comparison->rival)
			printf("   ratio %.2f", comparison->ratio);
		putchar('\n');
	}
	fflush(stdout);
}

void print_summary(const struct comparison *comparisons, size_t count)
{
	const char *gap = "\n";
	for (enum group group = GROUP_KERNELS; group < GROUP_COUNT; group++) {
		struct summary summary = summarize(group, comparisons, count);
		if (!summary.worst)
			continue;
		printf("%sGeometric mean of the %s ratios: %.2f. The worst is %.2f (%s).\n", gap, groups[group].title,
		       summary.geometric_mean, summary.worst->ratio, summary.worst->row->name);
		gap = "";
	}
}

static json_t *contender_json(const struct row *row, const struct contender *contender)
{
	char text[LABEL_BYTES];
	json_t *name = cli_json_text(label(row, contender, text));
	if (contender->failure[0])
		return json_pack("{so so}", "name", name, "failure", cli_json_text(contender->failure));
	return json_pack("{so sf sf}", "name", name, "median", contender->median, "p99", contender->p99);
}

static json_t *comparison_json(const struct comparison *comparison)
{
	const struct row *row = comparison->row;
	json_t *results = json_array();
	for (size_t i = 0; i < comparison->contender_count; i++)
		json_array_append_new(results, contender_json(row, &comparison->contenders[i]));
	char text[LABEL_BYTES];
	return json_pack("{so so ss so so? so?}", "name", cli_json_text(row->name), "title", cli_json_text(row->title),
	                 "unit", row->unit == UNIT_BYTES ? "bytes" : "ns", "results", results, "rival",
	                 comparison->rival ? cli_json_text(label(row, comparison->rival, text)) : NULL, "ratio",
	                 comparison->rival ? json_real(comparison->ratio) : NULL);
}

static json_t *groups_json(const struct comparison *comparisons, size_t count)
{
	json_t *json = json_object();
	for (enum group group = GROUP_KERNELS; group < GROUP_COUNT; group++) {
		struct summary summary = summarize(group, comparisons, count);
		if (summary.worst)
			json_object_set_new(json, groups[group].name,
			                    json_pack("{sf so sf}", "geometric_mean", summary.geometric_mean,
			                              "worst_row", cli_json_text(summary.worst->row->name),
			                              "worst_ratio", summary.worst->ratio));
	}
	return json;
}

void print_json_report(const struct bench_settings *settings, const struct comparison *comparisons, size_t count)
{
	json_t *list = json_array();
	for (size_t i = 0; i < count; i++)
		json_array_append_new(list, comparison_json(&comparisons[i]));
	double mean = summarize(GROUP_KERNELS, comparisons, count).geometric_mean;
	json_t *report = json_pack("{si so si so so? so}", "format_version", REPORT_FORMAT_VERSION, "device",
	                           cli_json_text(settings->drivers.list[0].device), "rounds", settings->rounds, "rows",
	                           list, "kernels_geometric_mean", mean ? json_real(mean) : NULL, "groups",
	                           groups_json(comparisons, count));
	cli_print_json(report);
	json_decref(report);
}
