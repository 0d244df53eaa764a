#!/usr/bin/env bats
# The real JupyterLab and PyTorch, which are too large for CI: `make test-training` fetches them.
# shellcheck disable=SC2016
load ../support/common
load ../support/cluster
load ../support/submit

setup_file() { cluster_start "${TRAINING_SCHEDULER:-slurm}" --no-jobs; }
teardown_file() { cluster_stop; }
setup() { cluster_enter; }

# A browser at the near end of the tunnel calls the server localhost.
status_of() {
	as_user bob python3 -c 'import sys, urllib.request as web
print(web.urlopen(web.Request(sys.argv[1], headers={"Host": "localhost"})).status)' "$1" 2>&1
}

@test "JupyterLab answers at the address that is printed, and only with its token" {
	local url
	url=$(query '.tables.jupyter[0] | .node as $node | .url | sub("localhost"; $node)' submit --jupyter --conda "$TRAINING_ENVS/jupyterlab")
	assert_equal "$(status_of "${url/lab\?/api/status?}")" 200
	assert_has "$(status_of "${url%lab\?*}api/status")" 403
	run ! as_user bob ls "$(folder_of jupyter)"
	muster cancel jupyter
}

@test "torchrun adds up over two nodes, with no option but its processes" {
	put add.py <<-'SCRIPT'
		import torch, torch.distributed as group
		group.init_process_group("gloo")
		number = torch.tensor([group.get_rank() + 1])
		group.all_reduce(number)
		print(f"{number.item()}\n", end="")
		group.destroy_process_group()
	SCRIPT
	muster submit --name add --nodes 2 --conda "$TRAINING_ENVS/pytorch-cpu" --wait -- torchrun --nproc-per-node 2 add.py
	assert_equal "$(printed add 0 | grep -x '[0-9]*' | xargs)" '10 10 10 10'
}
