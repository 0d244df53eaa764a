# shellcheck shell=bash
# Puts what scripts/setup installed without root on the search paths. Source it.
MUSTER_DEPS=${MUSTER_DEPS:-$(cd -- "$(dirname -- "${BASH_SOURCE[0]}")/.." && pwd)/.deps}
# The Python that apt's modules belong to, whichever comes first on PATH.
MUSTER_PYTHON=/usr/bin/python3
if [[ -d $MUSTER_DEPS/conda/conda-meta ]]; then
	export PATH=$MUSTER_DEPS/conda/bin:$PATH
	export PKG_CONFIG_PATH=$MUSTER_DEPS/conda/lib/pkgconfig:$MUSTER_DEPS/conda/share/pkgconfig
	export CMAKE_PREFIX_PATH=$MUSTER_DEPS/conda
	MUSTER_PYTHON=$MUSTER_DEPS/conda/bin/python3
elif [[ ! -x $MUSTER_PYTHON ]]; then
	MUSTER_PYTHON=python3
fi
export MUSTER_DEPS MUSTER_PYTHON

find_conda() { command -v micromamba || command -v mamba || command -v conda; }

# conda_environment FOLDER PACKAGE...: makes it from conda-forge, unless it is complete.
conda_environment() {
	[[ ! -e $1/.complete ]] || return 0
	find_conda >/dev/null || { echo "this needs conda, mamba or micromamba on PATH" >&2 && return 1; }
	rm -rf "$1"
	"$(find_conda)" create -qy -p "$1" --override-channels -c conda-forge "${@:2}" >&2 &&
		touch "$1/.complete"
}
