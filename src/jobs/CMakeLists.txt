shoal_folder(shoal_core shoal_dispatch shoal_hosts)
shoal_embed(shoal_jobs job_scripts ${CMAKE_CURRENT_SOURCE_DIR} ${CMAKE_CURRENT_SOURCE_DIR}/processes.sh
  ${CMAKE_CURRENT_SOURCE_DIR}/lane.sh ${CMAKE_CURRENT_SOURCE_DIR}/depot.sh)
