# Versions match requirements.lock.
channels:
  - conda-forge
dependencies:
  - python=3.11
  - pip
  - pip:
      - conllu==6.1.1
      - filelock==4.7.0
      - gensim==4.4.0
      - huggingface-hub==2.8.0
      - jinja2==3.1.6
      - lxml==6.2.1
      - matplotlib==3.11.2
      - numpy==2.4.6
      - openpyxl==3.1.5
      - pandas==3.1.2
      - pyarrow==27.0.0
      - pydantic==2.14.4
      - pyyaml==6.0.5
      - regex==2026.12.23
      - requests==2.34.2
      - scipy==1.17.1
      - statsmodels==0.15.0
      - turkish-treebanks==1.0.0
      - typer==0.29.5
