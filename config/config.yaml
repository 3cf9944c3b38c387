study: auto                     # an entry of studies.yaml; auto is quick, or paper on a cluster
results: results
downloads: resources/downloads
device: auto                    # auto, cpu or cuda
keep_weights: small             # none, small (under 100 MB) or all
checkpoint_seconds: 120         # the least time between two checkpoints of a run
