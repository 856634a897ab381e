find_package(OpenMP REQUIRED COMPONENTS CXX)

shoal_folder(shoal_core OpenMP::OpenMP_CXX PkgConfig::highway ${CMAKE_DL_LIBS})

# The program loads this module only under mpirun or srun. -DCMAKE_DISABLE_FIND_PACKAGE_MPI=ON leaves it out.
find_package(MPI QUIET COMPONENTS C)
if(MPI_C_FOUND)
  add_library(shoal-mpi MODULE mpi/module.cpp)
  target_include_directories(shoal-mpi PRIVATE ${PROJECT_SOURCE_DIR}/src)
  target_compile_definitions(shoal-mpi PRIVATE OMPI_SKIP_MPICXX MPICH_SKIP_MPICXX)
  target_link_libraries(shoal-mpi PRIVATE MPI::MPI_C)
  set_target_properties(shoal-mpi PROPERTIES
    PREFIX "" LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR} INSTALL_RPATH_USE_LINK_PATH ON)
  add_dependencies(shoal_hyperbolic shoal-mpi)
  install(TARGETS shoal-mpi DESTINATION lib/shoal COMPONENT mpi)
endif()
