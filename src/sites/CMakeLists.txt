shoal_folder(shoal_core shoal_hosts shoal_http)
shoal_embed(shoal_sites agent_scripts ${CMAKE_CURRENT_SOURCE_DIR} ${CMAKE_CURRENT_SOURCE_DIR}/agent.sh)
