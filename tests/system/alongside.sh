#!/usr/bin/env bash
# Runs a command with a line of shell alongside it, and then lists SLURM's jobs.
# Usage: alongside.sh LINE COMMAND...
bash -c "$1" &
helper=$!
shift
"$@"
status=$?
kill "$helper" 2> /dev/null
scontrol --oneliner show jobs
exit "$status"
