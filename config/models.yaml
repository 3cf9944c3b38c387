# docs/reference/settings.md lists every key; docs/method.md says where each value comes from.
models:
  # The paper's four models.
  biaffine:
    label: Biaffine LSTM
    family: graph
    inputs:
      words: {size: 100, min_count: 2}
      characters: {network: lstm, size: 50, output: 100}
      tags: gold
    encoder: {layers: 3, hidden: 400}
    decoder: {arc_size: 500, label_size: 100}
    training: {epochs: 1000, patience: 100, lr: 2e-3, decay: 0.75, decay_steps: 5000}
    grid:
      training.lr: [1e-3, 2e-3, 3e-3]
      training.decay: [0.75, 0.9]
      training.decay_steps: [2500, 5000]
    resources: {threads: 2, memory_gb: 6, minutes: 240, gpu: true, jobs_per_gpu: 6}

  stack_pointer:
    label: Stack-Pointer
    family: stack_pointer
    inputs:
      words: {size: 100, min_count: 1, unknown_rate: 0.5}
      characters: {network: cnn, size: 100, output: 100}
      tags: gold
    encoder: {layers: 3, hidden: 512}
    decoder: {input_size: 256, hidden: 512, arc_size: 512, label_size: 128, beam: 10}
    training:
      epochs: 600
      patience: 60
      lr: 1e-3
      eps: 1e-4
      warmup_steps: 40
      decay: 0.999997
      decay_steps: 1
      batch_sentences: 32
    grid:
      training.lr: [5e-4, 1e-3, 2e-3]
      training.decay: [0.999997, 0.99995]
      inputs.words.unknown_rate: [0.2, 0.5]
      training.clip: [1, 5]
    resources: {threads: 2, memory_gb: 6, minutes: 360, gpu: true, jobs_per_gpu: 6}

  afroxlmr_large:
    label: AfroXLMR-large
    family: graph
    inputs:
      transformer:
        source: {hub: Davlan/afro-xlmr-large, licence: MIT, megabytes: 1140}
        mix: 4
    decoder: {arc_size: 500, label_size: 100}
    training:
      epochs: 1000
      patience: 100
      lr: 2e-5
      head_lr_factor: 20
      betas: [0.9, 0.999]
      eps: 1e-6
      schedule: linear
      warmup_steps: 200
      pass_tokens: 2000
    grid:
      training.lr: [1e-5, 2e-5, 5e-5]
      training.warmup_steps: [50, 200, 500]
      training.head_lr_factor: [10, 20]
    overrides:
      fra: {training.epochs: 100}
      ron: {training.epochs: 100}
    resources: {threads: 2, memory_gb: 20, minutes: 360, gpu: true, gpu_memory_gb: 16}

  rembert:
    extends: afroxlmr_large
    label: RemBERT
    inputs:
      transformer:
        source: {hub: google/rembert, licence: Apache-2.0, megabytes: 2320}
    resources: {memory_gb: 28}

  # Small models, for a CPU.
  biaffine_small:
    extends: biaffine
    label: Small biaffine LSTM
    encoder: {layers: 1, hidden: 200}
    decoder: {arc_size: 100, label_size: 100}
    training: {epochs: 30, patience: 10}
    grid:
      training.lr: [2e-3, 4e-3]
    tune_at: 150
    few_shot: {training.lr: 3e-4}  # chosen on Hausa dev sets; at its own rate, it forgets the source
    resources: {threads: 1, memory_gb: 3, minutes: 30, gpu: false}

  stack_pointer_small:
    extends: stack_pointer
    label: Small Stack-Pointer
    inputs:
      characters: {size: 50}
    encoder: {layers: 1, hidden: 200}
    decoder: {input_size: 200, hidden: 200, arc_size: 100, label_size: 100, dropout: 0.1}
    training:
      epochs: 30
      patience: 10
      lr: 2e-3
      eps: 1e-8
      clip: 1
      decay: 0.75
      decay_steps: 500
      batch_sentences: null
    grid:
      training.lr: [1e-3, 2e-3]
    tune_at: 150
    resources: {threads: 1, memory_gb: 3, minutes: 30, gpu: false}

  minilm_small:
    label: Small MiniLM
    family: graph
    inputs:
      transformer:
        source: &minilm
          hub: sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2
          licence: Apache-2.0
          megabytes: 485
        layers: 4
        mix: 1
        train_embeddings: false
    decoder: {arc_size: 200, label_size: 100, dropout: 0.1}
    training:
      epochs: 8
      patience: 4
      lr: 2e-4
      head_lr_factor: 10
      betas: [0.9, 0.999]
      eps: 1e-6
      schedule: linear
      warmup_steps: 20
      batch_sentences: 8
    grid:
      training.lr: [2e-4, 4e-4]
    tune_at: 150
    resources: {threads: 1, memory_gb: 3, minutes: 30, gpu: false}

  # The small models under the other tag conditions.
  biaffine_small_no_tags:
    extends: biaffine_small
    label: Small LSTM (no tags)
    inputs: {tags: none}

  stack_pointer_small_no_tags:
    extends: stack_pointer_small
    label: Small Stack-Pointer (no tags)
    inputs: {tags: none}

  minilm_small_gold_tags:
    extends: minilm_small
    label: Small MiniLM (gold tags)
    inputs: {tags: gold}

  biaffine_small_predicted_tags:
    extends: biaffine_small
    label: Small LSTM (predicted tags)
    inputs: {tags: predicted}
    tagger: {layers: 1, hidden: 100}

  minilm_small_predicted_tags:
    extends: minilm_small
    label: Small MiniLM (predicted tags)
    inputs: {tags: predicted}
    tagger: {layers: 0, dropout: 0.1}

  hybrid:
    label: Hybrid
    family: graph
    inputs:
      transformer:
        source: *minilm
        layers: 6
        mix: 6
        frozen: true
        dropout: 0.33
      words: {size: 100, min_count: 1, unknown_rate: 0.5, start: zero}
      characters: {network: lstm, size: 50, output: 200}
      tags: predicted
      tag_size: 50
    tagger: {layers: 1, hidden: 200, shared: true}
    encoder: {layers: 2, hidden: 200}
    decoder: {arc_size: 200, label_size: 64, loss: trees}
    training:
      epochs: 40
      patience: 15
      lr: 3e-3
      min_batches: 80
      schedule: linear
      warmup_steps: 30
      average: 0.99
    resources: {threads: 1, memory_gb: 6, minutes: 120, gpu: false}

  # For a few hundred sentences, with unannotated text or without.
  hybrid_self_trained:
    extends: hybrid
    label: Self-trained hybrid
    inputs:
      transformer: {size: 64, dropout: 0, word_dropout: 0.6}
      characters: {size: 32, output: 100}
      tag_size: 32
    tagger: {hidden: 128, dropout: 0.25}
    encoder: {layers: 1, hidden: 128, dropout: 0.25}
    decoder: {arc_size: 128, label_size: 48, dropout: 0.25, distances: true}
    text: {}
    training:
      epochs: 50
      patience: 50
      lr: 8e-3
      betas: [0.9, 0.98]
      weight_decay: 0.2
      batch_words: 260
      min_batches: 24
    resources: {memory_gb: 4}

  lstm_self_trained:
    extends: hybrid_self_trained
    label: Self-trained LSTM
    inputs: {transformer: null}

  # What `depspectrum advise` tries: those with every further column that the treebank has.
  annotator:
    extends: hybrid_self_trained
    label: Annotator
    columns: {names: [LEMMA, XPOS, FEATS, Gloss]}

  annotator_small:
    extends: annotator
    label: Small annotator
    inputs: {transformer: null}

  # For a language that XLM-R knows.
  annotator_large:
    extends: annotator
    label: Large annotator
    inputs:
      transformer:
        source: {hub: FacebookAI/xlm-roberta-base, licence: MIT, megabytes: 1130}
        layers: 10
        mix: 6
        pooling: ends
        size: 256
        dropout: 0.25
        word_dropout: 0.1
    tagger: {hidden: 192}
    encoder: {hidden: 192}
    decoder: {arc_size: 192, label_size: 64}
    training: {lr: 6e-3}
    resources: {memory_gb: 6}

  # TreeCRF parsers, with the inputs and sizes of `biaffine`.
  tree_crf:
    extends: biaffine
    label: Non-projective TreeCRF
    decoder: {loss: trees}

  tree_crf_second_order:
    extends: biaffine
    label: Second-order TreeCRF
    family: second_order
    training: {pass_tokens: 2000}
    resources: {jobs_per_gpu: 1}

  # The normalisation study: BiLSTMs of each depth on a frozen encoder, unscaled and scaled.
  depth0:
    label: No BiLSTM
    family: graph
    inputs:
      transformer: {source: *minilm, mix: 4, frozen: true}
    encoder: {layers: 0, hidden: 400}
    decoder: {arc_size: 500, label_size: 100}
    training: {epochs: 200, patience: 30}
    resources: {threads: 2, memory_gb: 4, minutes: 240, gpu: true}
  depth1: {extends: depth0, label: 1 layer, encoder: {layers: 1}}
  depth2: {extends: depth0, label: 2 layers, encoder: {layers: 2}}
  depth3: {extends: depth0, label: 3 layers, encoder: {layers: 3}}
  # The paper's pair, which start from Xavier's weights where the above start from zero.
  depth0_xavier: {extends: depth0, label: No BiLSTM (Xavier), decoder: {start: xavier}}
  depth1_xavier: {extends: depth1, label: 1 layer (Xavier), decoder: {start: xavier}}
  depth2_xavier: {extends: depth2, label: 2 layers (Xavier), decoder: {start: xavier}}
  depth3_xavier: {extends: depth3, label: 3 layers (Xavier), decoder: {start: xavier}}
  depth0_arcs: {extends: depth0, label: No BiLSTM (arcs scaled), decoder: {scale: arcs}}
  depth1_arcs: {extends: depth1, label: 1 layer (arcs scaled), decoder: {scale: arcs}}
  depth2_arcs: {extends: depth2, label: 2 layers (arcs scaled), decoder: {scale: arcs}}
  depth3_arcs: {extends: depth3, label: 3 layers (arcs scaled), decoder: {scale: arcs}}

  # Entities. The small and the hybrid one are what `depspectrum advise` tries.
  entities_small:
    label: Small LSTM
    family: tagger
    task: entities
    inputs:
      words: {size: 100, min_count: 1, unknown_rate: 0.5, start: zero}
      characters: {network: lstm, size: 50, output: 200}
    encoder: {layers: 1, hidden: 150}
    decoder: {loss: chains}
    training:
      epochs: 20
      patience: 20
      lr: 5e-3
      schedule: linear
      warmup_steps: 30
      batch_tokens: 800
      min_batches: 20
    resources: {threads: 1, memory_gb: 3, minutes: 60, gpu: false}

  entities_hybrid:
    extends: entities_small
    label: Hybrid
    inputs:
      transformer: {source: *minilm, layers: 6, mix: 6, frozen: true, dropout: 0.33}
    resources: {memory_gb: 6}

  entities_minilm:
    label: Small MiniLM
    family: tagger
    task: entities
    inputs:
      transformer: {source: *minilm, layers: 4, mix: 1}
    training:
      epochs: 6
      patience: 6
      lr: 4e-4
      head_lr_factor: 10
      betas: [0.9, 0.999]
      eps: 1e-6
      clip: 1
      schedule: linear
      warmup_steps: 20
      batch_tokens: 400
      min_batches: 25
    resources: {threads: 1, memory_gb: 3, minutes: 120, gpu: false}

  entities_lstm:
    extends: entities_small
    label: LSTM
    encoder: {layers: 2, hidden: 256}
    training: {epochs: 100, patience: 20}
    grid:
      training.lr: [1e-3, 2e-3, 5e-3]
    resources: {threads: 2, memory_gb: 6, minutes: 240, gpu: true, jobs_per_gpu: 6}

  entities_afroxlmr:
    extends: entities_minilm
    label: AfroXLMR-large
    inputs:
      transformer:
        source: {hub: Davlan/afro-xlmr-large, licence: MIT, megabytes: 1140}
        layers: null
    training: {epochs: 20, patience: 10, lr: 2e-5, warmup_steps: 50, batch_tokens: 1500}
    grid:
      training.lr: [1e-5, 2e-5, 5e-5]
    resources: {threads: 2, memory_gb: 20, minutes: 180, gpu: true, gpu_memory_gb: 16}

  # The same for parts of speech, where each tag is chosen on its own.
  tagging_small: {extends: entities_small, label: Small LSTM, task: tagging, decoder: {loss: words}}
  tagging_hybrid: {extends: entities_hybrid, label: Hybrid, task: tagging, decoder: {loss: words}}
  tagging_minilm: {extends: entities_minilm, label: Small MiniLM, task: tagging}
  tagging_lstm: {extends: entities_lstm, label: LSTM, task: tagging, decoder: {loss: words}}
  tagging_afroxlmr: {extends: entities_afroxlmr, label: AfroXLMR-large, task: tagging}

  # Morphemes and their glosses.
  glosser:
    label: Glosser
    family: glosser
    resources: {threads: 1, memory_gb: 4, minutes: 30, gpu: false}
  commonest_gloss: {extends: glosser, label: Commonest gloss, context: false}

  # Semantic graphs.
  graphs_small:
    extends: hybrid
    label: Small LSTM
    task: graphs
    inputs: {transformer: null}
    encoder: {layers: 1}
    decoder: {loss: heads}
    training: {epochs: 30, min_batches: 32, lr: 4e-3}
    resources: {memory_gb: 3}

  # The recipe of Gajo et al. (2025), at each depth. The epochs make about 2,000 steps of 8 texts.
  graphs3:
    label: 3 layers
    family: graph
    task: graphs
    inputs:
      transformer:
        source: {hub: google-bert/bert-base-uncased, licence: Apache-2.0, megabytes: 440}
        mix: 1
        frozen: true
        dropout: 0
      tags: predicted
    tagger: {layers: 1, hidden: 128, dropout: 0.2, variational: false, weight: 0.1}
    encoder: {layers: 3, hidden: 400, dropout: 0.3, variational: false}
    decoder:
      {arc_size: 500, label_size: 100, dropout: 0.3, variational: false, start: xavier, activation: elu}
    training:
      epochs: 17
      patience: 5
      lr: 1e-3
      betas: [0.9, 0.999]
      eps: 1e-8
      weight_decay: 0.01
      clip: 1e9  # they clip nothing
      decay: 1
      batch_sentences: 8
    overrides:
      ade: {training.epochs: 5}
      scierc: {training.epochs: 9, training.patience: 3}
      erfgc: {training.epochs: 67, training.patience: 20}
      scidtb: {training.epochs: 22, training.patience: 7}
    resources: {threads: 2, memory_gb: 6, minutes: 120, gpu: true, jobs_per_gpu: 4}
  graphs2: {extends: graphs3, label: 2 layers, encoder: {layers: 2}}
  graphs1: {extends: graphs3, label: 1 layer, encoder: {layers: 1}}
  graphs0: {extends: graphs3, label: No BiLSTM, encoder: {layers: 0}}
  graphs3_scaled: {extends: graphs3, label: 3 layers (scaled), decoder: {scale: arcs}}
  graphs2_scaled: {extends: graphs2, label: 2 layers (scaled), decoder: {scale: arcs}}
  graphs1_scaled: {extends: graphs1, label: 1 layer (scaled), decoder: {scale: arcs}}
  graphs0_scaled: {extends: graphs0, label: No BiLSTM (scaled), decoder: {scale: arcs}}
  graphs_slim:
    extends: graphs1_scaled
    label: 1 slim layer (scaled)
    encoder: {hidden: 200}
    decoder: {arc_size: 100}

  # Stanza's own tagger and parser, with its own defaults.
  stanza:
    label: Stanza
    family: stanza
    inputs: {tags: predicted}
    resources: {threads: 2, memory_gb: 8, minutes: 480, gpu: true}

  stanza_small:
    extends: stanza
    label: Small Stanza
    tagger: {max_steps: 800, batch_size: 16, char_hidden_dim: 100, word_cutoff: 2}
    parser:
      max_steps: 1500
      batch_size: 300
      optim: adam
      lr: 3e-3
      beta2: 0.95
      dropout: 0.33
      word_cutoff: 2
      num_layers: 2
      hidden_dim: 200
      char_hidden_dim: 100
      deep_biaff_hidden_dim: 100
    resources: {threads: 1, memory_gb: 3, minutes: 60, gpu: false}

  # An outside parser. It has no seed, so a study runs it once.
  udpipe:
    label: UDPipe 1
    family: command
    inputs: {tags: predicted}
    predicts: [lemmas, features]
    train: >-
      {python} {project}/resources/run_udpipe.py train {tags} {train} {dev} {model}/udpipe
      iterations={tagger_iterations} iterations={parser_iterations}
    parse: >-
      {python} {project}/resources/run_udpipe.py parse {tags} {model}/udpipe {input} {output}
    version: "{python} {project}/resources/run_udpipe.py version"
    options: {tagger_iterations: 20, parser_iterations: 10}  # UDPipe's own defaults
    files: ["{project}/resources/run_udpipe.py"]
    environment: "{project}/envs/udpipe.yaml"
    resources: {threads: 1, memory_gb: 3, minutes: 120, gpu: false}

  # AfriSUD's encoders, which tag and parse.
  afrisud_afroxlmr:
    label: AfroXLMR-large
    family: graph
    inputs:
      transformer:
        source: {hub: Davlan/afro-xlmr-large, licence: MIT, megabytes: 1140}
        mix: 1
      tags: predicted
    tagger: {layers: 0, dropout: 0.1}
    training:
      epochs: 50
      patience: 50
      lr: 5e-5
      betas: [0.9, 0.999]
      eps: 1e-8
      clip: 1
      schedule: linear
      batch_sentences: 32
      pass_tokens: 2000
    resources: {threads: 2, memory_gb: 20, minutes: 180, gpu: true}

  afrisud_afroxlmr_76l:
    extends: afrisud_afroxlmr
    label: AfroXLMR-large-76L
    inputs:
      transformer:
        source: {hub: Davlan/afro-xlmr-large-76L, licence: MIT, megabytes: 2260}

  afrisud_xlmr:
    extends: afrisud_afroxlmr
    label: XLM-R large
    inputs:
      transformer:
        source: {hub: FacebookAI/xlm-roberta-large, licence: MIT, megabytes: 2260}

  afrisud_afriberta:
    extends: afrisud_afroxlmr
    label: AfriBERTa-large
    inputs:
      transformer:
        source: {hub: castorini/afriberta_large, licence: MIT, megabytes: 510}

  afrisud_mbert:
    extends: afrisud_afroxlmr
    label: mBERT
    inputs:
      transformer:
        source: {hub: google-bert/bert-base-multilingual-cased, licence: Apache-2.0, megabytes: 720}

  # Language models. Each prompt is zero-shot unless its name says otherwise.
  smollm:
    label: SmolLM2-135M
    family: language_model
    local:
      source: {hub: HuggingFaceTB/SmolLM2-135M-Instruct, licence: Apache-2.0, megabytes: 275}
    resources: {threads: 1, memory_gb: 6, minutes: 120, gpu: false}
  smollm_1shot: {extends: smollm, label: SmolLM2-135M (1-shot), prompt: {examples: 1}}
  smollm_5shot: {extends: smollm, label: SmolLM2-135M (5-shot), prompt: {examples: 5}}

  smollm_tuned:
    extends: smollm
    label: SmolLM2-135M (LoRA)
    training: {lora: {rank: 16}, epochs: 2, lr: 2e-3, warmup_steps: 10, batch_sentences: 2}

  gemma_12b:
    label: Gemma-3-12B
    family: language_model
    local:
      source: {hub: google/gemma-3-12b-it, licence: Gemma; needs a hub token, megabytes: 24400}
    resources: {threads: 2, memory_gb: 48, minutes: 240, gpu: true, gpu_memory_gb: 40}
  gemma_12b_1shot: {extends: gemma_12b, label: Gemma-3-12B (1-shot), prompt: {examples: 1}}
  gemma_12b_5shot: {extends: gemma_12b, label: Gemma-3-12B (5-shot), prompt: {examples: 5}}

  gemma_27b:
    extends: gemma_12b
    label: Gemma-3-27B
    local:
      source: {hub: google/gemma-3-27b-it, licence: Gemma; needs a hub token, megabytes: 54900}
      batch_sentences: 4
    resources: {memory_gb: 80, gpu_memory_gb: 80}
  gemma_27b_1shot: {extends: gemma_27b, label: Gemma-3-27B (1-shot), prompt: {examples: 1}}
  gemma_27b_5shot: {extends: gemma_27b, label: Gemma-3-27B (5-shot), prompt: {examples: 5}}

  gemma_12b_tuned:
    extends: gemma_12b
    training: {lora: {rank: 16}, epochs: 5, lr: 1e-4}
    resources: {minutes: 1440}

  gemma_12b_pooled:
    extends: gemma_12b
    label: Gemma-3-12B (fine-tuned on all)
    start_from: {treebank: afrisud_pooled, model: gemma_12b_tuned}

  gpt_4o:
    label: GPT-4o
    family: language_model
    endpoint: {url: "https://api.openai.com/v1", model: gpt-4o, key_variable: OPENAI_API_KEY}
    prompt: {max_tokens: null}
    resources: {threads: 1, memory_gb: 2, minutes: 240, gpu: false}
  gpt_4o_1shot: {extends: gpt_4o, label: GPT-4o (1-shot), prompt: {examples: 1}}
  gpt_4o_5shot: {extends: gpt_4o, label: GPT-4o (5-shot), prompt: {examples: 5}}

  gpt_5_2: {extends: gpt_4o, label: GPT-5.2, endpoint: {model: gpt-5.2}}
  gpt_5_2_1shot: {extends: gpt_5_2, label: GPT-5.2 (1-shot), prompt: {examples: 1}}
  gpt_5_2_5shot: {extends: gpt_5_2, label: GPT-5.2 (5-shot), prompt: {examples: 5}}

  gemini_3_1:
    extends: gpt_4o
    label: Gemini-3.1-Pro
    endpoint:
      url: https://generativelanguage.googleapis.com/v1beta/openai
      model: gemini-3.1-pro-preview
      key_variable: GEMINI_API_KEY
      token_ceiling: 32768  # its thinking counts too
  gemini_3_1_1shot: {extends: gemini_3_1, label: Gemini-3.1-Pro (1-shot), prompt: {examples: 1}}
  gemini_3_1_5shot: {extends: gemini_3_1, label: Gemini-3.1-Pro (5-shot), prompt: {examples: 5}}
