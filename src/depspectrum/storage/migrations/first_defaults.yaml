# What each setting was before any file stored it. Add a line for a new setting, with the value that
# keeps the earlier behaviour, and never change one. A group with `?` is absent unless it is given.
graph: &network
  task: parsing
  inputs?:
    lemmas: false
    tags: none
    words?: {size: 100, min_count: 2, vectors: true, start: random, unknown_rate: 0}
    characters?: {network: lstm, size: 50, output: 100}
    transformer?:
      {layers: null, mix: 4, frozen: false, train_embeddings: true, dropout: 0.1, precision: mixed,
       size: null, word_dropout: 0, pooling: mean, "lora?": {rank: 16, alpha: 32, dropout: 0}}
    feats?: {size: 50}
    tag_size: 100
    dropout: 0.33
  tagger: {layers: 1, hidden: 200, dropout: 0.33, variational: true, weight: 1, shared: false}
  encoder: {name: bilstm, layers: 0, hidden: 400, dropout: 0.33, variational: true}
  decoder: &graph_decoder
    {arc_size: 500, label_size: 100, dropout: 0.33, scale: false, start: null, loss: heads,
     activation: leaky_relu, variational: true, distances: false, sentinel: false}
  training: &training
    {epochs: 1000, patience: 100, lr: 0.002, head_lr_factor: 1, betas: [0.9, 0.9], eps: 1.0e-12,
     weight_decay: 0, clip: 5, average: 0, schedule: exponential, warmup_steps: 0, decay: 0.75,
     decay_steps: 5000, batch_tokens: 5000, min_batches: 32, batch_sentences: null,
     pass_tokens: null, few_shot: false, batch_words: null, optimiser: adamw}
  columns: {names: [], weight: 0.5, dropout: 0.33}
  text?: {ratio: 2, start: 0.35, end: 0.85, most_words: 50000}

second_order:
  <<: *network
  decoder: {<<: *graph_decoder, loss: trees, sibling_size: 100}

stack_pointer:
  <<: *network
  decoder:
    {input_size: 256, hidden: 512, arc_size: 512, label_size: 128, dropout: 0.33, scale: false,
     start: null, beam: 10, dev_beam: 1}

a plug-in's decoder: {<<: *network, decoder: {}}

tagger:
  <<: *network
  task: tagging
  decoder: {dropout: 0, loss: words}

glosser:
  task: glossing
  inputs: {lemmas: false, tags: none}
  ranking: {penalty: 2}
  context: true

stanza:
  task: parsing
  inputs?: {lemmas: false, tags: none, vectors: true}
  parser: &stage
    {max_steps: 50000, max_steps_before_stop: 2000, eval_interval: 100, batch_size: null,
     optim: null, lr: null, beta2: null, dropout: null, word_cutoff: null, num_layers: null,
     hidden_dim: null, word_emb_dim: null, char_emb_dim: null, char_hidden_dim: null,
     transformed_dim: null, deep_biaff_hidden_dim: null}
  tagger: {<<: *stage, max_steps_before_stop: 3000}

language_model:
  task: parsing
  inputs: {lemmas: false, tags: predicted}
  local?: {precision: mixed, batch_sentences: 16}
  endpoint?: {extra: {}}
  prompt: {examples: 0, scheme: SUD, max_tokens: 2048, instruction: null, labels: null}
  training?:
    {<<: *training, epochs: 5, lr: 1.0e-5, betas: [0.9, 0.999], eps: 1.0e-8, clip: 1,
     schedule: linear, batch_sentences: 8, pass_tokens: 2000,
     "lora?": {rank: 16, alpha: 32, dropout: 0}}

predictions: &outside
  task: parsing
  inputs: {lemmas: false, tags: none}
  predicts: []

command: {<<: *outside, options: {}}

# Of the jobs that train no model, by their results.
fasttext.vec: {dimension: null, training: {epochs: 10, min_count: 2, window: 5, seed: 0}}
vectors.npz: {format: text, dimension: null}
