shoal_folder(shoal_core)
shoal_embed(shoal_hosts host_scripts ${CMAKE_CURRENT_SOURCE_DIR} ${CMAKE_CURRENT_SOURCE_DIR}/shell.sh)
