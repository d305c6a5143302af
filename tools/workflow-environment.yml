name: nearquery-workflow
channels: [conda-forge, nodefaults]
dependencies:
  - actionlint=1
