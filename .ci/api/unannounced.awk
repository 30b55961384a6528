# Usage: awk -f unannounced.awk CHANGELOG.md LOST
#
# Prints the lines of LOST, which are from a listing of the API, that the changelog does not announce. It announces
# a name by an item that begins with it, as in "- `table.Row.Get`", under a heading "Removed". A type stands for its members too.
FILENAME == ARGV[1] {
	if (/^#/) removing = /Removed/
	else if (removing && split($0, words, "`") > 2 && words[1] == "- ") announced[words[2]] = 1
	next
}
{
	name = $1
	sub(/.*\//, "", name)
	split(name, parts, ".")
	if (!(name in announced) && !((parts[1] "." parts[2]) in announced)) print
}
