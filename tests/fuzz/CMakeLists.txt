# Each NameFuzzer.cpp becomes the program NameFuzzer. `make fuzz` runs them.
function(paddle_fuzzer name)
  add_executable(${name}Fuzzer ${name}Fuzzer.cpp)
  target_link_libraries(${name}Fuzzer PRIVATE ${ARGN} -fsanitize=fuzzer)
  if(NOT PADDLE_FUZZ)  # The target is then there only for clang-tidy.
    set_target_properties(${name}Fuzzer PROPERTIES EXCLUDE_FROM_ALL ON)
  endif()
endfunction()

paddle_fuzzer(Table paddle_data)
paddle_fuzzer(Schema paddle_data)
paddle_fuzzer(SimpleData paddle_data)
paddle_fuzzer(ProtoData paddle_data)
paddle_fuzzer(ParameterFile paddle_parameter)
paddle_fuzzer(MergedModel paddle_parameter)
paddle_fuzzer(ResumeFile paddle_optimizer paddle_checkpoint)
paddle_fuzzer(Checkpoint paddle_checkpoint)
