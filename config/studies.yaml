# docs/configuration.md lists every key.
studies:
  quick:
    title: Small parsers on Turkish web text
    treebanks: [turkish_web]
    models: [biaffine_small, minilm_small, stack_pointer_small]
    sizes: [50, 150, 500]
    seeds: [1, 2]

  paper:
    title: LSTM and transformer parsers on ten treebanks
    treebanks: [fra, ron, afr, swa, kin, pcm, wol, yor, hau, xho]
    models: [biaffine, afroxlmr_large, rembert, stack_pointer]
    seeds: [1, 2, 3, 4, 5]
    beside_published: true
    deviations:
      - The paper does not give the seed of its split, so its test sentences are not these.
      - The paper gives the size of each grid and the settings searched, but not their values.
      - >-
        The published fits use 13,074 as the size of French. These use the 10,000 sentences that
        were trained on.
      - >-
        The paper does not name its scoring rule. This is SuPar's, which leaves out punctuation.
      - >-
        The paper trains with SuPar and NeuroNLP2. Here one training loop serves all four models,
        and Stack-Pointer is written from the method of Ma et al. (2018).
      - >-
        Batches hold sentences of similar length and equal token counts, where SuPar clusters
        lengths with k-means.
      - >-
        The paper gives the transformers no epoch budget outside French and Romanian. Here they get
        the biaffine LSTM's.
      - >-
        The transformers have a dropout of 0.1 on the encoder's output and no projection after it,
        end each sentence with the separator piece, and use mixed precision on a GPU.
      - >-
        Stack-Pointer's decoder starts from a zero state and is selected on dev with a beam of 1.
        It shares the biaffine LSTM's handling of words and vectors.
      - >-
        Vector files are trimmed to their first 100,000 rows and the treebank's words. The paper
        does not say which file it used for each language.

  open:
    title: LSTM and transformer parsers with the same input, on open treebanks
    treebanks:
      - afrikaans_afribooms
      - amharic_att
      - bambara_crb
      - french_rhapsodie
      - hausa_northern
      - hausa_southern
      - hausa_western
      - nahuatl_itml
      - naija_nsc
      - wolof_wtb
      - yoruba_ytb
    models: [biaffine_small, minilm_small_gold_tags, biaffine_small_no_tags, minilm_small]
    comparisons:
      - {baseline: biaffine_small, rivals: [minilm_small, minilm_small_gold_tags, biaffine_small_no_tags]}
      - {baseline: biaffine_small_no_tags, rivals: [minilm_small]}

  curves:
    title: Each language's own crossover, under each tag condition
    treebanks: [naija_nsc, fra, ron]
    models:
      - biaffine_small
      - minilm_small_gold_tags
      - biaffine_small_no_tags
      - minilm_small
      - biaffine_small_predicted_tags
      - minilm_small_predicted_tags
    sizes: [100, 200, 400, 1000, 3000, 10000]
    comparisons:
      - {baseline: biaffine_small, rivals: [minilm_small_gold_tags]}
      - {baseline: biaffine_small_no_tags, rivals: [minilm_small]}
      - {baseline: biaffine_small_predicted_tags, rivals: [minilm_small_predicted_tags]}

  normalisation:
    title: Score scaling against BiLSTM depth
    treebanks: [wolof_wtb]
    models:
      [depth0, depth1, depth2, depth3, depth0_scaled, depth1_scaled, depth2_scaled, depth3_scaled]
    comparisons:
      - {baseline: depth0, rivals: [depth0_scaled]}
      - {baseline: depth1, rivals: [depth1_scaled]}
      - {baseline: depth2, rivals: [depth2_scaled]}
      - {baseline: depth3, rivals: [depth3_scaled]}
    series:
      Unscaled: [depth0, depth1, depth2, depth3]
      Scaled: [depth0_scaled, depth1_scaled, depth2_scaled, depth3_scaled]

  bare_words:
    title: Parsing Wolof from bare words
    treebanks: [wolof_wtb_own_split]
    models: [biaffine_small_no_tags, hybrid]
    ensembles: [hybrid]
    seeds: [1, 2, 3]
    scoring: ud

  afrisud:
    title: Stanza and five encoders on AfriSUD
    treebanks: &afrisud
      [afrisud_efi, afrisud_hau, afrisud_ibo, afrisud_kin, afrisud_nyn,
       afrisud_pcm, afrisud_swa, afrisud_wol, afrisud_xho, afrisud_yor]
    models:
      [stanza, afrisud_mbert, afrisud_xlmr, afrisud_afriberta, afrisud_afroxlmr, afrisud_afroxlmr_76l]
    seeds: [13, 14, 15, 16, 17]
    scoring: strict
    deviations:
      - The paper does not give the seed of its split, so its test sentences are not these.
      - The paper does not name its scoring rule. This one counts punctuation, and whole labels.
      - >-
        The encoders have the paper's rate, epochs and 32 sentences an update. Their tagger, their
        layers above the encoder and the rest of their optimiser are ours. A sentence over 512
        pieces is read in windows, and not cut.
      - >-
        Stanza has its own defaults, and reads no lemmas, XPOS or features. The paper does not say
        which vector file it used for each language.

  afrisud_llm:
    extends: afrisud
    title: Language models as parsers, on AfriSUD
    models:
      [stanza, gemma_12b_pooled,
       gemma_12b, gemma_12b_1shot, gemma_12b_5shot,
       gemma_27b, gemma_27b_1shot, gemma_27b_5shot,
       gpt_4o, gpt_4o_1shot, gpt_4o_5shot,
       gpt_5_2, gpt_5_2_1shot, gpt_5_2_5shot,
       gemini_3_1, gemini_3_1_1shot, gemini_3_1_5shot]
    deviations:
      - The paper does not give the seed of its split, so its test sentences are not these.
      - The paper does not name its scoring rule. This one counts punctuation, and whole labels.
      - >-
        The prompt is ours, and gives the words without the sentence's text. Examples come from dev,
        which is the reserved 10%, and every model is tested on the same 20%.
      - >-
        Gemma is fine-tuned on that one prompt and its JSON, with LoRA at a rate of 1e-4. The paper
        uses five instructions, CoNLL-U replies and 1e-5.

  afrisud_transfer:
    title: Cross-lingual transfer to AfriSUD
    treebanks: [eng, fra, afr, ara, ron, afrisud_pcm, afrisud_wol, pcm_nsc, wol_wtb]
    models: [afrisud_afroxlmr_76l]
    targets: *afrisud
    shots: [0, 1, 2]
    seeds: [13, 14, 15, 16, 17]
    scoring: strict
    deviations:
      - The paper does not name its English, French, Afrikaans, Arabic and Romanian treebanks.
      - >-
        The paper does not say what a shot is. Here it is one of the target's training sentences,
        on which the model goes on training for ten epochs.
