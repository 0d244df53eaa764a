# The front door. CMake does the building; see CONTRIBUTING.md.
SHELL := bash
RUN := . scripts/environment.sh &&
BUILD_TYPE ?= Release
TEST_JOBS ?= 4

# $(call build,DIR,CMAKE_OPTIONS)
build = $(RUN) cmake -S . -B $(1) -G Ninja -DMUSTER_DEPS="$$MUSTER_DEPS" $(2) --log-level=WARNING >/dev/null && cmake --build $(1)
ctest = $(RUN) cd $(1) && ctest --output-on-failure --no-tests=error -j$(TEST_JOBS) $(if $(ONLY),-R '$(ONLY)')
CHECKED := -DMUSTER_TESTS=ON -DMUSTER_WERROR=ON
SANITIZED := -DCMAKE_BUILD_TYPE=Debug -DCMAKE_C_FLAGS=-Og -DMUSTER_SANITIZE=address,undefined

.PHONY: all demo test test-sanitized lint format bench clean

all:
	@scripts/setup build
	@$(call build,build,-DCMAKE_BUILD_TYPE=$(BUILD_TYPE))

demo: all
	build/muster who --demo
	build/muster report usage --demo --limit 10

test:
	@scripts/setup build test
	@$(call build,build,-DCMAKE_BUILD_TYPE=$(BUILD_TYPE) $(CHECKED))
	@$(call ctest,build)

test-sanitized:
	@scripts/setup build test
	@$(call build,build-sanitized,$(SANITIZED) $(CHECKED))
	@$(call ctest,build-sanitized)

lint:
	@scripts/setup build test lint
	@$(call build,build,-DCMAKE_BUILD_TYPE=$(BUILD_TYPE) $(CHECKED))
	@$(RUN) scripts/lint build $(FILES)

format:
	@$(RUN) find src tests bench -name node_modules -prune -o -name '*.[ch]' -exec clang-format -i {} +

bench: all
	@scripts/setup build test bench
	@$(RUN) bench/run $(ONLY)

clean:
	rm -rf build build-* dist
