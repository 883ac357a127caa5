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

/* 0 if no kernel was compared. */
static double kernels_geometric_mean(const struct comparison *comparisons, size_t count)
{
	double log_sum = 0;
	int kernels = 0;
	for (size_t i = 0; i < count; i++) {
		if (comparisons[i].row->is_kernel && comparisons[i].rival) {
			log_sum += log(comparisons[i].ratio);
			kernels++;
		}
	}
	return kernels ? exp(log_sum / kernels) : 0;
}

void print_drivers(const struct bench_settings *settings)
{
	const struct driver *tandem = &settings->drivers.list[0];
	printf("%s, %u rounds. A ratio is Tandem's figure over its rival's: lower is better.\n", tandem->device,
	       settings->rounds);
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
	double mean = kernels_geometric_mean(comparisons, count);
	if (mean)
		printf("\nGeometric mean of the kernels' ratios: %.2f\n", mean);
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
	return json_pack("{ss ss ss so so? so?}", "name", row->name, "title", row->title, "unit",
	                 row->unit == UNIT_BYTES ? "bytes" : "ns", "results", results, "rival",
	                 comparison->rival ? cli_json_text(label(row, comparison->rival, text)) : NULL, "ratio",
	                 comparison->rival ? json_real(comparison->ratio) : NULL);
}

void print_json_report(const struct bench_settings *settings, const struct comparison *comparisons, size_t count)
{
	json_t *list = json_array();
	for (size_t i = 0; i < count; i++)
		json_array_append_new(list, comparison_json(&comparisons[i]));
	double mean = kernels_geometric_mean(comparisons, count);
	json_t *report = json_pack("{si so si so so?}", "format_version", REPORT_FORMAT_VERSION, "device",
	                           cli_json_text(settings->drivers.list[0].device), "rounds", settings->rounds, "rows",
	                           list, "kernels_geometric_mean", mean ? json_real(mean) : NULL);
	cli_print_json(report);
	json_decref(report);
}
