#!/usr/bin/env bash
# What is settled before a device is opened: the command line, the header and the files.
# shellcheck source=tests/video/helpers.sh
source "$(dirname "$0")/helpers.sh"

exits 0 "$program" --help
holds stdout "Usage: zcbuf-video"

refuses 2 "give an input file"
refuses 2 "'--colour' is not an option" --colour in
refuses 2 "'--check=1' is not an option" --check=1 in
refuses 2 "'-z' is not an option" -zq in
refuses 2 "'--frames' needs a value" in --frames
refuses 2 "'b' is a second input" a b
refuses 2 "--scene takes no input" --scene in
refuses 2 "needs both --size and --format" --size 4x4 in
refuses 2 "needs both --size and --format" --format gray in
refuses 2 "'p010le' is not supported" --size 4x4 --format p010le in
refuses 2 "--policy 'share'" --policy share in
refuses 2 "--range 'tv'" --range tv in
refuses 2 "does not apply to rgb24" --size 4x4 --format rgb24 --range limited in
for size in 4 4x x4 0x4 4x0 -4x4 4x4x4 8193x1 4294967297x1 ''; do
    refuses 2 "--size '$size' is not WxH" --scene --size "$size"
done
for count in 0 -1 1.5 ten 4294967296 ''; do
    refuses 2 "--frames '$count' is not" --scene --frames "$count"
done
for rate in 0 25:0 29.97 :1; do
    refuses 2 "--rate '$rate' is not" --scene --rate "$rate"
done

refuses 1 "'absent': cannot open it: No such file" absent
refuses 1 "'.': cannot read it: Is a directory" .
refuses 1 "standard input: it is empty" - </dev/null
refuses 1 "'%s%n\\x0a\\x1b[2J': cannot open it" $'%s%n\n\e[2J'
refuses 1 "cannot write to 'absent/out': No such file" --scene -o absent/out

echo precious >out
echo "YUV4MPEG2 W4 H4 C420p10" >in
refuses 1 "'420p10' is not supported" in -o out
printf 'YUV4MPEG2 W4 H' >in
refuses 1 "header is cut short after 14 bytes" in -o out
printf 'YUV4MPEG2 W4 H4 X%05000d\n' 0 >in
refuses 1 "longer than the limit of 4096 bytes" in -o out
refuses 1 "does not start with YUV4MPEG2" /dev/zero -o out
refuses 1 "nonsense" --scene --device nonsense -o out
holds out precious

noisy_y4m "W4 H4 Cmono" 16 2 >in
cp in original
ln in hard
ln -s in soft
for name in in ./in hard soft; do
    refuses 1 "same file as the input" in -o "$name"
done
refuses 1 "same file as the input" - -o hard <in
append_to_input() { "$program" in -o - >>hard; }
exits 1 append_to_input
holds stderr "same file as the input"
same in original
