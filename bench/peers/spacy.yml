# spaCy's models are not on PyPI, so it has an environment of its own.
channels:
  - conda-forge
dependencies:
  - click # spaCy imports it, and does not declare it.
  - python=3.11
  - spacy=3.8.11
  - spacy-model-en_core_web_sm=3.8.0
