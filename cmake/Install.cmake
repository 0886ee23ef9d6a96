# What `cmake --install` puts under its prefix. A wheel is the components `native` and `wheel`,
# with the `paddle` package as the prefix. So any build can be installed in both ways.

install(TARGETS paddle_trainer_main DESTINATION bin COMPONENT native)
foreach(back_end paddle_cuda paddle_mpi)
  if(TARGET ${back_end})
    install(TARGETS ${back_end} DESTINATION lib COMPONENT native)
  endif()
endforeach()

install(TARGETS paddle_capi_shared EXPORT paddle DESTINATION lib COMPONENT native)
install(FILES paddle/capi/capi.h DESTINATION include/paddle COMPONENT native)
install(EXPORT paddle NAMESPACE paddle:: FILE paddleConfig.cmake
        DESTINATION lib/cmake/paddle COMPONENT native)
install(FILES ${PROJECT_BINARY_DIR}/lib/cmake/paddle/paddleConfigVersion.cmake
        DESTINATION lib/cmake/paddle COMPONENT native)

set(system_libraries ${PROJECT_BINARY_DIR}/install/system_libraries.json)
install(CODE "execute_process(
  COMMAND [[${Python_EXECUTABLE}]] -P [[${PROJECT_SOURCE_DIR}/python/paddle/system_libraries.py]]
          [[${system_libraries}]] [[$<TARGET_FILE:paddle_trainer_main>]]
  COMMAND_ERROR_IS_FATAL ANY)" COMPONENT native)

# install_packages(<folder> <options of install>...)
function(install_packages folder)
  set(no_bytecode PATTERN __pycache__ EXCLUDE)
  install(DIRECTORY python/paddle python/py_paddle DESTINATION ${folder} ${ARGN} ${no_bytecode})
  install(DIRECTORY trainer_config_helpers ${PADDLE_PYTHON_ROOT}/paddle/proto
          DESTINATION ${folder}/paddle ${ARGN} ${no_bytecode})
  install(FILES ${system_libraries} DESTINATION ${folder}/paddle ${ARGN})
  install(TARGETS py_paddle DESTINATION ${folder}/py_paddle ${ARGN})
endfunction()

install_packages(lib/paddle COMPONENT prefix)
install_packages(.. COMPONENT wheel EXCLUDE_FROM_ALL)
# The way to lib/ in a wheel, and under a prefix.
set_target_properties(py_paddle PROPERTIES INSTALL_RPATH "$ORIGIN/../paddle/lib;$ORIGIN/../..")

# The command finds its files from its own place. In a wheel, pip writes the command.
block()
  set(CMAKE_RUNTIME_OUTPUT_DIRECTORY [[$(dirname "$(realpath "$0")")]])
  set(PADDLE_PYTHON_ROOT ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/../lib/paddle)
  configure_file(python/paddle.in install/paddle @ONLY)
endblock()
install(PROGRAMS ${PROJECT_BINARY_DIR}/install/paddle DESTINATION bin COMPONENT prefix)
