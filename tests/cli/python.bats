#!/usr/bin/env bats
# Runs tests/python with pytest.
load ../support/common

setup() {
	isolate
	TOOLS=$MUSTER_DEPS/python/bin
	[[ -e $TOOLS/../.complete ]] || skip_unless_ci "pandas and Jupyter need conda, mamba or micromamba on PATH"
	export PYTHONDONTWRITEBYTECODE=1 no_proxy=127.0.0.1
}

@test "seeded properties hold" {
	"$TOOLS/python" -m pytest -q -p no:cacheprovider "$ROOT"/tests/python/test_{properties,partial_use}.py
}

@test "rollups give what a scan gives" {
	[[ ! ${MUSTER_SANITIZE-} ]] || skip "it compares queries, and has run on the plain build"
	"$TOOLS/python" -m pytest -q -p no:cacheprovider "$ROOT/tests/python/test_rollups.py"
}

@test "the Python package installs and works, and so does the notebook" {
	[[ ! ${MUSTER_SANITIZE-} ]] || skip "it tests Python, and has run on the plain build"
	cp -r "$ROOT/python" source
	"$TOOLS/python" -m pip install -q --no-index --no-build-isolation --target site ./source
	PATH=$TOOLS:$PATH PYTHONPATH=$PWD/site "$TOOLS/python" -m pytest -q -p no:cacheprovider "$ROOT/tests/python/test_package.py"
}
