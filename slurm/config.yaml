# Settings for your site, such as the account and the partition, go in a second profile:
# see docs/cluster.md.
executor: slurm
jobs: 100
local-cores: 4
software-deployment-method: [conda]
retries: 3
latency-wait: 60
slurm-requeue: true
slurm-status-command: squeue
# Lifts the limit on local GPU jobs. It also tells the workflow that it is on a cluster, where the
# default study is `paper`.
set-resource-scopes:
  gpu: local
