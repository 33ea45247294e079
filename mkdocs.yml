# `mkdocs serve` shows the manual. scripts/lint.sh builds it, and fails on a broken link or anchor.
site_name: twinudf
site_dir: target/site
strict: true
theme: readthedocs
hooks: [scripts/mkdocs_hooks.py]
watch: [README.md, CHANGELOG.md]
validation:
  omitted_files: warn
  absolute_links: warn
  unrecognized_links: warn
  anchors: warn

nav:
  - Overview: index.md
  - Speed up your jobs:
      - udf.md
      - concepts.md
      - report.md
      - testing.md
      - clusters.md
      - platforms.md
      - gpu-plans.md
      - troubleshooting.md
  - Reference:
      - install.md
      - settings.md
      - what-compiles.md
      - language.md
      - standard-library.md
      - pandas.md
      - aggregates.md
      - replaced-functions.md
      - benchmarks.md
      - changelog.md
  - Ready-made functions:
      - spark.md
      - functions.md
      - routes.md
      - compute.md
      - matching.md
      - corpus.md
      - examples.md
  - Recommenders:
      - features.md
      - training.md
      - metrics.md
      - serving.md
      - drift.md
      - machine-learning.md
  - For contributors:
      - contributing.md
      - compiler.md
