# Eigen is only headers, and one source file reads them. Here, a new version rebuilds that file alone.
name: nearquery-eigen
channels: [conda-forge, nodefaults]
dependencies:
  - eigen=5.0
