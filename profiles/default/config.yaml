# Snakemake would also rerun everything after an edit to an env file, or one call without conda.
rerun-triggers: [mtime, input, params, code]
rerun-incomplete: true
keep-going: true
show-failed-logs: true
scheduler: greedy
# How many GPU jobs run at once on this machine. With more cards, pass `--resources gpu=N`.
resources:
  gpu: 1
  endpoints: 1  # jobs that call a language model's endpoint, which share its rate limit
