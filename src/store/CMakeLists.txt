find_package(SQLite3 REQUIRED)

shoal_folder(shoal_core)
target_link_libraries(shoal_store PRIVATE SQLite::SQLite3)
