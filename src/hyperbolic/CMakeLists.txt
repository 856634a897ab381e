find_package(OpenMP REQUIRED COMPONENTS CXX)

shoal_folder(shoal_core OpenMP::OpenMP_CXX PkgConfig::highway)
