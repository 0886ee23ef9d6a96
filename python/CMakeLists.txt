# Lays out the `paddle` package in the build folder, as links to its sources, and the command.
file(MAKE_DIRECTORY ${PADDLE_PYTHON_ROOT}/paddle)
file(GLOB parts CONFIGURE_DEPENDS paddle/[a-z]* paddle/__*.py)
foreach(part ${parts} ${PROJECT_SOURCE_DIR}/trainer_config_helpers)
  cmake_path(GET part FILENAME name)
  file(CREATE_LINK ${part} ${PADDLE_PYTHON_ROOT}/paddle/${name} SYMBOLIC)
endforeach()

configure_file(paddle.in ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/paddle @ONLY)
