# docs/reference/settings.md lists every key. A deviation is shown while the report has one of its
# `models` and `treebanks`, and the keys that it `rests_on` are as they are built in.
studies:
  quick:
    title: Small parsers on Turkish web text
    treebanks: [turkish_web]
    models: [biaffine_small_no_tags, minilm_small, stack_pointer_small_no_tags]
    sizes: [50, 150, 500]
    seeds: [1, 2]

  paper:
    title: LSTM and transformer parsers on ten treebanks
    treebanks: [fra, ron, afr, swa, kin, pcm, wol, yor, hau, xho]
    models: [biaffine, afroxlmr_large, rembert, stack_pointer]
    seeds: [1, 2, 3, 4, 5]
    beside_published: true
    protocol: paper
    deviations:
      - &split
        text: The paper does not give the seed of its split, so its test sentences are not these.
        rests_on: [split.by]
      - text: >-
          Sentences that fail AfriSUD's checks of a tree are dropped before the split. The paper
          does not say that it dropped any.
        rests_on: [partial, roots]
      - text: The paper gives the size of each grid and the settings searched, but not their values.
        rests_on: [grid]
      - text: >-
          Stack-Pointer's grid leaves out the decay steps, which the paper's may include: it says
          only that this grid has two further settings.
        models: [stack_pointer]
        rests_on: [grid]
      - text: >-
          The published fits use 13,074 as the size of French. These use the number of sentences
          that were trained on.
        treebanks: [fra]
      - text: >-
          The paper does not name its scoring rule. This is SuPar's, which leaves out punctuation.
        rests_on: [scoring]
      - text: >-
          The paper trains with SuPar and NeuroNLP2. Here its models share one training loop.
        models: [biaffine, afroxlmr_large, rembert, stack_pointer]
      - text: >-
          Batches hold sentences of similar length and equal token counts, where SuPar clusters
          lengths with k-means.
        models: [biaffine, afroxlmr_large, rembert]
        rests_on: [training.batch_sentences]
      - text: >-
          The paper gives the transformers no epoch budget outside French and Romanian. Here they
          get that of its biaffine LSTM.
        models: &transformers [afroxlmr_large, rembert]
        rests_on: [training.epochs, training.patience]
      - text: >-
          The transformers have dropout on the encoder's output and no projection after it, end each
          sentence with the separator piece, and use mixed precision on a GPU.
        models: *transformers
        rests_on: [inputs.transformer.dropout, inputs.transformer.precision]
      - text: >-
          Stack-Pointer is written from the method of Ma et al. (2018). Its decoder starts from a
          zero state and is selected on dev without a beam. It shares the biaffine LSTM's handling
          of words and vectors.
        models: [stack_pointer]
        rests_on: [decoder.dev_beam]
      - text: The paper fits its lines on size for the transformers alone, and not for Stack-Pointer.
        models: [stack_pointer]
      - text: >-
          Vector files are trimmed to their first 100,000 rows and the treebank's words. The paper
          does not say which file it used for each language.
        models: [biaffine, stack_pointer]
        rests_on: [vectors.texts, inputs.words.vectors]
      - >-
        The paper gives no interval, no test between two models, and no small-sample p. Those are
        ours, and so is the choice to measure MATTR on shuffled sentences.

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
      - {baseline: biaffine_small, rivals: [minilm_small_gold_tags]}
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
    treebanks:
      [UD_Arabic-PADT, UD_Chinese-GSD, UD_Italian-ISDT, UD_Japanese-GSD, UD_Spanish-AnCora, wolof_wtb]
    models:
      [
        depth0_arcs, depth1_arcs, depth2_arcs, depth3_arcs,
        depth0_xavier, depth1_xavier, depth2_xavier, depth3_xavier,
        depth0, depth1, depth2, depth3,
      ]
    comparisons:
      - {baseline: depth0_arcs, rivals: [depth0_xavier, depth0]}
      - {baseline: depth1_arcs, rivals: [depth1_xavier, depth1, depth3_xavier]}
      - {baseline: depth2_arcs, rivals: [depth2_xavier, depth2]}
      - {baseline: depth3_arcs, rivals: [depth3_xavier, depth3]}
    series:
      Arcs scaled: [depth0_arcs, depth1_arcs, depth2_arcs, depth3_arcs]
      Unscaled, from Xavier's weights: [depth0_xavier, depth1_xavier, depth2_xavier, depth3_xavier]
      Unscaled, from zero: [depth0, depth1, depth2, depth3]
    protocol: normalisation
    deviations:
      - text: The frozen encoder is a multilingual MiniLM, and not the paper's.
        rests_on: [inputs.transformer.source, inputs.transformer.frozen]
      - text: The paper has no parser that starts from zero weights, as SuPar's does.
        models: [depth0, depth1, depth2, depth3]
        rests_on: [decoder.start, decoder.scale]
      - text: The perceptrons use a leaky ReLU, where the authors' use an ELU.
      - text: The paper's parser reads a tagger of its own. These have no tags.
        rests_on: [inputs.tags]
      - text: >-
          The paper also searches smaller BiLSTMs and MLPs. These have its baseline's sizes, and
          our optimiser and epochs.
        rests_on: [encoder.hidden, decoder.arc_size, grid]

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
    protocol: afrisud
    deviations:
      - *split
      - &strict
        text: The paper does not name its scoring rule. This one counts punctuation, and whole labels.
        rests_on: [scoring]
      - &igbo
        text: The paper has nine languages, and Igbo is a tenth here.
        treebanks: [afrisud_ibo]
      - text: >-
          The encoders have the paper's rate, epochs and sentences an update. Their tagger, their
          layers above the encoder, the rest of their optimiser and the choice of the best epoch
          on dev are ours. A sentence over the encoder's limit is read in windows, and not cut.
        models:
          [afrisud_mbert, afrisud_xlmr, afrisud_afriberta, afrisud_afroxlmr, afrisud_afroxlmr_76l]
        rests_on: [training.lr, training.epochs, training.batch_sentences, grid, inputs.tags]
      - &stanza
        text: >-
          Stanza has its own defaults, and reads no lemmas, XPOS or features. The paper does not say
          which vector file it used for each language.
        models: [stanza]
        rests_on: [tagger, parser, grid]
      - text: >-
          Lines that overlap dev or test are left out of the text that vectors are trained on. The
          paper does not say that it did so.
        models: [stanza]
        treebanks: [afrisud_efi, afrisud_nyn]
        rests_on: [vectors.texts, inputs.vectors]
      - The paper gives its seeds only for the examples in its prompts, and has no tests or intervals.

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
    # The paper's Figure 3. Its list of labels has compound:svc, and that figure has comp:svc.
    relations: [comp:svc, compound:svc, comp:poss, udep, comp:aux]
    protocol: afrisud_llm
    deviations:
      - *split
      - *strict
      - *igbo
      - *stanza
      - text: The prompt is ours. It has no system message, and lists the commonest labels.
        rests_on: [prompt.instruction, prompt.labels]
      - >-
        A prompt gives the words without the sentence's text. Examples come from dev, and every model
        is scored on the test part alone; the paper leaves only its examples out of its evaluation.
      - The paper does not say how it scores a malformed reply. Here its missing cells are errors.
      - text: >-
          Gemma is fine-tuned on the one prompt and its JSON, with LoRA at a rate of 1e-4, and its
          runs differ by seed. The paper uses CoNLL-U replies and 1e-5, and its runs differ by
          instruction.
        models: [gemma_12b_pooled, gemma_12b_tuned]
        rests_on: [training.lr, training.lora, start_from]

  afrisud_transfer:
    title: Cross-lingual transfer to AfriSUD
    treebanks: [eng, fra, afr, ara, ron, afrisud_pcm, afrisud_wol, pcm_nsc, wol_wtb]
    models: [afrisud_afroxlmr_76l]
    targets: *afrisud
    shots: [0, 1, 2]
    seeds: [13, 14, 15, 16, 17]
    scoring: strict
    protocol: afrisud_transfer
    deviations:
      - *split
      - *strict
      - *igbo
      - text: >-
          The paper does not name or size its English, French, Afrikaans, Arabic and Romanian
          treebanks. Ours are split as in the study `paper`, which also caps French.
        treebanks: [eng, fra, afr, ara, ron]
        rests_on: [split, cap]
      - text: >-
          The paper does not say what a shot is. Here it is one of the target's training sentences,
          on which the model goes on training for ten epochs.
        rests_on: [few_shot, shots]
      - >-
        A source's mean leaves out the targets whose training sets it holds. The paper does not say
        that its means do.

  entities:
    title: Where an encoder overtakes an LSTM, for named entities
    treebanks: [ner_hau, ner_kin, ner_pcm, ner_swa, ner_wol, ner_xho, ner_yor]
    models: [entities_lstm, entities_afroxlmr]
    sizes: [50, 100, 200, 400, 1000, 2000, full]

  tagging:
    title: Where an encoder overtakes an LSTM, for parts of speech
    treebanks: [pos_hau, pos_kin, pos_pcm, pos_swa, pos_wol, pos_xho, pos_yor]
    models: [tagging_lstm, tagging_afroxlmr]
    sizes: [25, 50, 100, 200, 400, full]

  glossing:
    title: What more glossed sentences buy
    treebanks: [gitksan, lezgi, tsez, uspanteko]
    models: [commonest_gloss, glosser]
    sizes: [25, 100, 400, 1600, full]

  graphs:
    title: Score scaling against BiLSTM depth, on semantic graphs
    treebanks: [ade, conll04, scierc, erfgc, scidtb]
    models:
      [
        graphs0, graphs1, graphs2, graphs3,
        graphs0_scaled, graphs1_scaled, graphs2_scaled, graphs3_scaled, graphs_slim,
      ]
    comparisons:
      - {baseline: graphs3, rivals: [graphs_slim, graphs1_scaled, graphs3_scaled]}
      - {baseline: graphs2, rivals: [graphs2_scaled]}
      - {baseline: graphs1, rivals: [graphs1_scaled]}
      - {baseline: graphs0, rivals: [graphs0_scaled]}
    series:
      Unscaled: [graphs0, graphs1, graphs2, graphs3]
      Arcs scaled: [graphs0_scaled, graphs1_scaled, graphs2_scaled, graphs3_scaled]
    beside_published: true
    protocol: graphs
    deviations:
      - text: >-
          The authors' code does not turn spans into words. Here a relation goes from the first word
          of its subject to the first word of its object, and for the one-head score a word keeps
          only the relation whose object comes first.
        treebanks: [ade, conll04, scierc]
      - text: ADE has no dev set, so all of it is split at random.
        treebanks: [ade]
        rests_on: [split]
      - text: >-
          The authors' code scores SciDTB as a treebank, by word and without punctuation. Here the
          edges are those between its discourse units, so the published figures are not comparable.
        treebanks: [scidtb]
      - text: The paper's sixth data set, English-EWT, is a treebank, and is not in this study.
      - text: >-
          Batches hold texts of similar length, and dev is scored after each epoch. The authors draw
          batches at random, and score dev every 100 steps.
      - text: The root is a position of the BiLSTM. The authors' root is a learnt vector of its own.
        rests_on: [decoder.sentinel]
      - text: The parser reads the tagger's probabilities. The authors' reads only the best tag.
        rests_on: [inputs.tags]
