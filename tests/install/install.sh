#!/usr/bin/env bash
# Downloads the wheels that the test install.pip needs into the tests' cache. Installs nothing.
set -euo pipefail
# shellcheck source=tests/install/wheels.sh
source "$(dirname "${BASH_SOURCE[0]}")/wheels.sh"

has_wheels && exit
rm -rf "$wheels_folder"
python3 -m pip download --quiet --disable-pip-version-check --only-binary :all: \
    --dest "$wheels_folder" "${wheels[@]}"
wheels_wanted >"$wheels_stamp"
