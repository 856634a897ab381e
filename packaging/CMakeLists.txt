# What is installed beside the program, and the Debian packages; see docs/install.md.
set(scripts ${PROJECT_SOURCE_DIR}/src/cli/completion)
install(FILES ${scripts}/shoal.bash DESTINATION share/bash-completion/completions RENAME shoal)
install(FILES ${scripts}/shoal.fish DESTINATION share/fish/vendor_completions.d)
foreach(folder site-functions vendor-completions) # Under /usr, Debian's zsh reads only the second.
  install(FILES ${scripts}/shoal.zsh DESTINATION share/zsh/${folder} RENAME _shoal)
endforeach()

set(documents share/doc/shoal)
install(FILES ../CHANGELOG.md ../LICENSE ../README.md DESTINATION ${documents})
install(DIRECTORY ../docs DESTINATION ${documents})
if(SHOAL_BALANCER_ONLY)
  return()
endif()

# The licences of what is compiled into the program.
foreach(package marked preact)
  install(FILES ${PROJECT_BINARY_DIR}/web/copy/node_modules/${package}/LICENSE
    DESTINATION ${documents}/licences RENAME ${package})
endforeach()
if(Eigen3_DIR MATCHES "^/usr/")
  foreach(package libcli11-dev libeigen3-dev rapidjson-dev)
    install(FILES /usr/share/doc/${package}/copyright DESTINATION ${documents}/licences RENAME ${package} OPTIONAL)
  endforeach()
endif()

get_property(CPACK_SHOAL_ON_DEMAND GLOBAL PROPERTY SHOAL_ON_DEMAND)
list(JOIN CPACK_SHOAL_ON_DEMAND "\n" lines)
file(CONFIGURE OUTPUT on-demand.txt CONTENT "${lines}\n")
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/on-demand.txt DESTINATION share/shoal)

set(CPACK_GENERATOR DEB)
set(CPACK_SHOAL_ARCHITECTURE ${CMAKE_LIBRARY_ARCHITECTURE})
set(CPACK_VERBATIM_VARIABLES ON)
set(CPACK_PROJECT_CONFIG_FILE ${CMAKE_CURRENT_SOURCE_DIR}/debian.cmake)
set(CPACK_PRE_BUILD_SCRIPTS ${CMAKE_CURRENT_SOURCE_DIR}/debian_staged.cmake)
set(CPACK_RESOURCE_FILE_LICENSE ${PROJECT_SOURCE_DIR}/LICENSE)
include(CPack)
