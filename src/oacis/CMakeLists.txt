find_package(Boost 1.81 REQUIRED CONFIG)
find_package(ZLIB REQUIRED)
pkg_search_module(bson REQUIRED IMPORTED_TARGET libbson-1.0 bson2)

shoal_folder(shoal_campaign shoal_core shoal_jobs)
target_link_libraries(shoal_oacis PRIVATE Boost::headers PkgConfig::bson ZLIB::ZLIB)
