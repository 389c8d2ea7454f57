# Checks the structure of the sources, which are named from the top of the tree:
#
#   awk -f includes.awk LAYERS SOURCE...
#
# - a file reaches only what the table LAYERS allows its layer;
# - no modules (x.c with x.h) include each other, directly or through others;
# - no struct is defined in two headers.

function complain(text) {
    print text
    failed = 1
}

function starts_with(text, start) {
    return substr(text, 1, length(start)) == start
}

function module_of(file) {
    sub(/\.[ch]$/, "", file)
    return file
}

function folder_of(path) {
    sub(/[^\/]*$/, "", path)
    return path
}

function top_folder(path) {
    return substr(path, 1, index(path, "/"))
}

function layer_of(file,    layer, best) {
    for (layer in allowed)
        if (starts_with(file, layer) && length(layer) > length(best))
            best = layer
    return best
}

# The compiler finds a header by either kind of quote, so only its name tells whose it is.
function is_ours(header) {
    return top_folder(header) in top_folders
}

function entry_fits(entry, header) {
    if (entry ~ /^@/)
        return row_fits(entry, header)
    if ((entry ~ /^</) == is_ours(header))
        return 0
    gsub(/[<>]/, "", entry)
    if (sub(/\*$/, "", entry))
        return folder_of(header) == entry
    return entry ~ /(^|\/)$/ ? starts_with(header, entry) : header == entry
}

function row_fits(row, header,    entries, i) {
    for (i = split(allowed[row], entries, " "); i > 0; i--)
        if (entry_fits(entries[i], header))
            return 1
    return 0
}

function may_include(layer, header) {
    return (is_ours(header) && layer_of(header) == layer) || row_fits(layer, header)
}

# Follows `header` as the compiler would. A header of the layer itself has its own turn.
function check_reach(place, layer, header, through,    i) {
    if ((place, header) in reached)
        return
    reached[place, header]
    if (!may_include(layer, header))
        complain(place ": " layer " may not include " header through "; see " ARGV[1])
    else if (layer_of(header) != layer)
        for (i = 1; i <= include_count[header]; i++)
            check_reach(place, layer, included[header, i], " (through " header ")")
}

# A path with .. or from the file's own folder would pass for a library's header.
function is_from_top(file, header) {
    if (header ~ /(^|\/)\.\.?\/|^\//)
        return 0
    return !((file, header) in quoted && (folder_of(file) header) in is_source)
}

function check_layer(file,    layer, place, i) {
    layer = layer_of(file)
    if (layer == "")
        complain(file ": is in no layer; give its folder a row in " ARGV[1])
    for (i = 1; layer != "" && i <= include_count[file]; i++) {
        place = file ":" include_line[file, i]
        if (is_from_top(file, included[file, i]))
            check_reach(place, layer, included[file, i], "")
        else
            complain(place ": name " included[file, i] " from the top of the tree")
    }
}

function report_circle(module, depth,    circle, i) {
    for (i = depth_of[module]; i < depth; i++)
        circle = circle trail[i] " -> "
    complain("these include each other: " circle module)
}

# A depth-first search, in which depth_of holds the modules on the trail.
function find_circles(module, depth,    i) {
    if (module in depth_of)
        report_circle(module, depth)
    if (module in searched)
        return
    searched[module]
    depth_of[module] = depth
    trail[depth] = module
    for (i = 1; i <= use_count[module]; i++)
        find_circles(used[module, i], depth + 1)
    delete depth_of[module]
}

function note_use(module, other) {
    if (module != other && !((module, other) in uses))
        used[module, ++use_count[module]] = other
    uses[module, other]
}

BEGIN {
    for (i = 2; i < ARGC; i++)
        is_source[ARGV[i]]
    # These have no layer, and are no library's either.
    top_folders["tests/"]
    top_folders["packaging/"]
}

FILENAME == ARGV[1] {
    sub(/#.*/, "")
    if (/^[^ ]+:/) {
        row = substr($1, 1, length($1) - 1)
        $1 = ""
        if (row !~ /^@/)
            top_folders[top_folder(row)]
    }
    if (row != "")
        allowed[row] = allowed[row] " " $0
    next
}

/^[ \t]*#[ \t]*include[ \t]*["<]/ {
    split($0, parts, /["<>]/)
    included[FILENAME, ++include_count[FILENAME]] = parts[2]
    include_line[FILENAME, include_count[FILENAME]] = FNR
    if (/include[ \t]*"/)
        quoted[FILENAME, parts[2]]
    if (parts[2] in is_source)
        note_use(module_of(FILENAME), module_of(parts[2]))
}

FILENAME ~ /\.h$/ && match($0, /struct [A-Za-z_0-9]+ \{/) {
    name = substr($0, RSTART, RLENGTH - 2)
    if (name in defined_in && defined_in[name] != FILENAME)
        complain(FILENAME ":" FNR ": " name " is also defined in " defined_in[name])
    defined_in[name] = FILENAME
}

END {
    for (i = 2; i < ARGC; i++) {
        check_layer(ARGV[i])
        find_circles(module_of(ARGV[i]), 1)
    }
    exit failed
}
