#!/bin/sh
# Turns the file of weights into the C that network.h declares.
#
# Usage: embed.sh FILE
set -eu

printf '#include "learned/network.h"\n\nconst unsigned char gi_stored_weights[] = {\n'
od -An -v -tu1 "$1" | sed 's/[0-9][0-9]*/&,/g'
printf '};\n\nconst size_t gi_stored_weights_size = sizeof gi_stored_weights;\n'
