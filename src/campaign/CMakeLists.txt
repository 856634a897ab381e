pkg_check_modules(md REQUIRED IMPORTED_TARGET libmd)

shoal_folder(shoal_core shoal_store shoal_hosts shoal_jobs shoal_surrogate)
file(GLOB queries CONFIGURE_DEPENDS queries/*.cpp)
target_sources(shoal_campaign PRIVATE ${queries})
target_link_libraries(shoal_campaign PRIVATE PkgConfig::md)
# With fmt 12, GCC warns of a write through a null pointer on a path that cannot be taken.
set_source_files_properties(queries/table_writer.cpp PROPERTIES COMPILE_OPTIONS -Wno-array-bounds)
