# Sourced, after tests/runtimes/folders.sh. The Python packages that the tests and the lint use.
# shellcheck shell=bash disable=SC2034,SC2154

python_pins=(numpy==2.4.6 pyopencl==2026.1.5 pytest==9.2.0 mypy==2.5.0)
python_packages=$tests_cache/python-$({
    python3 --version
    echo "${python_pins[@]}"
} 2>&1 | cksum | cut -d ' ' -f 1)
