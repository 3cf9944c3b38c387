site_name: depspectrum
site_description: Which dependency parser to use for the data you have, and how sure that answer is
site_dir: build/manual  # a build empties it, and site/ may be a user's SLURM profile
extra_css: [style.css]
use_directory_urls: false  # so that the built pages also open from a folder
theme:
  name: material
  font: false  # a page fetches nothing from the network
  features: [navigation.sections, navigation.footer, content.code.copy]
  palette:
    - {media: "(prefers-color-scheme: light)", scheme: default}
    - {media: "(prefers-color-scheme: dark)", scheme: slate}
markdown_extensions:
  - pymdownx.highlight
  - pymdownx.superfences
  - toc: {permalink: true}
exclude_docs: |
  *.py
  __pycache__/
validation:
  omitted_files: warn
  absolute_links: warn
  unrecognized_links: warn
  anchors: warn
nav:
  - Home: index.md
  - Tutorials:
      - For a linguist: tutorials/linguist.md
      - For a field linguist: tutorials/glossing.md
      - For a researcher: tutorials/researcher.md
  - Guides:
      - guides/browser.md
      - guides/annotating.md
      - guides/interlinear.md
      - guides/training.md
      - guides/parsing.md
      - guides/scoring.md
      - guides/studies.md
      - guides/plugins.md
      - guides/cluster.md
      - guides/reruns.md
      - guides/publishing.md
      - guides/other_parsers.md
      - guides/other_tasks.md
  - Reference:
      - reference/commands.md
      - reference/settings.md
      - reference/python.md
      - reference/catalogue.md
      - inputs.md
      - files.md
  - Background:
      - results.md
      - method.md
      - statistics.md
      - architecture.md
