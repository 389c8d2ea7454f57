# Makes siteprof.conf(5) of the example config, in which a comment describes the keys that follow it.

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

function print_comment() {
    printf "%s", comment
    comment = ""
}

function end_paragraph() {
    if (comment != "" && !keys)
        print ".PP"
    print_comment()
    keys = 0
}

BEGIN {
    printf ".TH SITEPROF.CONF 5 %s \"siteprof %s\"\n.nh\n.ad l\n.SH NAME\n", date, version
    print escape("siteprof.conf - the config of siteprof's nodes, commands and server")
    print ".SH SYNOPSIS\n/etc/siteprof/siteprof.conf, or $SITEPROF_CONF\n.SH DESCRIPTION"
    print "An INI file. share/siteprof/siteprof.conf, under the prefix, is a copy to start from."
}

/^$/ { end_paragraph() }

/^#?\[/ {
    sub(/^#/, "")
    print ".SS " escape($0)
    print_comment()
    next
}

/^#?[a-z_0-9]+ =/ {
    sub(/^#/, "")
    print (keys++ ? ".TQ" : ".TP") "\n\\fB" escape($0) "\\fR"
    next
}

/^#   / { comment = comment ".br\n" }

/^# / { comment = comment escape(trim(substr($0, 2))) "\n" }

END {
    end_paragraph()
    print ".SH SEE ALSO\n.BR siteprof (1),\n.BR siteprofd (8),\n.BR siteprof\\-doctor (1)"
    print ".PP\nThe manual is in share/doc/siteprof, under the prefix."
}
