# What docs/findings.md was run with: the studies cut down to fit two CPU cores.
keep_weights: none
treebanks:
  naija_nsc:
    split: {train: 0.88, dev: 0.02, test: 0.1}
  wolof_wtb:
    split: {train: 0.8, dev: 0.05, test: 0.15}
models:
  # No grid: the default rates are those that the quick study chose on Turkish dev sentences.
  biaffine_small:
    grid: {}
  minilm_small:
    inputs: {transformer: {precision: bf16}}
    grid: {}
  depth0:
    inputs: {transformer: {layers: 4}}
    encoder: {hidden: 200}
    decoder: {arc_size: 200}
    training: {epochs: 20}
    resources: {threads: 1, gpu: false}
studies:
  open:
    treebanks:
      [amharic_att, bambara_crb, french_rhapsodie, hausa_northern, nahuatl_itml, naija_nsc, yoruba_ytb]
    sizes: [400]
    seeds: [1, 2]
  curves:
    treebanks: [naija_nsc]
    models: [biaffine_small, minilm_small_gold_tags, biaffine_small_no_tags, minilm_small]
    comparisons:
      - {baseline: biaffine_small, rivals: [minilm_small_gold_tags]}
      - {baseline: biaffine_small_no_tags, rivals: [minilm_small]}
    sizes: [100, 200, 400, 1000]
    seeds: [1, 2]
  normalisation:
    sizes: [200]
    seeds: [1, 2]
