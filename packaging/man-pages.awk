# Usage: awk -v folder=FOLDER -v version=VERSION -f man-pages.awk HEADER...
# Writes FOLDER/NAME.3 for each public call of the headers, from the comment above it. Fails if one has none.
# A page also shows the public types that its prototype names.

# In roff a backslash starts an escape, and a line that starts with a full stop or an apostrophe is a request.
function roff(text) {
	gsub(/\\/, "\\e", text)
	gsub(/-/, "\\-", text)
	return text ~ /^[.']/ ? "\\&" text : text
}

# `names` become italic, and calls bold.
function prose(text,    result, part) {
	text = roff(text)
	while (match(text, /`[^`]+`|[A-Za-z0-9_]+\(\)/)) {
		part = substr(text, RSTART, RLENGTH)
		result = result substr(text, 1, RSTART - 1)
		result = result (part ~ /^`/ ? "\\fI" substr(part, 2, RLENGTH - 2) "\\fP" : "\\fB" part "\\fP")
		text = substr(text, RSTART + RLENGTH)
	}
	return result text
}

function first_sentence(text) {
	gsub(/\n+/, " ", text)
	gsub(/`/, "", text)
	sub(/[.;:]( .*)?$/, "", text)
	return text ~ /^[A-Z][a-z ]/ ? tolower(substr(text, 1, 1)) substr(text, 2) : text
}

function preamble() {
	if (FILENAME ~ /prelude/)
		return "/* In OpenCL C, with no header. */"
	if (FILENAME ~ /cl_ext/)
		return "#include <tandem/cl_ext.h>\n/* From clGetExtensionFunctionAddressForPlatform(). */"
	if (FILENAME ~ /hsa_ext|client/)
		return "#include <tandem/" (FILENAME ~ /client/ ? "client" : "hsa_ext") ".h>"
	return "#include <tandem/channel.h>" (FILENAME ~ /group/ ? "\n/* In OpenCL C. */" : "")
}

function write_types(name, page,    count, words, i, shown) {
	count = split(prototypes[name], words, /[^a-z_]+/)
	for (i = 1; i <= count; i++)
		if (words[i] in types && !index(shown, types[words[i]]))
			shown = shown (shown ? "\n\n" : "") types[words[i]]
	gsub(/\t/, "    ", shown)
	if (shown)
		printf ".SH TYPES\n.nf\n%s\n.fi\n", roff(shown) > page
}

function write_page(name,    page, count, lines, i) {
	page = folder "/" name ".3"
	printf ".TH %s 3 \"\" \"Tandem %s\" \"Tandem's calls\"\n.nh\n", toupper(name), version > page
	printf ".SH NAME\n%s \\- %s\n", name, roff(first_sentence(comments[name])) > page
	printf ".SH SYNOPSIS\n.nf\n%s\n.fi\n.PP\n.na\n%s\n.ad\n", roff(preambles[name]), roff(prototypes[name]) > page
	print ".SH DESCRIPTION" > page
	count = split(comments[name], lines, "\n")
	for (i = 1; i <= count; i++)
		print (lines[i] == "" ? ".PP" : prose(lines[i])) > page
	write_types(name, page)
	print ".SH SEE ALSO\n.na" > page
	for (i = 1; i <= total; i++)
		if (names[i] != name && (files[names[i]] == files[name] || index(comments[name], names[i] "()")))
			print ".BR " names[i] " (3)," > page
	print ".BR tandem (1)" > page
	close(page)
}

function declare(text,    name) {
	gsub(/[ \t]+/, " ", text)
	gsub(/TANDEM_(INLINE|FUNCTION|SELDOM|SHARED)_ |^#define |^typedef /, "", text)
	if (sub(/\(CL_API_CALL \*/, " ", text))
		sub(/_fn\)/, "", text)
	if (!match(text, /^[^(]*(tandem_[a-z_]*[a-z]|cl[A-Za-z]+TANDEM)\(/))
		return
	name = substr(text, 1, RLENGTH - 1)
	sub(/.*[ *]/, "", name)
	if (name ~ /^_/)
		return
	if (comment == "") {
		print FILENAME ":" FNR ": " name " needs a comment, from which its man page is made" > "/dev/stderr"
		failed = 1
	}
	if (declaration ~ /^#define/)
		sub(/\).*/, ")", text)
	sub(/[; ]*$/, ";", text)
	names[++total] = name
	comments[name] = comment
	prototypes[name] = text
	preambles[name] = preamble()
	files[name] = FILENAME
}

/^\/\*/ || in_comment {
	line = $0
	if (!in_comment)
		comment = ""
	in_comment = line !~ /\*\/$/
	sub(/ ?\*\/$/, "", line)
	sub(/^(\/| )\* ?/, "", line)
	comment = comment (comment == "" ? "" : "\n") line
	next
}
/^typedef .*\(\*tandem_[a-z_]*[a-z]\)/ {
	match($0, /tandem_[a-z_]*/)
	types[substr($0, RSTART, RLENGTH)] = (comment ? "/* " comment " */\n" : "") $0
}
# A name that ends in an underscore is private, and so is all that follows it. A type that starts with one is opaque.
/^typedef (struct|enum) \{/ {
	opening = $0
	members = ""
	while ((getline) > 0 && !/^}/)
		members = members "\n" $0
	gsub(/TANDEM_SHARED_ /, "", members)
	if (match(members, /\n+[^\n]*[a-z]_[ ,;]/))
		members = RSTART > 1 ? substr(members, 1, RSTART - 1) "\n\t..." : ""
	if (members && /^} tandem_[a-z_]*[a-z];/)
		types[substr($2, 1, length($2) - 1)] = opening members "\n" $0
}
/^[a-zA-Z].*\(/ || (/^#define tandem_/ && FILENAME ~ /prelude/) || declaration != "" {
	declaration = declaration $0
	if (declaration !~ /^#define|\);?$/)
		next
	declare(declaration)
	declaration = ""
}
{ comment = "" }

END {
	for (page = 1; page <= total; page++)
		write_page(names[page])
	exit failed
}
