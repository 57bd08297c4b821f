# Short names for the scripts, which drive CMake. Only demo, test, lint and format install packages.
PRESET := default
BUILD := $(if $(filter default,$(PRESET)),build,build-$(PRESET))

# A file's name is not make syntax: never expand it, here or in the make that CMake starts.
override VIDEO := $(value VIDEO)
export VIDEO
MAKEOVERRIDES :=

build = scripts/build.sh '$(PRESET)' '$(BUILD)'

.PHONY: all demo test lint format clean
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
	@scripts/test.sh '$(BUILD)'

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
