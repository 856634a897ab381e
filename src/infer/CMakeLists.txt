find_package(Eigen3 REQUIRED NO_MODULE)

shoal_folder(shoal_core shoal_surrogate)
target_link_libraries(shoal_infer PRIVATE Eigen3::Eigen)
# Otherwise Eigen cuts its sums to suit this CPU's caches, and a study could not be replayed on another.
target_compile_definitions(shoal_infer PRIVATE EIGEN_NO_CPUID)
