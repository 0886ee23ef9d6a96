# Each NameFuzzer.cpp becomes the program NameFuzzer. See doc/internals/architecture.md.
function(paddle_fuzzer name)
  add_executable(${name}Fuzzer ${name}Fuzzer.cpp)
  target_link_libraries(${name}Fuzzer PRIVATE ${ARGN} -fsanitize=fuzzer)
endfunction()

paddle_fuzzer(Table paddle_data)
paddle_fuzzer(Schema paddle_data)
paddle_fuzzer(SimpleData paddle_data)
paddle_fuzzer(ProtoData paddle_data)
paddle_fuzzer(ParameterFile paddle_parameter)
paddle_fuzzer(MergedModel paddle_parameter)
paddle_fuzzer(ResumeFile paddle_optimizer paddle_checkpoint)
paddle_fuzzer(Checkpoint paddle_checkpoint)
