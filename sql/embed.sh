#!/bin/sh
# Turns SQL files into C, so that siteprofd always carries the SQL that it was built with.
#   embed.sh header|source
#   embed.sh checksum           of functions/, as functions/revision must give it
# queries/SUBJECT/NAME.sql becomes the text sql_NAME. migrations/ and functions/ become the lists
# sql_migrations and sql_functions, in the order of their names. A migration may be a folder.
set -eu
export LC_ALL=C
cd "$(dirname "$0")"

print_text() {
    if [ -d "$1" ]; then cat "$1"/*.sql; else cat "$1"; fi
}

print_bytes() {
    print_text "$1" | od -An -v -tx1 | sed -E "s/ (..)/'\\\\x\\1',/g"
    echo 0
}

sha256() {
    sha256sum | cut -d ' ' -f 1
}

print_checksum() {
    cat functions/*/*.sql | sha256
}

print_header() {
    echo '#pragma once'
    echo 'struct sql_file { const char *name; const char *checksum; const char *text; };'
    echo 'extern const struct sql_file sql_migrations[], sql_functions[];'
    echo 'extern const int sql_migration_count, sql_function_count, sql_functions_revision;'
    echo 'extern const char sql_functions_checksum[];'
    for file in queries/*/*.sql; do
        echo "extern const char sql_$(basename "$file" .sql)[];"
    done
}

# print_list KIND FILE...
print_list() {
    kind=$1
    shift
    echo "const int sql_${kind}_count = $#;"
    echo "const struct sql_file sql_${kind}s[] = {"
    for file; do
        name=${file#*/}
        echo "{\"${name%.sql}\", \"$(print_text "$file" | sha256)\", (const char[]){"
        print_bytes "$file"
        echo '}},'
    done
    echo '};'
}

print_source() {
    echo '#include "sql.h"'
    for file in queries/*/*.sql; do
        echo "const char sql_$(basename "$file" .sql)[] = {"
        print_bytes "$file"
        echo '};'
    done
    print_list migration migrations/*
    print_list function functions/*/*.sql
    echo "const int sql_functions_revision = $(cut -d ' ' -f 1 functions/revision);"
    echo "const char sql_functions_checksum[] = \"$(print_checksum)\";"
}

"print_$1"
