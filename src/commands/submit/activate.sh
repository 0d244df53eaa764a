# shellcheck shell=bash disable=SC1090,SC1091

# HTCondor starts jobs with SIGPIPE ignored, so "while :; do echo; done | head" would never end.
# Bash cannot undo that by itself, so the task starts again through env, if that is recent enough.
if [[ ! ${MUSTER_RESTARTED-} && $- != *i* && $(trap -p PIPE) ]] &&
	env --default-signal=PIPE true 2>/dev/null; then
	MUSTER_RESTARTED=1 exec env --default-signal=PIPE "$BASH" "$0"
fi
unset MUSTER_RESTARTED

# With a trap, bash lets its program finish first.
[[ $- == *i* ]] || trap 'exit $?' TERM USR1 USR2

muster_fail() {
	echo "muster: $1 on $HOSTNAME" >&2
	exit 1
}

# muster_venv FOLDER
muster_venv() {
	local folder=$1
	set --
	. "$folder/bin/activate" || muster_fail "cannot activate the venv '$folder'"
	# A venv that was moved activates without a word, and leaves the system's Python in charge.
	[[ ! ${VIRTUAL_ENV-} || $VIRTUAL_ENV -ef $folder ]] ||
		muster_fail "the venv '$folder' was made as '$VIRTUAL_ENV' and cannot be activated"
}

# muster_conda FOLDER [NAME]: FOLDER is an installation, a root of micromamba, or an environment.
muster_conda() {
	local root=$1 name=${2:-base} prefix=$1/envs/${2-} script
	set --
	if [[ -e $root/etc/profile.d/conda.sh ]]; then
		. "$root/etc/profile.d/conda.sh" && conda activate "$name" && return
		muster_fail "cannot activate the conda environment '$name' of '$root'"
	fi
	case $name in
	base) prefix=$root ;;
	*/*) prefix=$name ;;
	esac
	[[ -d $prefix/conda-meta ]] || muster_fail "there is no conda environment '$prefix'"
	export CONDA_PREFIX=$prefix CONDA_DEFAULT_ENV=$name PATH=$prefix/bin:$PATH
	for script in "$prefix"/etc/conda/activate.d/*.sh; do
		[[ ! -e $script ]] || . "$script"
	done
}
