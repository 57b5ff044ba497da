# The site's navigation. The build fails if a page is missing from it.
root: README
subtrees:
  - caption: Tutorials
    entries:
      - file: docs/installing
      - file: docs/tutorials/model
      - {file: docs/tutorials/verdict, title: From files to a verdict}
      - file: docs/tutorials/planning
      - {file: docs/tutorials/effects, title: An experiment's effects}
  - caption: How to
    entries:
      - file: docs/new-study
      - file: docs/data
      - file: docs/tasks
      - file: docs/exploring
      - file: docs/collapse
      - file: docs/population
      - file: docs/hierarchical
      - file: docs/comparing
      - file: docs/intervals
      - file: docs/sweeps
      - file: docs/posteriors
      - file: docs/from-hddm
      - file: docs/converting
      - file: docs/from-r
  - caption: Reference
    entries:
      - file: docs/glossary
      - file: docs/model
      - file: docs/study
      - file: docs/guards
      - file: docs/results
      - file: docs/figures
      - file: docs/api
      - file: CHANGELOG
  - caption: Evidence
    entries:
      - file: docs/validation
      - file: docs/speed
      - file: docs/numerics
  - caption: Worked examples
    entries:
      - file: docs/gallery
      - {file: docs/voskuilen2016, title: Voskuilen et al. (2016)}
      - {file: docs/ratcliff2013, title: Ratcliff (2013)}
      - file: docs/rivals
  - caption: Extending
    entries:
      - file: docs/plugins
      - file: docs/plugins-distribution
      - file: docs/plugins-solver
      - file: docs/plugins-selector
      - file: docs/architecture
      - file: CONTRIBUTING
