# Snakemake would also rerun everything after an edit to an env file, or one call without conda.
rerun-triggers: [mtime, input, params, code]
rerun-incomplete: true
keep-going: true
show-failed-logs: true
scheduler: greedy
