# docs/configuration.md lists every key. docs/protocol.md says which addresses are untried.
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
      files: ["**/swa/*.parquet", "**/swa*.parquet"]
      licence: CC BY-NC 4.0
      megabytes: 10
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
      files: ["**/kin/*.parquet", "**/kin*.parquet"]
      licence: CC BY-NC 4.0
      megabytes: 10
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
      files: ["**/pcm/*.parquet", "**/pcm*.parquet"]
      licence: CC BY-NC 4.0
      megabytes: 10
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
      files: ["**/wol/*.parquet", "**/wol*.parquet"]
      licence: CC BY-NC 4.0
      megabytes: 10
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
      files: ["**/yor/*.parquet", "**/yor*.parquet"]
      licence: CC BY-NC 4.0
      megabytes: 10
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
      files: ["**/hau/*.parquet", "**/hau*.parquet"]
      licence: CC BY-NC 4.0
      megabytes: 10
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
      files: ["**/xho/*.parquet", "**/xho*.parquet"]
      licence: CC BY-NC 4.0
      megabytes: 10
    vectors:
      dimension: 300
      format: gensim
      trusted: true
      source:
        url: https://zenodo.org/api/records/6989303
        files: ["**/*.bin", "**/*.model"]
        licence: see https://zenodo.org/records/6989303
        megabytes: 2500
