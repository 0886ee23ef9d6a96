# Tests of the `paddle` command as a whole. Those of the C++ folders lie beside them.
set(paddle ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/paddle)

function(python_test name)
  add_test(NAME ${name} COMMAND ${Python_EXECUTABLE} ${ARGN} WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
  set_tests_properties(${name} PROPERTIES
    LABELS cpu ENVIRONMENT "PADDLE=${paddle};PYTHONPATH=${PADDLE_PYTHON_ROOT}")
endfunction()

set(replay tests/conformance/replay.py --paddle ${paddle} --known-failures)
python_test(recorded ${replay})
python_test(recorded_unoptimized ${replay} --only runs --flags=--optimize=false)
python_test(recorded_two_threads ${replay} --only runs --flags=--trainer_count=2 core/* cost/* evaluator/*)
python_test(recorded_openblas ${replay} --only runs --flags=--blas=openblas core/*)
python_test(faults tests/conformance/faults.py --paddle ${paddle} --known-failures)
python_test(python -P -m pytest -q)
