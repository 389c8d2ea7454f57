# What both makers of man pages share.

function escape(text) {
    gsub(/\\/, "\\e", text)
    gsub(/-/, "\\-", text)
    gsub(/'/, "\\(aq", text)
    while (sub(/`/, "\\fB", text))
        sub(/`/, "\\fR", text)
    return text ~ /^\./ ? "\\&" text : text
}

function trim(text) {
    sub(/^ +/, "", text)
    return text
}

function print_title(name, section, summary) {
    printf ".TH %s %s %s \"siteprof %s\"\n", toupper(name), section, date, version
    printf ".nh\n.ad l\n.SH NAME\n%s \\- %s\n", escape(name), escape(summary)
}

# "a(1) b(5)"
function print_see_also(pages,    list, count, i) {
    count = split(pages, list, " ")
    print ".SH SEE ALSO"
    for (i = 1; i <= count; i++) {
        sub(/\(/, " (", list[i])
        print ".BR " escape(list[i]) (i < count ? "," : "")
    }
    print ".PP\nThe manual is in share/doc/siteprof, under the prefix."
}
