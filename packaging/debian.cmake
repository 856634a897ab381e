# CPack reads this as it makes the Debian packages, one for each component.
set(CPACK_DEB_COMPONENT_INSTALL ON)
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION science)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_CONTROL_STRICT_PERMISSION ON)
set(CPACK_DEBIAN_PACKAGE_MAINTAINER "The shoal developers <shoal@example.invalid>")
if(DEFINED ENV{DEBFULLNAME} AND DEFINED ENV{DEBEMAIL})
  set(CPACK_DEBIAN_PACKAGE_MAINTAINER "$ENV{DEBFULLNAME} <$ENV{DEBEMAIL}>")
endif()
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "balancer, sweeps and Bayesian inference for expensive simulators")

# dpkg-shlibdeps sees only what is linked. The rest is asked for in at least the version built against.
set(depends "")
foreach(soname IN LISTS CPACK_SHOAL_ON_DEMAND)
  execute_process(COMMAND dpkg-query --search */${CPACK_SHOAL_ARCHITECTURE}/${soname}
    OUTPUT_VARIABLE owner COMMAND_ERROR_IS_FATAL ANY)
  string(REGEX REPLACE ": .*" "" owner "${owner}")
  execute_process(COMMAND dpkg-query --show [[--showformat=${Package} (>= ${Version})]] ${owner}
    OUTPUT_VARIABLE relation COMMAND_ERROR_IS_FATAL ANY)
  string(REGEX REPLACE "-[^- ]*\\)$" ")" relation "${relation}") # Any of Debian's revisions will do.
  list(APPEND depends "${relation}")
endforeach()

set(CPACK_DEBIAN_PROGRAM_PACKAGE_NAME shoal)
list(JOIN depends ", " CPACK_DEBIAN_PROGRAM_PACKAGE_DEPENDS)
set(CPACK_DEBIAN_PROGRAM_PACKAGE_RECOMMENDS ca-certificates)
set(CPACK_DEBIAN_PROGRAM_PACKAGE_SUGGESTS "openssh-client, ruby, shoal-mpi")
set(CPACK_DEBIAN_PROGRAM_DESCRIPTION
"shoal spreads a model's evaluations over local cores or a cluster, keeps the
results of parameter sweeps, and solves Bayesian inverse problems. It ships
with a tsunami solver.")

set(program "shoal (= ${CPACK_PACKAGE_VERSION})")
set(CPACK_DEBIAN_MPI_PACKAGE_NAME shoal-mpi)
set(CPACK_DEBIAN_MPI_PACKAGE_DEPENDS "${program}")
set(CPACK_DEBIAN_MPI_DESCRIPTION "This module lets the tsunami solver of shoal run on several ranks under mpirun\nor srun.")

set(CPACK_DEBIAN_LIBRARY_PACKAGE_NAME libshoal-dev)
set(CPACK_DEBIAN_LIBRARY_PACKAGE_SECTION libdevel)
set(CPACK_DEBIAN_LIBRARY_PACKAGE_DEPENDS "libfmt-dev, libhwy-dev, libnlopt-dev, libtomlplusplus-dev, pkgconf")
set(CPACK_DEBIAN_LIBRARY_DESCRIPTION
"This package holds the headers, the static library and the CMake files for\nserving and calibrating models in C++.")
