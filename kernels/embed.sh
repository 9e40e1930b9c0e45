#!/bin/sh
# Turns a kernel file, with its includes resolved, into C that defines a gi_source.
# ops/name.cl becomes gi_cl_ops_name.
#
# Usage: embed.sh KERNEL_FOLDER FILE
set -eu

root=$1
file=$2

# Prints a file with each #include replaced by that file, keeping line numbers true for errors.
expand() (
    printf '#line 1 "%s"\n' "$1"
    number=0
    while IFS= read -r line; do
        number=$((number + 1))
        case $line in
        '#include "'*'"')
            included=${line#*\"}
            expand "${included%\"}"
            printf '#line %d "%s"\n' $((number + 1)) "$1"
            ;;
        *) printf '%s\n' "$line" ;;
        esac
    done <"$root/$1"
)

text=$(expand "$file")
symbol=gi_cl_$(printf '%s' "${file%.cl}" | tr / _)

printf '#include "device/work.h"\n\nstatic const unsigned char text[] = {\n'
printf '%s\n' "$text" | od -An -v -tu1 | sed 's/[0-9][0-9]*/&,/g'
printf '0};\n\nconst gi_source %s = {"%s", (const char *)text};\n' "$symbol" "$file"
