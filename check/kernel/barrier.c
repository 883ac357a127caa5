/* A barrier pools what the work-items of a group know, of the spaces that its flags name. */
#include "check/kernel/run.h"
#include "check/model/atomic.h"
#include "check/model/report.h"

void hook_barrier(uint64_t site, uint64_t flags, uint64_t scope)
{
	struct item *item = this_run->item;
	item->site = site ? this_run->first_site + site : 0;
	item->group->barrier_flags = valid_flags(flags);
	item->group->barrier_scope = valid_scope(scope);
	item_stop(ITEM_AT_BARRIER);
}

static void report_divergence(const struct item *waiting, const struct item *other)
{
	bool has_ended = other->state == ITEM_DONE;
	if (!waiting->site || !report_is_new("divergence", waiting->site, has_ended ? 0 : other->site))
		return;
	report_begin(TAG_ERROR, "divergence", "only a part of a work-group reaches a barrier");
	report_deed(TAG_ACCESS, record_of(&waiting->party, waiting->site), "a barrier, reached");
	if (has_ended)
		report_text(TAG_NOTE, 0, "%s has returned", describe_agent(record_of(&other->party, 0)));
	else
		report_deed(TAG_ACCESS, record_of(&other->party, other->site), "another barrier, reached");
	report_end("Let every work-item of the group reach the same barrier equally often: move it out of the branch, "
	           "and return only after the last one.");
}

static void end_copies(struct group *group)
{
	struct record copy = group->last_copy;
	group->last_copy = (struct record){ 0 };
	for (const struct item *item = group->items; copy.time && item < group->items + group->item_count; item++) {
		if (item->copies_hash == group->items->copies_hash || !report_is_new("divergence", copy.site, 0))
			continue;
		report_begin(TAG_ERROR, "divergence",
		             "the work-items of a group do not all make the same asynchronous copies");
		report_deed(TAG_ACCESS, copy, "the last write");
		report_text(TAG_NOTE, 0, "%s differs from the first", describe_agent(record_of(&item->party, 0)));
		report_end("Let every work-item make each copy, with the same arguments.");
	}
}

void group_check_copies(struct group *group)
{
	if (group->last_copy.time && report_is_new("race", group->last_copy.site, 0)) {
		report_begin(TAG_ERROR, "race", "a work-group ends while an asynchronous copy may still be under way");
		report_deed(TAG_ACCESS, group->last_copy, "write");
		report_end("Call wait_group_events first.");
	}
	group->last_copy = (struct record){ 0 };
}

// NOLINTBEGIN(bugprone-macro-parentheses): the first parameter is being declared
#define for_each_waiting(item, group)                                                                                  \
	for (struct item *item = (group)->items; item < (group)->items + (group)->item_count; item++)                  \
		if (item->state == ITEM_AT_BARRIER)
// NOLINTEND(bugprone-macro-parentheses)

static void pool(struct group *group, enum space space, bool ends_copy)
{
	struct clock **pooled = &group->party.knows[space];
	const struct clock *before = *pooled;
	for_each_waiting(item, group) if (item->party.knows[space] != before)
	        clock_join(pooled, item->party.knows[space]);
	if (ends_copy)
		clock_set(pooled, item_agent(group->party.agent, ITEM_COPIER), present);
	party_publish(&group->party, space);
	for_each_waiting(item, group) clock_assign(&item->party.knows[space], *pooled);
}

/* Within the group a fence would add nothing to the pooling. */
static void fence_all(struct group *group, enum order order)
{
	if (group->barrier_scope <= SCOPE_GROUP)
		return;
	for_each_waiting(item, group)
	        fence_step(&item->party, item->site, group->barrier_flags, order, group->barrier_scope);
}

bool group_pass_barrier(struct group *group)
{
	struct item *end = group->items + group->item_count, *first = group->items;
	while (first < end && first->state != ITEM_AT_BARRIER)
		first++;
	if (first == end)
		return false;
	model_lock();
	for (const struct item *item = group->items; item < end; item++)
		if (item->state != ITEM_AT_BARRIER || item->site != first->site)
			report_divergence(first, item);
	fence_all(group, ORDER_ACQUIRE);
	bool ends_copy = sites[first->site].code.flags & SITE_ENDS_COPY;
	if (ends_copy)
		end_copies(group);
	if (group->barrier_flags & FENCE_GLOBAL)
		pool(group, SPACE_GLOBAL, ends_copy);
	if (group->barrier_flags & FENCE_LOCAL)
		pool(group, SPACE_LOCAL, ends_copy);
	fence_all(group, ORDER_RELEASE);
	model_unlock();
	for_each_waiting(item, group) item->state = ITEM_BEHIND;
	return true;
}
