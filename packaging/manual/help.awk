# Makes a man page of a command's --help. Takes name, section, summary, see, date and version.
#
# The help has "Usage:" lines, paragraphs, headings that end in a colon, and indented rows of a term
# and its meaning. A row that is indented further continues the one before.

function enter(next_part) {
    if (part == "usage" || part == "examples")
        print ".fi"
    part = next_part
}

function begin_body() {
    if (!has_body++)
        print ".SH DESCRIPTION"
}

# The term ends at a gap of two spaces or, in an option without one, at its first lower-case word.
function print_row(row,    length_of_term) {
    if (match(row, /  +/) || (row ~ /^-/ && match(row, / [a-z]/)))
        length_of_term = RSTART - 1
    else
        length_of_term = length(row)
    print ".TP\n\\fB" escape(substr(row, 1, length_of_term)) "\\fR"
    if (length_of_term < length(row))
        print escape(trim(substr(row, length_of_term + 1)))
}

BEGIN { print_title(name, section, summary) }

/^$/ {
    enter("")
    next
}

/^Usage: / {
    enter("usage")
    print ".SH SYNOPSIS\n.nf"
    sub(/^Usage: /, "")
    has_usage = 1
}

# What comes before the usage is the summary.
!has_usage { next }

part == "usage" || part == "examples" {
    print escape(trim($0))
    next
}

/^Examples:$/ {
    enter("examples")
    print ".SH EXAMPLES\n.nf"
    has_body = 1
    next
}

/^ / {
    begin_body()
    if (part == "rows" && /^      / && trim($0) !~ /^--/)
        print escape(trim($0))
    else
        print_row(trim($0))
    part = "rows"
    next
}

{
    if (part != "text" && has_body)
        print ".PP"
    begin_body()
    print escape($0)
    part = "text"
}

END {
    enter("")
    print_see_also(see)
}
