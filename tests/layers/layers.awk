# Reads docs/architecture.md, then the facts that layers.sh lists, and prints each use that the tables forbid.

function folder_of(path) { sub(/(\/channel)?\/[^\/]*$/, "", path); return path }
function part_of(path) { sub(/\/.*/, "", path); return path }
function complain(text) { print text; failed = 1 }

function check(file, used, what,    from, to) {
	from = folder_of(file)
	to = folder_of(used)
	if (from == to)
		return
	if (part_of(from) != part_of(to)) {
		if (!((part_of(from), to) in may_use) && !(part_of(to) == "include" && (part_of(from), "include") in may_use))
			complain(file " uses " what ", but " part_of(from) "/ may not use " to "/")
	} else if (rank[to] >= rank[from]) {
		complain(file " uses " what ", but " to "/ is not below " from "/")
	}
}

NR == FNR {
	if (/^## /)
		section = $2
	if (!/^\| `[a-z]+\/` \|/)
		next
	gsub(/`/, "")
	split($0, cells, / *\| */)
	part = part_of(cells[2])
	if (section == "Parts")
		for (i = split(cells[4], names, /, /); i; i--)
			may_use[part, names[i]]
	if (section == "Layers")
		for (i = split(cells[3], layers, /, /); i; i--)
			for (j = split(layers[i], names, / and /); j; j--)
				rank[names[j] == "." ? part : part "/" names[j]] = i
	next
}

$1 == "file" {
	files[$2]
	if (!(folder_of($2) in rank))
		complain($2 " is in no layer")
}
$1 == "include" { includes[$2, $3] }
$1 == "libc" { libc[$2] }
$1 == "object" { source[$3] = $2 }
$1 == "symbol" && $4 != "U" && !($3 in libc) { definer[part_of(source[$2]), $3] = source[$2] }
$1 == "symbol" && $4 == "U" && $3 != "dispatch_table" { needs[source[$2], $3] }

END {
	for (key in includes) {
		split(key, pair, SUBSEP)
		beside = pair[1]
		sub(/[^\/]*$/, pair[2], beside)
		while (sub(/[^\/.]+\/\.\.\//, "", beside)) {}
		if (beside in files)
			check(pair[1], beside, pair[2])
		else if (pair[2] in files)
			check(pair[1], pair[2], pair[2])
		else if (("include/" pair[2]) in files)
			check(pair[1], "include/" pair[2], pair[2])
		else if (pair[2] ~ /^tests\//)
			complain(pair[1] " includes " pair[2] ", which belongs to the tests")
	}
	for (key in needs) {
		split(key, pair, SUBSEP)
		if ((part_of(pair[1]), pair[2]) in definer)
			check(pair[1], definer[part_of(pair[1]), pair[2]], pair[2])
	}
	exit failed
}
