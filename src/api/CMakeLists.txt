find_package(ZLIB REQUIRED)
shoal_on_demand(archive libarchive)
shoal_on_demand(curl libcurl)

shoal_folder(shoal_campaign shoal_core shoal_hosts shoal_http shoal_oacis shoal_scripting shoal_study
  shoal_web)
target_link_libraries(shoal_api PRIVATE ZLIB::ZLIB on_demand::archive on_demand::curl)
target_compile_definitions(shoal_api PRIVATE SHOAL_VERSION="${PROJECT_VERSION}")

file(GLOB shapes CONFIGURE_DEPENDS shapes/*.txt)
shoal_embed(shoal_api api_shapes ${CMAKE_CURRENT_SOURCE_DIR}/shapes ${shapes})
