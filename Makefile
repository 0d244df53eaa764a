# The front door. CMake does the building; see CONTRIBUTING.md.
SHELL := bash
RUN := . scripts/environment.sh &&
BUILD_TYPE ?= Release
TEST_JOBS ?= 4
FUZZ_SECONDS ?= 300
PREFIX ?= $(HOME)/.local

# $(call build,DIR,CMAKE_OPTIONS)
build = $(RUN) cmake -S . -B $(1) -G Ninja -DMUSTER_DEPS="$$MUSTER_DEPS" $(2) --log-level=WARNING >/dev/null && cmake --build $(1)
ctest = $(RUN) cd $(1) && ctest --output-on-failure --no-tests=error -j$(TEST_JOBS) $(if $(ONLY),-R '$(ONLY)')
CHECKED := -DMUSTER_TESTS=ON -DMUSTER_WERROR=ON
SANITIZED := -DCMAKE_BUILD_TYPE=Debug -DCMAKE_C_FLAGS=-Og -DMUSTER_SANITIZE=address,undefined
FUZZED := -DCMAKE_C_COMPILER=clang -DCMAKE_BUILD_TYPE=RelWithDebInfo -DMUSTER_TESTS=ON -DMUSTER_FUZZ=ON -DMUSTER_SANITIZE=address,undefined,fuzzer-no-link

.PHONY: all demo test test-sanitized test-newest lint format bench install dist test-packages test-training test-whatif test-spark bench-large fuzz clean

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

test-newest:
	@scripts/setup build test
	@scripts/setup.d/test-schedulers testing
	@$(call build,build,-DCMAKE_BUILD_TYPE=$(BUILD_TYPE) $(CHECKED))
	@$(RUN) cd build && CI=1 ctest --output-on-failure --no-tests=error -j$(TEST_JOBS) -C newest -R '$(ONLY).*/newest$$'

lint:
	@scripts/setup build test lint
	@$(call build,build,-DCMAKE_BUILD_TYPE=$(BUILD_TYPE) $(CHECKED))
	@$(RUN) scripts/lint build $(FILES)

format:
	@$(RUN) find src tests bench -name node_modules -prune -o -name '*.[ch]' -exec clang-format -i {} +

bench: all
	@scripts/setup build test bench
	@$(RUN) bench/run $(ONLY)

bench-large: all
	@scripts/setup build test bench
	@$(RUN) bench/hundred-million

install: all
	@$(RUN) cmake --install build --prefix '$(PREFIX)' >/dev/null
	@echo 'Installed as $(DESTDIR)$(PREFIX)/bin/muster'

dist:
	@scripts/setup build
	@packaging/make-dist

test-packages: dist
	@scripts/setup build test
	@$(RUN) bats --print-output-on-failure tests/packages

TRAINING_ENVS ?= /var/cache/muster-testbed/training
test-training: all
	@for name in jupyterlab pytorch-cpu; do [ -e $(TRAINING_ENVS)/$$name/conda-meta ] || \
		micromamba create -y -q -p $(TRAINING_ENVS)/$$name -c conda-forge $$name || exit; done
	@$(RUN) for scheduler in slurm condor; do \
		TRAINING_ENVS=$(TRAINING_ENVS) TRAINING_SCHEDULER=$$scheduler bats tests/optional/training.bats || exit; done

test-whatif: all
	@scripts/setup build test
	@$(RUN) tests/optional/slurm-trial build/trial
	@$(RUN) SLURM_TRIAL=$$PWD/build/trial bats -f 'real Slurm' tests/cli/whatif.bats

SPARK_ENV ?= /var/cache/muster-testbed/spark
test-spark: all
	@$(RUN) conda_environment $(SPARK_ENV) pyspark openjdk=17
	@$(RUN) SPARK_ENV=$(SPARK_ENV) bats tests/optional/spark.bats

fuzz:
	@scripts/setup build test fuzz
	@$(call build,build-fuzz,$(FUZZED)) --target fuzzers
	@tests/fuzz/run build-fuzz $(FUZZ_SECONDS) $(ONLY)

clean:
	rm -rf build build-* dist
