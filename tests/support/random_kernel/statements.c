/* The rules for statements. A rule that comes twice is twice as likely. */
#include "tests/support/random_kernel/generator.h"

#define WRITES (VARYING | WRITING)
#define WORD (ONLY(UINT) | SCALAR)
#define BRANCH (NESTS | VARYING)
#define COLLECTIVE (TANDEM | TRADING | TOGETHER | VARYING | SCALAR | ONLY(UINT) | ONLY(ULONG))

// clang-format off
static const struct rule statements[] = {
	/* The hash keeps a value in the results when its variable is overwritten. */
	{ VARYING, "a` = $=; hash = hash * 31 + hash_of(a`$e);" },
	{ VARYING, "b` = $=; hash = hash * 31 + hash_of(b`$e);" },
	{ VARYING, "a` = $=;" },
	{ VARYING, "b` = $=;" },
	{ VARYING, "hash = hash * 31 + hash_of($*);" },
	{ VARYING, "{ @ old = a`; a` = b`; b` = old; }" },
	{ VARYING | VECTOR | TANDEM, "a` = a`$z;" },
	{ VARYING | VECTOR | TANDEM, "a` = a`$z;" },
	{ VARYING | VECTOR, "b`$e = $E;" },
	{ VARYING | VECTOR, "b`[$u % $N] = $E;" },
	{ VARYING, "walk = $I % 1000;" },
	{ VARYING, "walk += $c;" },
	{ VARYING | TANDEM, "at += 1;" },
	{ VARYING | TANDEM, "at += 2;" },
	{ UNIFORM, "u` = $=;" },
	{ UNIFORM, "u` = $=; hash = hash * 31 + hash_of(u`$e);" },

	/* Cells */
	{ VARYING, "b` = $m;" },
	{ WRITES, "$m = number($=);" },
	{ WRITES, "$m = number($=);" },
	{ WRITES, "b` = $m; $m = number($=);" },
	{ WRITES, "if ($?) { a` = $m; $m = number($=); }" },
	{ WRITES, "if ($?) { @ old = $m; $m = number(b`); b` = old; }" },
	{ WRITES | UNPADDED, "if (WORD(item + $k) & 1) { b` = g`[place`]; g`[place`] = number($=); }" },
	{ WRITES | UNSIGNED, "$m += $=;" },
	{ WRITES | BARRIERS, "b` = own == $K ? l`[$K] : b`; l`[own] = number($=);" },
	{ WRITES | BARRIERS | TOGETHER, "b` = own == $K ? l`[$K] : u`; l`[own] = number($=); BARRIER();" },
	{ WRITES | BARRIERS | TOGETHER, "a` = own == $K ? l`[$K] : (@)0; $m = number($=); l`[own] = number(b`); BARRIER();" },
	{ WRITES | BARRIERS, "if (own == $K) l`[$K] = number($=);" },
	{ WRITES | BARRIERS | UNPADDED, "if (own == $K) a` = h`[$K]; h`[own] = number($=);" },

	/* Structures */
	{ VARYING, "record = stirred(record, $u);" },
	{ VARYING, "stir(&records[$I & 1], $u);" },
	{ VARYING, "records[$I & 1] = record; record.bytes[$I & 1] = $u;" },
	{ VARYING, "record = records[$I & 1];" },
	{ VARYING, "record.wide += $l; record.narrow ^= $u;" },
	{ WRITES, "{ struct record old = global_records[item]; global_records[item] = record; record = old; }" },
	{ WRITES | BARRIERS, "local_records[own] = record;" },
	{ VARYING | READING, "record = local_records[(uint)$I % size];" },

	/* Neighbouring members and elements, which vector code moves as one */
	{ VARYING | TANDEM, "hash += WORD(item * 3) * WORD(item * 3 + 1) ^ WORD(item * 3 + 2);" },
	{ VARYING | TANDEM | SCALAR | UNSIGNED, "{ global const @ *run = ROW(@, $I & 63); a` ^= run[0] + (run[2] >> 1); b` += run[1] - run[3]; }" },
	{ WRITES | TANDEM, "global_records[item].bytes[1] = $u; b0 += global_records[item].bytes[$k & 1]; global_records[item].bytes[0] = a0;" },
	{ WRITES | TANDEM | BARRIERS, "local_records[own].bytes[0] += $u; local_records[own].bytes[1] ^= b0;" },

	/* Each work-item walks along its own row, or all take long steps. */
	{ VARYING | TANDEM | SCALAR | UNSIGNED, "for (int k = 0; k < n % 23; k++) a` = a` * 3u + ROW(@, item)[k];" },
	{ VARYING | TANDEM, "for (uint k = $u & 7; k < 5 + (a0 & 15); k++) hash = hash * 3 + WORD(item * (n % 7) + k);" },
	{ WRITES | TANDEM | SCALAR | UNSIGNED, "for (int k = 0; k < n % 23; k++) g`[place`] += ROW(@, item)[k];" },
	{ WRITES | TANDEM, "for (int k = 0; k <= n % 9; k++) global_records[item].word += WORD(k * n + item) * 3;" },
	{ WRITES | TANDEM, "for (int k = 0; k <= n % 2; k++) global_records[item].word += global_records[item].bytes[k];" },
	{ WRITES | TANDEM, "for (int k = 0; k < 3 + n % 2; k++) global_records[item].word += ((global uchar *)(global_records + item))[k + 6];" },

	/* A loop that only fills, and an address from a 24-bit product */
	{ VARYING | TANDEM, "{ uint fill[24]; for (int k = 0; k <= n % 24; k++) fill[k] = 0; fill[item % (1 + n % 24)] = $u; hash += fill[$u % (1 + n % 24)]; }" },
	{ VARYING | TANDEM, "hash += WORD(mad24((int)item, $k & 1, n % 9)) + WORD(mad24(n % 3, n % 17, (int)item));" },

	/* Each shared counter has its own operation, so that the order does not matter. */
	{ 0, "atomic_add(COUNTER(0), $u);" },
	{ 0, "atomic_sub(COUNTER(1), $u);" },
	{ 0, "atomic_xor(COUNTER(2), $u);" },
	{ 0, "atomic_max(COUNTER(3), $u);" },
	{ 0, "atomic_add(COUNTER(4), atomic_add(COUNTER(5), 3));" },
	{ TANDEM, "atom_add(outputs + 6, $l);" },
	{ WRITING | TRADING, "atomic_add(&tally, $u);" },
	{ WRITES | WORD, "b` = atomic_xchg(&g`[place`], $=);" },
	{ WRITES | WORD, "a` ^= atomic_cmpxchg(&g`[place`], $= & 1, $=);" },
	{ WRITES | WORD | BARRIERS, "b` += atomic_max(&l`[own], $=);" },

	/* Branches */
	{ NESTS, "if ($?) $s" },
	{ NESTS, "if ($?) $s" },
	{ NESTS, "if ($?) $s" },
	{ NESTS, "if ($?) $s else $s" },
	{ NESTS, "if ($?) $s else $s" },
	{ NESTS, "if ($?) $s else if ($?) $s" },
	{ NESTS, "switch ($I & 3) { case 0: $s case 1: $s break; default: $s }" },
	{ NESTS, "switch ($u % 5) { case 1: $s break; case 2: case 4: $s break; case 3: $s }" },
	{ BRANCH | TANDEM, "$B $::;" },
	{ BRANCH | TANDEM, "if ($?) $B else $B $B $::;" },
	{ BEFORE_LABEL, "if ($?) goto $^;" },
	{ BEFORE_LABEL, "if ($?) goto $^;" },
	{ BEFORE_LABEL | NESTS, "if ($?) { $s goto $^; }" },
	{ LEAVING | VARYING, "if ($? && $?) goto done;" },

	/* Loops, of at most four turns */
	{ LOOPS, "for ($> = $u & 3; $> > 0; $>--) $L" },
	{ LOOPS, "for ($> = 0; $> < 2 + (n & 1); $>++) $L" },
	{ LOOPS, "for ($> = 0; $> < 3; $>++) $L" },
	{ LOOPS, "$> = 0; do $L while (++$> < 4 && $?);" },
	{ LOOPS | VARYING, "for ($> = WORD(item + $k) & 3; $> > 0; $>--) { $L $L }" },
	{ LOOPS | VARYING, "for ($> = x; $> < 90; $> += 32 + $k) $L" },
	{ LOOPS | TANDEM, "$> = 3; $::; $G if ($>-- && $?) goto $:;" },
	{ LOOPS | TANDEM | VARYING, "$> = 1 + ($u & 3); if ($?) goto $:; for (; $> > 0; $>--) { $L $::; $L }" },
	{ DIVERGENT_LOOP, "if ($?) break;" },
	{ DIVERGENT_LOOP, "if ($?) continue;" },
	{ DIVERGENT_LOOP | NESTS, "if ($?) { $s break; }" },
	{ DIVERGENT_LOOP | NESTS | TANDEM, "if ($?) $s else if ($?) continue;" },
	{ DIVERGENT_LOOP | NESTS | TANDEM, "if ($?) { if ($?) $s else if ($?) continue; } $s" },
	{ UNIFORM_LOOP | UNIFORM, "if ($?) break;" },
	{ UNIFORM_LOOP | UNIFORM, "if ($?) continue;" },

	/* The whole group */
	{ BARRIERS | TOGETHER, "BARRIER();" },
	{ BARRIERS | TOGETHER, "BARRIER();" },
	{ BARRIERS | TOGETHER, "BARRIER();" },
	{ BARRIERS | TOGETHER, "BARRIER(); hash += hash_of(b`$e);" },
	{ BARRIERS | UNIFORM | LOOPS, "for ($> = 0; $> < 2 + (n & 1); $>++) { $L BARRIER(); walk += $c; }" },
	{ TRADING | TOGETHER, "BARRIER(); own = (own + $k) % size;" },
	{ TRADING | TOGETHER, "BARRIER(); own = size - 1 - own;" },
	{ TRADING | UNIFORM | NESTS | WRITING, "BARRIER(); $R BARRIER();" },
	{ TRADING | UNIFORM | NESTS | WRITING, "l`[own] = number(a`); BARRIER(); $R BARRIER();" },
	{ TRADING | TOGETHER | WRITING, "BARRIER(); u` = l`[0]; BARRIER();" },
	{ COLLECTIVE, "b` = work_group_scan_inclusive_add($=);" },
	{ COLLECTIVE, "a` = work_group_scan_exclusive_max($=);" },
	{ COLLECTIVE, "u` = work_group_reduce_add($=);" },
	{ COLLECTIVE, "u` = work_group_broadcast($=, $k % get_local_size(0), $k % get_local_size(1), 0);" },
	{ COLLECTIVE, "u0 += !work_group_any(!$?);" },
	{ 0 },
};
// clang-format on

const struct symbol statement_symbol = { .branches = statements, .stand_in = "" };
