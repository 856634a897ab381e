# What `./run build --balancer` needs where apt cannot be used.
channels: [conda-forge, nodefaults]
dependencies: [gcc, gxx, binutils, cmake, ninja, pkg-config, libboost-devel, rapidjson, libhwy, tomlplusplus, cli11, fmt]
