# CPack runs this on the staged components.
cmake_policy(VERSION 3.25)

# Debian asks every package for these two files.
string(TIMESTAMP now "%a, %d %b %Y %H:%M:%S +0000" UTC)
foreach(component IN LISTS CPACK_COMPONENTS_ALL)
  string(TOUPPER ${component} upper)
  set(package ${CPACK_DEBIAN_${upper}_PACKAGE_NAME})
  set(folder ${CPACK_TEMPORARY_DIRECTORY}/${component}/usr/share/doc/${package})
  file(WRITE ${folder}/changelog "shoal (${CPACK_PACKAGE_VERSION}) unstable; urgency=medium\n\n"
    "  * /usr/share/doc/shoal/CHANGELOG.md lists the changes.\n\n -- ${CPACK_DEBIAN_PACKAGE_MAINTAINER}  ${now}\n")
  execute_process(COMMAND gzip -9n ${folder}/changelog COMMAND_ERROR_IS_FATAL ANY)
  file(COPY_FILE ${CPACK_RESOURCE_FILE_LICENSE} ${folder}/copyright)
  execute_process(COMMAND chmod -R u=rwX,go=rX ${CPACK_TEMPORARY_DIRECTORY}/${component} COMMAND_ERROR_IS_FATAL ANY)
endforeach()

# Debian's MPI is on the loader's path, and its policy forbids another.
if("mpi" IN_LIST CPACK_COMPONENTS_ALL)
  execute_process(COMMAND patchelf --remove-rpath ${CPACK_TEMPORARY_DIRECTORY}/mpi/usr/lib/shoal/shoal-mpi.so
    COMMAND_ERROR_IS_FATAL ANY)
endif()
