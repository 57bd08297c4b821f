# Short names for the scripts, which drive CMake. Only all and clean never install packages.
PRESET := default
BUILD = $(if $(filter default,$(PRESET)),build,build-$(PRESET))

# A file's name is not make syntax: never expand it, here or in the make that CMake starts.
override VIDEO := $(value VIDEO)
export VIDEO
MAKEOVERRIDES :=

build = scripts/build.sh '$(PRESET)' '$(BUILD)'

# qemu-user has no OpenCL driver to load, and cannot start one aarch64 program from another.
EMULATED_TESTS := compat pages headers cli-text video.y4m learn.search doctor-logic tune-chooser \
	tune-fit tune-format standin-rules.standin-cuda learn.standin-cuda-tx2 \
	tune-advice.standin-cuda bulk.standin-cuda-discrete
# The longest suites leave these out under the sanitizers, which see each back end on the others.
UNSANITIZED_RUNTIMES := pocl-basic pocl-remote rusticl clover oclgrind \
	standin-opencl-mali-r14 standin-opencl-mali-unlisted standin-opencl-mali-no-loader \
	standin-opencl-discrete standin-opencl-vivante standin-vulkan-discrete
space := $() $()
either = ($(subst $(space),|,$(strip $1)))

.PHONY: all demo test test-all test-sanitize test-threads test-aarch64 deb lint format clean
.NOTPARALLEL:

all:
	@$(build)

demo:
	@scripts/packages.sh demo $${VIDEO:+video}
	@$(build)
	@scripts/demo.sh '$(BUILD)'

test:
	@scripts/packages.sh test
	@tests/runtimes/install-pocl-remote.sh
	@$(build)
	@echo "The slow tests are left out, and missing frameworks skip. 'make test-all' runs them all."
	@scripts/test.sh '$(BUILD)' -LE slow

test-all:
	@scripts/packages.sh test guest frameworks
	@tests/install-all.sh
	@$(build)
	@scripts/test.sh '$(BUILD)'

test-sanitize: override PRESET := sanitize
test-sanitize:
	@scripts/packages.sh test
	@tests/runtimes/install-pocl-remote.sh
	@$(build)
	@scripts/test.sh '$(BUILD)' -LE slow \
		-E '^(conformance|video.*)\.$(call either,$(UNSANITIZED_RUNTIMES))$$'

# Older ThreadSanitizers cannot start where addresses are as random as new kernels make them.
test-threads:
	@scripts/packages.sh test
	@cmake --preset tsan
	@cmake --build build-tsan --parallel "$$(nproc)" --target thread-tests
	@setarch --addr-no-randomize scripts/test.sh build-tsan -R '^threads'

test-aarch64: override PRESET := aarch64
test-aarch64:
	@scripts/packages.sh aarch64
	@scripts/aarch64-libraries.sh
	@$(build)
	@scripts/test.sh '$(BUILD)' -R '^$(call either,$(EMULATED_TESTS))'

deb:
	@scripts/packages.sh deb
	@scripts/deb.sh build-deb

lint:
	@scripts/packages.sh lint
	@$(build)
	@scripts/lint.sh '$(BUILD)'

format:
	@scripts/packages.sh format
	@scripts/format.sh

# A folder that holds sources, or that CMake did not make, is not ours to remove.
clean:
	@if [ -e '$(BUILD)/CMakeCache.txt' ] && [ ! -e '$(BUILD)/CMakeLists.txt' ]; then \
		rm -rf '$(BUILD)'; \
	fi
