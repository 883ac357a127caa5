/* The misuse of channels, from what tandem/channel/checker.h tells. */
#pragma once

#include "check/model/party.h"

void channel_note(struct party *party, uint32_t site, unsigned note, uintptr_t address, uint64_t number);

/* Whether that commit forbids the party's access, whatever the party knows. */
bool commit_forbids(struct record commit, const struct party *party);
