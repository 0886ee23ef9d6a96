# The MPI back end: a library that the trainer loads if a launcher has started it.
add_library(paddle_mpi MODULE Mpi.cpp)
target_include_directories(paddle_mpi PRIVATE ${PROJECT_SOURCE_DIR})
target_link_libraries(paddle_mpi PRIVATE MPI::MPI_CXX fmt::fmt)
target_link_options(paddle_mpi PRIVATE LINKER:--no-undefined)
