# An outside parser's env needs nothing of depspectrum's.
channels:
  - conda-forge
dependencies:
  - python=3.11
  - pip
  - pip:
      - ufal.udpipe==1.4.0.1
