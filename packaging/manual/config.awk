# Makes siteprof.conf(5) of the example config, in which a comment describes the keys that follow it.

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
    print_title("siteprof.conf", 5, "the config of siteprof's nodes, commands and server")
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
    print_see_also("siteprof(1) siteprofd(8) siteprof-doctor(1)")
}
