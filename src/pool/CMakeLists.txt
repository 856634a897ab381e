shoal_folder(shoal_dispatch shoal_hosts shoal_umbridge)
shoal_embed(shoal_pool agent_scripts ${CMAKE_CURRENT_SOURCE_DIR} ${CMAKE_CURRENT_SOURCE_DIR}/agent.sh)
