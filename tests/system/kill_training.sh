#!/usr/bin/env bash
# Runs a command, and kills SLURM's running job once the given checkpoint exists.
# Usage: kill_training.sh CHECKPOINT COMMAND...
set -euo pipefail
checkpoint=$1
shift
"$@" &
workflow=$!
until [ -f "$checkpoint" ] || ! kill -0 "$workflow" 2> /dev/null; do sleep 0.1; done
scancel --signal KILL --full --state RUNNING --user root
wait "$workflow"
scontrol --oneliner show jobs
