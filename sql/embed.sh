#!/bin/sh
# Turns SQL files into C, so that siteprofd always carries the SQL that it was built with.
#   embed.sh header|source FILE...
# queries/SUBJECT/NAME.sql becomes the text sql_NAME.
# migrations/* become the list sql_migrations, in order.
# A migration may be a folder, whose files then run in the order of their names.
set -eu

print_text() {
    if [ -d "$1" ]; then cat "$1"/*.sql; else cat "$1"; fi
}

print_bytes() {
    print_text "$1" | od -An -v -tx1 | sed -E "s/ (..)/'\\\\x\\1',/g"
    echo 0
}

print_header() {
    echo '#pragma once'
    echo 'struct sql_migration { const char *name; const char *text; };'
    echo 'extern const struct sql_migration sql_migrations[];'
    echo 'extern const int sql_migration_count;'
    for file; do
        case $file in
        */queries/*) echo "extern const char sql_$(basename "$file" .sql)[];" ;;
        esac
    done
}

print_source() {
    echo '#include "sql.h"'
    list=
    for file; do
        name=$(basename "$file" .sql)
        echo "const char sql_${name}[] = {$(print_bytes "$file")};"
        case $file in
        */migrations/*) list="$list{\"$name\", sql_$name}," ;;
        esac
    done
    echo "const struct sql_migration sql_migrations[] = {$list};"
    echo 'const int sql_migration_count = sizeof sql_migrations / sizeof sql_migrations[0];'
}

what=$1
shift
"print_$what" "$@"
