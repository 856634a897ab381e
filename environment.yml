# What `./run build`, `./run demo` and `./run test` need where apt cannot be used.
channels: [conda-forge, nodefaults]
dependencies:
  - gcc
  - gxx
  - cmake
  - ninja
  - pkg-config
  - libboost-devel
  - rapidjson
  - libhwy
  - eigen
  - nlopt
  - sqlite
  - libmd
  - libnetcdf
  - tomlplusplus
  - cli11
  - fmt
  - gtest
  - gmock
  - rapidcheck
  - benchmark
  - nodejs
  - python
  - pytest
  - prometheus_client
  - numpy
  - netcdf4
