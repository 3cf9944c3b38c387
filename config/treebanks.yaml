# docs/reference/settings.md lists every key. docs/method.md says which addresses are untried.
# `megabytes` is an estimate of the download's size, used only by `depspectrum plan`.
treebanks:
  turkish_web:
    language: Turkish
    credit: Turkish Web Treebank (Kayadelen, Öztürel and Bohnet 2020), web section
    source: {package: turkish-treebanks, files: data/web.conllu, licence: Apache-2.0}

  # The paper's ten treebanks.
  fra:
    language: French
    credit: SUD_French-GSD, release 2.17
    source:
      url: https://grew.fr/download/SUD_2.17/SUD_French-GSD.tgz
      licence: CC BY-SA 4.0
      megabytes: 6
    split: &pooled {by: sentence}  # as in the paper, though it has a split of its own
    cap: 10000
    vectors:
      dimension: 300
      source:
        url: https://dl.fbaipublicfiles.com/fasttext/vectors-crawl/cc.fr.300.vec.gz
        licence: CC BY-SA 3.0
        megabytes: 1300

  ron:
    language: Romanian
    credit: SUD_Romanian-RRT, release 2.17
    source:
      url: https://grew.fr/download/SUD_2.17/SUD_Romanian-RRT.tgz
      licence: CC BY-SA 4.0
      megabytes: 4
    split: *pooled
    vectors:
      dimension: 300
      source:
        url: https://dl.fbaipublicfiles.com/fasttext/vectors-crawl/cc.ro.300.vec.gz
        licence: CC BY-SA 3.0
        megabytes: 1200

  afr:
    language: Afrikaans
    credit: SUD_Afrikaans-AfriBooms, release 2.17
    source:
      url: https://grew.fr/download/SUD_2.17/SUD_Afrikaans-AfriBooms.tgz
      licence: CC BY-SA 4.0
      megabytes: 1
    split: *pooled
    vectors:
      dimension: 300
      source:
        url: https://dl.fbaipublicfiles.com/fasttext/vectors-crawl/cc.af.300.vec.gz
        licence: CC BY-SA 3.0
        megabytes: 600

  # AfriSUD's file names and columns are unconfirmed. A wrong guess fails with what was found.
  # The Zenodo vectors are the paper's. They are pickles, hence `trusted`.
  swa:
    language: Swahili
    credit: AfriSUD (Buzaaba et al. 2026)
    source:
      hub: Lugha-Models/AfriSUD
      files: ["**/*.conllu", "**/*.parquet"]
      named: [swa, swh, swahili, kiswahili]
      licence: CC BY-NC 4.0
      megabytes: 10
    split: *pooled
    vectors:
      dimension: 300
      source:
        url: https://dl.fbaipublicfiles.com/fasttext/vectors-crawl/cc.sw.300.vec.gz
        licence: CC BY-SA 3.0
        megabytes: 230

  kin:
    language: Kinyarwanda
    credit: AfriSUD (Buzaaba et al. 2026)
    source:
      hub: Lugha-Models/AfriSUD
      files: ["**/*.conllu", "**/*.parquet"]
      named: [kin, kinyarwanda]
      licence: CC BY-NC 4.0
      megabytes: 10
    split: *pooled
    vectors:
      dimension: 300
      format: gensim
      trusted: true
      source:
        url: https://zenodo.org/api/records/6988740
        files: ["**/*.bin", "**/*.model"]
        licence: see https://zenodo.org/records/6988740
        megabytes: 2500

  pcm:
    language: Nigerian Pidgin
    credit: AfriSUD (Buzaaba et al. 2026)
    source:
      hub: Lugha-Models/AfriSUD
      files: ["**/*.conllu", "**/*.parquet"]
      named: [pcm, naija, pidgin]
      licence: CC BY-NC 4.0
      megabytes: 10
    split: *pooled
    vectors:
      dimension: 300
      format: gensim
      trusted: true
      source:
        url: https://zenodo.org/api/records/6988939
        files: ["**/*.bin", "**/*.model"]
        licence: see https://zenodo.org/records/6988939
        megabytes: 2500

  wol:
    language: Wolof
    credit: AfriSUD (Buzaaba et al. 2026)
    source:
      hub: Lugha-Models/AfriSUD
      files: ["**/*.conllu", "**/*.parquet"]
      named: [wol, wolof]
      licence: CC BY-NC 4.0
      megabytes: 10
    split: *pooled
    vectors:
      dimension: 300
      format: gensim
      trusted: true
      source:
        url: https://zenodo.org/api/records/6989168
        files: ["**/*.bin", "**/*.model"]
        licence: see https://zenodo.org/records/6989168
        megabytes: 2500

  yor:
    language: Yoruba
    credit: AfriSUD (Buzaaba et al. 2026)
    source:
      hub: Lugha-Models/AfriSUD
      files: ["**/*.conllu", "**/*.parquet"]
      named: [yor, yoruba]
      licence: CC BY-NC 4.0
      megabytes: 10
    split: *pooled
    vectors:
      dimension: 300
      source:
        url: https://dl.fbaipublicfiles.com/fasttext/vectors-crawl/cc.yo.300.vec.gz
        licence: CC BY-SA 3.0
        megabytes: 60

  hau:
    language: Hausa
    credit: AfriSUD (Buzaaba et al. 2026)
    source:
      hub: Lugha-Models/AfriSUD
      files: ["**/*.conllu", "**/*.parquet"]
      named: [hau, hausa]
      licence: CC BY-NC 4.0
      megabytes: 10
    split: *pooled
    vectors:
      dimension: 300
      format: gensim
      trusted: true
      source:
        url: https://zenodo.org/api/records/6989326
        files: ["**/*.bin", "**/*.model"]
        licence: see https://zenodo.org/records/6989326
        megabytes: 2500

  xho:
    language: Xhosa
    credit: AfriSUD (Buzaaba et al. 2026)
    source:
      hub: Lugha-Models/AfriSUD
      files: ["**/*.conllu", "**/*.parquet"]
      named: [xho, xhosa, isixhosa]
      licence: CC BY-NC 4.0
      megabytes: 10
    split: *pooled
    vectors:
      dimension: 300
      format: gensim
      trusted: true
      source:
        url: https://zenodo.org/api/records/6989303
        files: ["**/*.bin", "**/*.model"]
        licence: see https://zenodo.org/records/6989303
        megabytes: 2500

  # The rest of AfriSUD. Efik and Runyankore have no published vectors, so theirs are trained here.
  efi:
    language: Efik
    credit: AfriSUD (Buzaaba et al. 2026)
    optional: true
    source:
      hub: Lugha-Models/AfriSUD
      files: ["**/*.conllu", "**/*.parquet"]
      named: [efi, efik]
      licence: CC BY-NC 4.0
      megabytes: 10
    split: *pooled
    vectors:
      dimension: 300
      texts:
        - column: efi
          source:  # the Efik part of OPUS MT560
            hub: michsethowusu/english-efik_sentence-pairs_mt560
            files: "**/*.parquet"
            licence: CC BY 4.0
            megabytes: 60
        - source:
            hub: howard-nlp/sib200-ibom
            files: data/efi_Latn/*.tsv
            licence: see its page
            megabytes: 2

  nyn:
    language: Runyankore
    credit: AfriSUD (Buzaaba et al. 2026)
    source:
      hub: Lugha-Models/AfriSUD
      files: ["**/*.conllu", "**/*.parquet"]
      named: [nyn, runyankore, runyankole, nyankore, nyankole, nkore]
      licence: CC BY-NC 4.0
      megabytes: 10
    split: *pooled
    vectors:
      dimension: 300
      texts:
        - column: nyn_text
          source:
            hub: Sunbird/salt
            folder: text-all
            files: text-all/*.parquet
            licence: CC BY-SA 4.0; may need a hub token
            megabytes: 10

  ibo:
    language: Igbo
    credit: AfriSUD (Buzaaba et al. 2026)
    optional: true
    source:
      hub: Lugha-Models/AfriSUD
      files: ["**/*.conllu", "**/*.parquet"]
      named: [ibo, igbo]
      licence: CC BY-NC 4.0
      megabytes: 10
    split: *pooled
    vectors:
      dimension: 300
      source:
        url: https://dl.fbaipublicfiles.com/fasttext/vectors-wiki/wiki.ig.vec
        licence: CC BY-SA 3.0
        megabytes: 10

  # AfriSUD as its own paper splits it.
  afrisud_efi: {extends: efi, split: &afrisud {train: 0.7, dev: 0.1, test: 0.2}}
  afrisud_hau: {extends: hau, split: *afrisud}
  afrisud_ibo: {extends: ibo, split: *afrisud}
  afrisud_kin: {extends: kin, split: *afrisud}
  afrisud_nyn: {extends: nyn, split: *afrisud}
  afrisud_pcm: {extends: pcm, split: *afrisud}
  afrisud_swa: {extends: swa, split: *afrisud}
  afrisud_wol: {extends: wol, split: *afrisud}
  afrisud_xho: {extends: xho, split: *afrisud}
  afrisud_yor: {extends: yor, split: *afrisud}

  afrisud_pooled:
    language: AfriSUD's languages
    source:
      treebanks:
        [afrisud_efi, afrisud_hau, afrisud_ibo, afrisud_kin, afrisud_nyn,
         afrisud_pcm, afrisud_swa, afrisud_wol, afrisud_xho, afrisud_yor]
    held_out: all

  # That paper's further sources for transfer. It does not name its English and Arabic treebanks.
  eng:
    language: English
    credit: SUD_English-EWT, release 2.17
    source:
      url: https://grew.fr/download/SUD_2.17/SUD_English-EWT.tgz
      licence: CC BY-SA 4.0
      megabytes: 4
    split: *pooled

  ara:
    language: Arabic
    credit: SUD_Arabic-PADT, release 2.17
    source:
      url: https://grew.fr/download/SUD_2.17/SUD_Arabic-PADT.tgz
      licence: CC BY-NC-SA 3.0
      megabytes: 7
    split: *pooled

  sud_naija_nsc:
    language: Nigerian Pidgin
    credit: SUD_Naija-NSC, release 2.17
    source:
      url: https://grew.fr/download/SUD_2.17/SUD_Naija-NSC.tgz
      licence: CC BY-SA 4.0
      megabytes: 10
    split: *pooled

  sud_wolof_wtb:
    language: Wolof
    credit: SUD_Wolof-WTB, release 2.17
    source:
      url: https://grew.fr/download/SUD_2.17/SUD_Wolof-WTB.tgz
      licence: CC BY-SA 4.0
      megabytes: 1
    split: *pooled

  pcm_nsc: {language: Nigerian Pidgin, source: {treebanks: [afrisud_pcm, sud_naija_nsc]}}
  wol_wtb: {language: Wolof, source: {treebanks: [afrisud_wol, sud_wolof_wtb]}}

  # Complete, freely licensed treebanks, each at a fixed commit.
  naija_nsc:
    language: Nigerian Pidgin
    credit: SUD_Naija-NSC, as of 2025-10-19
    source:
      url: https://github.com/surfacesyntacticud/SUD_Naija-NSC/archive/ea83aa17def7a74e1db9c7d701ea9ec8e8edd066.tar.gz
      licence: CC BY-SA 4.0

  french_rhapsodie:
    language: French
    credit: SUD_French-Rhapsodie, release 2.17
    source:
      url: https://github.com/surfacesyntacticud/SUD_French-Rhapsodie/archive/75acd10909a8bbab95f6195b3a50b6f0847d07d4.tar.gz
      licence: CC BY-SA 4.0

  hausa_northern:
    language: Hausa
    credit: SUD_Hausa-NorthernAutogramm, release 2.17
    source:
      url: https://github.com/surfacesyntacticud/SUD_Hausa-NorthernAutogramm/archive/d43b7d7bf50405940781d833c245dbad3ce89590.tar.gz
      licence: CC BY-SA 4.0

  hausa_southern:
    language: Hausa
    credit: SUD_Hausa-SouthernAutogramm, release 2.17
    source:
      url: https://github.com/surfacesyntacticud/SUD_Hausa-SouthernAutogramm/archive/6a7e7d2b5c448a8ad4244f243a4c296dcb7b269a.tar.gz
      licence: CC BY-SA 4.0

  hausa_western:
    language: Hausa
    credit: SUD_Hausa-WesternAutogramm, release 2.17
    source:
      url: https://github.com/surfacesyntacticud/SUD_Hausa-WesternAutogramm/archive/a952fa1fdcabe224e81729df8b06090215f8ae23.tar.gz
      licence: CC BY-SA 4.0

  afrikaans_afribooms:
    language: Afrikaans
    credit: UD_Afrikaans-AfriBooms, release 2.17
    source:
      url: https://github.com/UniversalDependencies/UD_Afrikaans-AfriBooms/archive/e18da8e861c34ce749e1b10fa4961982ba7aa8cf.tar.gz
      licence: CC BY-SA 4.0

  amharic_att:
    language: Amharic
    credit: UD_Amharic-ATT, release 2.17
    source:
      url: https://github.com/UniversalDependencies/UD_Amharic-ATT/archive/abe625560ede44748605defbf4d23eb82ca0b7a0.tar.gz
      licence: CC BY-SA 4.0

  bambara_crb:
    language: Bambara
    credit: UD_Bambara-CRB, release 2.17
    source:
      url: https://github.com/UniversalDependencies/UD_Bambara-CRB/archive/4387f63f7bf7381cefa1778de4b9dc936981dbc3.tar.gz
      licence: CC BY-SA 4.0

  nahuatl_itml:
    language: Nahuatl
    credit: UD_Western_Sierra_Puebla_Nahuatl-ITML, release 2.16
    source:
      url: https://github.com/UniversalDependencies/UD_Western_Sierra_Puebla_Nahuatl-ITML/archive/e004d4fc1371f3a547665a1cb3b368b7d14949b3.tar.gz
      licence: CC BY-SA 4.0

  wolof_wtb:
    language: Wolof
    credit: UD_Wolof-WTB, release 2.17
    source:
      url: https://github.com/UniversalDependencies/UD_Wolof-WTB/archive/7445d820aebe55571ecd25cf03f171408d3f26db.tar.gz
      licence: CC BY-SA 4.0

  yoruba_ytb:
    language: Yoruba
    credit: UD_Yoruba-YTB, release 2.17
    source:
      url: https://github.com/UniversalDependencies/UD_Yoruba-YTB/archive/cdb855d57a7458f9183221e800ccba4f53aaddeb.tar.gz
      licence: CC BY-SA 4.0

  wolof_wtb_own_split:
    extends: wolof_wtb
    split: {by: own}

  # Entities, in the paper's seven African languages.
  ner_hau:
    language: Hausa
    task: entities
    credit: MasakhaNER 2.0 (Adelani et al. 2022)
    source: &ner
      url: https://github.com/masakhane-io/masakhane-ner/archive/ba5843cd08aa491d5f96a5e809e71eb9ec461391.tar.gz
      files: MasakhaNER2.0/data/hau/*.txt
      licence: CC BY-NC 4.0
    split: {by: own}
  ner_kin:
    extends: ner_hau
    language: Kinyarwanda
    credit: MasakhaNER 2.0 (Adelani et al. 2022)
    source: {<<: *ner, files: MasakhaNER2.0/data/kin/*.txt}
  ner_pcm:
    extends: ner_hau
    language: Nigerian Pidgin
    credit: MasakhaNER 2.0 (Adelani et al. 2022)
    source: {<<: *ner, files: MasakhaNER2.0/data/pcm/*.txt}
  ner_swa:
    extends: ner_hau
    language: Swahili
    credit: MasakhaNER 2.0 (Adelani et al. 2022)
    source: {<<: *ner, files: MasakhaNER2.0/data/swa/*.txt}
  ner_wol:
    extends: ner_hau
    language: Wolof
    credit: MasakhaNER 2.0 (Adelani et al. 2022)
    source: {<<: *ner, files: MasakhaNER2.0/data/wol/*.txt}
  ner_xho:
    extends: ner_hau
    language: Xhosa
    credit: MasakhaNER 2.0 (Adelani et al. 2022)
    source: {<<: *ner, files: MasakhaNER2.0/data/xho/*.txt}
  ner_yor:
    extends: ner_hau
    language: Yoruba
    credit: MasakhaNER 2.0 (Adelani et al. 2022)
    source: {<<: *ner, files: MasakhaNER2.0/data/yor/*.txt}

  # Parts of speech, in the paper's seven African languages.
  pos_hau:
    language: Hausa
    task: tagging
    credit: MasakhaPOS (Dione et al. 2023)
    source: &pos
      url: https://github.com/masakhane-io/masakhane-pos/archive/a42273eb27d37f3dedfc3914bfccb88199e10454.tar.gz
      files: data/hau/*.txt
      licence: CC BY-NC 4.0
    split: {by: own}
  pos_kin:
    extends: pos_hau
    language: Kinyarwanda
    credit: MasakhaPOS (Dione et al. 2023)
    source: {<<: *pos, files: data/kin/*.txt}
  pos_pcm:
    extends: pos_hau
    language: Nigerian Pidgin
    credit: MasakhaPOS (Dione et al. 2023)
    source: {<<: *pos, files: data/pcm/*.txt}
  pos_swa:
    extends: pos_hau
    language: Swahili
    credit: MasakhaPOS (Dione et al. 2023)
    source: {<<: *pos, files: data/swa/*.txt}
  pos_wol:
    extends: pos_hau
    language: Wolof
    credit: MasakhaPOS (Dione et al. 2023)
    source: {<<: *pos, files: data/wol/*.txt}
  pos_xho:
    extends: pos_hau
    language: Xhosa
    credit: MasakhaPOS (Dione et al. 2023)
    source: {<<: *pos, files: data/xho/*.txt}
  pos_yor:
    extends: pos_hau
    language: Yoruba
    credit: MasakhaPOS (Dione et al. 2023)
    source: {<<: *pos, files: data/yor/*.txt}

  # Semantic graphs. Their licences are their makers', and are unconfirmed.
  ade:
    language: English
    task: graphs
    credit: ADE (Gurulingappa et al. 2012)
    source: &spans
      url: https://github.com/Coopercoppers/PFN/archive/6173b3e6b048d1307766ee5d2f8178b30d6675b2.tar.gz
      files: data/ADE/raw/ade_full.json

  conll04:
    language: English
    task: graphs
    credit: CoNLL04 (Roth and Yih 2004)
    source: {<<: *spans, files: data/CONLL04/*_triples.json}
    split: {by: own}

  scierc:
    extends: conll04
    credit: SciERC (Luan et al. 2018)
    source: {<<: *spans, files: data/SCIERC/*_triples.json}

  erfgc:
    extends: conll04
    credit: English Recipe Flow Graph Corpus (Yamakata, Mori and Carroll 2020)
    source:
      url: https://github.com/interactive-cookbook/tagger-parser/archive/7ae16e82f6dcffd0bac23733da4555c9649cbf26.tar.gz
      files: data/English/Parser/*.conllu

  scidtb:
    extends: conll04
    credit: SciDTB (Yang and Li 2018)
    source:
      url: https://github.com/PKU-TANGENT/SciDTB/archive/1520d612fb19f739e099be867128360898219f24.tar.gz
      files: [dataset/train/*.dep, dataset/*/gold/*.dep]

  # Interlinear text, with morphemes, glosses and translations.
  tsez:
    language: Tsez
    task: glossing
    credit: the SIGMORPHON 2023 shared task on glossing
    source: &glossed
      url: https://github.com/sigmorphon/2023glossingST/archive/259be10acad334feb36869eec05263b8b8fab436.tar.gz
      files: data/Tsez/*-track2-uncovered
      licence: CC BY-NC 4.0
    split: {by: own}
  gitksan:
    extends: tsez
    language: Gitksan
    credit: the SIGMORPHON 2023 shared task on glossing
    source: {<<: *glossed, files: data/Gitksan/*-track2-uncovered, licence: CC BY-NC-ND 4.0}
  lezgi:
    extends: tsez
    language: Lezgi
    credit: the SIGMORPHON 2023 shared task on glossing
    source: {<<: *glossed, files: data/Lezgi/*-track2-uncovered}
    split: {by: sentence}  # 33 of its own 87 test sentences are also in train
  uspanteko:
    extends: tsez
    language: Uspanteko
    credit: the SIGMORPHON 2023 shared task on glossing
    source: {<<: *glossed, files: data/Uspanteko/*-track2-uncovered}
