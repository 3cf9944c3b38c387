# Versions match requirements.lock.
channels:
  - conda-forge
dependencies:
  - python=3.11
  - pip
  - pip:
      - conllu==6.1.1
      - filelock==4.7.0
      - huggingface-hub==2.8.0
      - lxml==6.2.1
      - numpy==2.4.6
      - openpyxl==3.1.5
      - pydantic==2.14.4
      - pyyaml==6.0.5
      - regex==2026.12.23
      - safetensors==0.8.0
      - scipy==1.17.1
      - sentencepiece==0.2.3
      - supar==1.1.4
      - tensorboardX==2.6.5
      - torch==2.13.0
      - transformers==5.27.1
      - typer==0.29.5
