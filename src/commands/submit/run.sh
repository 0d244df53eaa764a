#!/usr/bin/env bash
# Usage: run.sh TASK [LAUNCHER...], in the batch's folder.
# Runs TASK.sh and records in TASK.log how that went, so that no accounting is needed.
task=$1

record() { TZ=UTC0 printf '%(%Y-%m-%dT%H:%M:%SZ)T %s\n' -1 "$*" >>"$task.log"; }

# The scheduler signals the task as well, and bash runs this once the task has ended.
trap 'record stopped' TERM
trap : USR1 USR2
record "started on $HOSTNAME"
"${@:2}" bash "$PWD/$task.sh"
status=$?
record "ended with exit code $status"
exit "$status"
