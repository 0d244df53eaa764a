# shellcheck shell=bash disable=SC1090,SC1091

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
