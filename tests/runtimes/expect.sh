#!/usr/bin/env bash
# expect.sh TEXT COMMAND...: passes if the command fails and prints the text. A skip stays a skip.
text=$1
shift
output=$("$@" 2>&1)
status=$?
echo "$output"
((status != 77)) || exit 77
((status != 0)) && [[ $output == *"$text"* ]]
