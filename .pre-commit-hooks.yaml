- id: prml-check
  name: check derivations
  description: Find the false line in a derivation.
  entry: prml-check
  args: [--only-fails]
  language: python
  files: (?i)\.(md|markdown|myst|qmd|rmd|mdx|tex|ltx|latex|ipynb)$
  require_serial: true
