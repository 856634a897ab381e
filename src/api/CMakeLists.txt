find_package(ZLIB REQUIRED)
find_package(LibArchive REQUIRED)
pkg_check_modules(curl REQUIRED IMPORTED_TARGET libcurl)

shoal_folder(shoal_campaign shoal_http shoal_oacis shoal_scripting shoal_study shoal_web)
target_link_libraries(shoal_api PRIVATE ZLIB::ZLIB LibArchive::LibArchive PkgConfig::curl)
target_compile_definitions(shoal_api PRIVATE SHOAL_VERSION="${PROJECT_VERSION}")

file(GLOB shapes CONFIGURE_DEPENDS shapes/*.txt)
shoal_embed(shoal_api api_shapes ${CMAKE_CURRENT_SOURCE_DIR}/shapes ${shapes})
