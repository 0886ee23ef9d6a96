# Tests of the `paddle` command as a whole. Those of the C++ folders lie beside them.
set(options --paddle ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/paddle)
set(replay ${Python_EXECUTABLE} tests/conformance/replay.py ${options})
set(replay_runs ${replay} --only runs)
# The cases whose numbers do not depend on how a batch is split among replicas.
set(splittable core/* cost/* evaluator/*)
set(on_gpu "--flags=--use_gpu=true --allow_only_one_model_on_one_gpu=false")
set(on_two_gpus "--flags=--use_gpu=true --trainer_count=2")

paddle_test(recorded_configs COMMAND ${replay} --only config)
paddle_test(recorded LABELS memory threads COMMAND ${replay_runs} --threads 3)
paddle_test(recorded_on_gpu GPUS 1 COMMAND ${replay_runs} ${on_gpu})
paddle_test(recorded_on_two_gpus GPUS 2 COMMAND ${replay_runs} ${on_two_gpus} ${splittable})

# The recorded runs under other flags. `make test` replays a sample, and `make test-all` all of them.
function(replay_variant name)
  paddle_test(${name} LABELS slow ${ARGN})
  paddle_test(${name}_sample LABELS sample ${ARGN} --every 11)
endfunction()

replay_variant(recorded_unoptimized COMMAND ${replay_runs} --flags=--optimize=false)
replay_variant(recorded_two_replicas COMMAND ${replay_runs} --flags=--trainer_count=2 ${splittable})
replay_variant(recorded_same_bits COMMAND ${replay_runs} --threads 1,8)
replay_variant(recorded_openblas COMMAND ${replay_runs} --flags=--blas=openblas core/*)
replay_variant(recorded_on_test_gpu TEST_GPU COMMAND ${replay_runs} ${on_gpu})
replay_variant(recorded_on_two_test_gpus TEST_GPU
               COMMAND ${replay_runs} ${on_two_gpus} core/* evaluator/*)

# `make emulate` replays all of these, and `make test` a sample of the first.
set(on_four_gpus "--flags=--use_gpu=true --trainer_count=4")
replay_variant(recorded_emulated EMULATOR ORDER=backward COMMAND ${replay_runs} ${on_gpu})
paddle_test(recorded_emulated_without_cudnn LABELS slow EMULATOR ORDER=forward CUDNN=missing
            COMMAND ${replay_runs} ${on_gpu})
paddle_test(recorded_emulated_refusals LABELS slow EMULATOR CUDNN=refusing
            COMMAND ${replay_runs} ${on_gpu} image/*)
paddle_test(recorded_on_two_emulated LABELS slow EMULATOR CUDNN=missing
            COMMAND ${replay_runs} ${on_two_gpus} ${splittable})
paddle_test(recorded_on_four_emulated LABELS slow EMULATOR ORDER=forward
            COMMAND ${replay_runs} ${on_four_gpus} ${splittable})
set_property(TEST recorded_two_replicas_sample APPEND PROPERTY LABELS threads)

paddle_test(faults COMMAND ${Python_EXECUTABLE} tests/conformance/faults.py ${options})
paddle_test(stops
  COMMAND ${Python_EXECUTABLE} tests/stops.py --paddle ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/paddle --stops 6)

# pytest, and the commands that it starts, also have the packages of requirements.txt.
set(environment ${CMAKE_CURRENT_BINARY_DIR}/environment)
paddle_test(python_packages
  COMMAND tools/python_environment ${Python_EXECUTABLE} tests/requirements.txt ${environment})
set(Python_EXECUTABLE ${environment}/bin/python)
# In two parts, so that no core is left idle at the end.
set(pytest ${Python_EXECUTABLE} -P -m pytest -q)
paddle_test(python_top_level COMMAND ${pytest} --ignore-glob=tests/*/test_*.py)
paddle_test(python_folders COMMAND ${pytest} --ignore-glob=tests/test_*.py)
set_tests_properties(python_packages PROPERTIES FIXTURES_SETUP python_packages)
# The long ones start first.
set_tests_properties(python_top_level python_folders PROPERTIES FIXTURES_REQUIRED python_packages COST 1000)
set_tests_properties(python_packages PROPERTIES COST 2000)
set_tests_properties(recorded PROPERTIES COST 500)
