# Saves each fenced block of the pages as PAGE.N.LANGUAGE in `folder`. N counts the page's blocks of that language.
/^```/ && file {
	close(file)
	file = ""
	next
}
/^```/ {
	page = FILENAME
	gsub(/.*\/|\.md$/, "", page)
	language = substr($0, 4)
	file = folder "/" page "." ++count[page, language] "." language
	next
}
file { print > file }
