# For rattler-build; `./run package --conda` builds it.
context:
  version: "0.4.0"

package:
  name: shoal
  version: ${{ version }}

source:
  path: ../..

build:
  number: 0
  script:
    - cmake -S . -B build -G Ninja ${CMAKE_ARGS} -DSHOAL_TESTS=OFF -DCMAKE_DISABLE_FIND_PACKAGE_MPI=ON
    - cmake --build build --parallel "${CPU_COUNT}"
    - cmake --install build --strip

requirements:
  build:
    - ${{ compiler("c") }}
    - ${{ compiler("cxx") }}
    - ${{ stdlib("c") }}
    - cmake
    - ninja
    - nodejs
    - pkg-config
  host:
    - cli11
    - eigen
    - fmt
    - libarchive
    - libboost-devel
    - libbson
    - libcurl
    - libgomp
    - libhwy
    - libmd
    - libnetcdf * nompi_*
    - libsqlite
    - nlopt
    - rapidjson
    - tomlplusplus
    - zlib
  ignore_run_exports:
    from_package: [libboost-devel] # Only its CMake files are used.

tests:
  - script:
      - shoal --version
      - shoal example tohoku
      - shoal tsunami run tohoku/scenario.toml --level 0

about:
  summary: Balancer, sweeps and Bayesian inference for expensive simulators
  license: MIT
  license_file: LICENSE
