#!/bin/sh
# usage: python.sh TEST PACKAGE
# Has TEST check the script for that Python package, or skips if the package is not installed.

if ! python3 -c 'import importlib.util as u, sys; sys.exit(not u.find_spec(sys.argv[1]))' "$2"; then
    echo "skipped: python3 has no $2"
    exit 77
fi
exec "$1" "with_$2.py" python3 "$(dirname "$0")/with_$2.py"
