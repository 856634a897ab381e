find_package(tomlplusplus REQUIRED)
find_path(RAPIDJSON_INCLUDE rapidjson/reader.h REQUIRED)

shoal_folder(fmt::fmt Threads::Threads)
target_include_directories(shoal_core SYSTEM PRIVATE ${RAPIDJSON_INCLUDE})
target_link_libraries(shoal_core PRIVATE tomlplusplus::tomlplusplus PkgConfig::highway ${CMAKE_DL_LIBS})
