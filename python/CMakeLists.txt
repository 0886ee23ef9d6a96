# Lays out the packages in the build folder, as links to their sources, and the command.
function(link_package package)
  file(MAKE_DIRECTORY ${PADDLE_PYTHON_ROOT}/${package})
  file(GLOB parts CONFIGURE_DEPENDS ${package}/[a-z]* ${package}/__*.py)
  foreach(part ${parts} ${ARGN})
    cmake_path(GET part FILENAME name)
    file(CREATE_LINK ${part} ${PADDLE_PYTHON_ROOT}/${package}/${name} SYMBOLIC)
  endforeach()
endfunction()

link_package(paddle ${PROJECT_SOURCE_DIR}/trainer_config_helpers)
link_package(py_paddle)

# Where Python may not write bytecode itself, it would compile the package at every start.
add_custom_target(paddle_bytecode ALL
  COMMAND ${Python_EXECUTABLE} -m compileall -q ${CMAKE_CURRENT_SOURCE_DIR}
          ${PROJECT_SOURCE_DIR}/trainer_config_helpers ${PADDLE_PYTHON_ROOT}
  DEPENDS paddle_proto)

set(PADDLE_EXTRAS ${PROJECT_BINARY_DIR}/tests/environment)
configure_file(paddle.in ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/paddle @ONLY)
