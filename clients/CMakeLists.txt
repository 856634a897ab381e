# The launcher finds the gem's library through its link, and shoal beside that link.
set(launcher ruby/exe/oacis_ruby)
file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/${launcher} ${PROJECT_BINARY_DIR}/oacis_ruby SYMBOLIC)

file(CREATE_LINK ../share/shoal/${launcher} ${CMAKE_CURRENT_BINARY_DIR}/oacis_ruby SYMBOLIC)
install(DIRECTORY ruby/exe ruby/lib DESTINATION share/shoal/ruby USE_SOURCE_PERMISSIONS)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/oacis_ruby DESTINATION bin)
