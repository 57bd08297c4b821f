#!/usr/bin/env bash
# pip_test.sh BUILD: `pip install` from a git URL and from a wheel, with no network.
# shellcheck source=tests/install/common.sh
source "$(dirname "${BASH_SOURCE[0]}")/common.sh"
# shellcheck source=tests/install/wheels.sh
source "$source_dir/tests/install/wheels.sh"
# shellcheck source=tests/python/packages.sh
source "$source_dir/tests/python/packages.sh"
needs git git
needs python3 python3
has_wheels || missing "tests/install/install.sh has not downloaded the wheels"
[[ -d $python_packages ]] || missing "tests/python/install.sh has not installed NumPy and PyOpenCL"
# Without it, the build would ask for Ninja's wheel.
needs ninja ninja-build

on_pocl=("$source_dir/tests/runtimes/with-runtime.sh" pocl)
"${on_pocl[@]}" true

unset "${!PIP_@}"
export PIP_CONFIG_FILE=/dev/null PIP_NO_INDEX=1 PIP_CACHE_DIR=$scratch/pip-cache
# As on a machine with PyTorch and no CUDA toolkit, cuda.h must come from the wheel that pip takes.
options=(-DZCBUF_{LEVEL_ZERO,VULKAN}_INCLUDE=OFF
    '-DCMAKE_IGNORE_PATH=/usr/local/include;/usr/local/cuda/include')
export SKBUILD_CMAKE_BUILD_TYPE=None CMAKE_ARGS=${options[*]}
install=(python3 -m pip install --disable-pip-version-check --no-compile --no-deps
    --find-links "$wheels_folder")
version=$("$build_dir/zcbuf" --version | cut -d ' ' -f 2)

# package_works FOLDER: -S hides the packages of the machine.
package_works() {
    cp "$source_dir/tests/install/frames.py" .
    runs_a_frame "${on_pocl[@]}" env PYTHONPATH="$scratch/$1:$python_packages" python3 -S frames.py
    says "version $version in $scratch/$1/zcbuf/__init__.py"
    is_static "$1"/zcbuf/_native.*.so
    exits 0 grep -q cuMemHostRegister "$1"/zcbuf/_native.*.so
}

echo "From a git URL"
url=git+file://$scratch/repository@$(make_repository repository)
exits 0 "${install[@]}" --target "from git" "$url"
# pip keeps the wheel that it builds of a commit, which spares this test a second build.
mkdir dist
find pip-cache -name '*.whl' -exec mv {} dist \;
rm -rf repository pip-cache
package_works "from git"

echo "From a wheel, which holds the package, its types and nothing else"
exits 0 "${install[@]}" --target "from wheel" dist/zcbuf-"$version"-*.whl
same "$(cd "from wheel" && echo *)" "zcbuf zcbuf-$version.dist-info"
exits 0 ls "from wheel"/zcbuf/{py.typed,_native.pyi}
exits 0 grep '^Requires-Dist: numpy' "from wheel/zcbuf-$version.dist-info/METADATA"
package_works "from wheel"
