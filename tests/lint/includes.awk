# A component includes its own headers and those of common/, and no other component's.
# The files are named from the top of the tree. A header in no folder is a generated one.

BEGIN {
    FS = "\""
}

function top_folder(path) {
    return substr(path, 1, index(path, "/"))
}

/^[ \t]*#[ \t]*include[ \t]*"/ {
    folder = top_folder($2)
    if (folder != "" && folder != "common/" && folder != top_folder(FILENAME)) {
        print FILENAME ":" FNR ": " $2 " is another component's; move what both need to common/"
        failed = 1
    }
}

END {
    exit failed
}
