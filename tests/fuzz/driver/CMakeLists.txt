if(NOT KERF_SANITIZE MATCHES "fuzzer")
  return()
endif()

add_custom_target(fuzzers)
foreach(name arena channel checkpoint cut dense http lua netcode poses replay session sprite websocket)
  add_executable(${name}_fuzz main.cpp)
  target_compile_definitions(${name}_fuzz PRIVATE KERF_FUZZ_TARGET=${name}_target)
  target_link_libraries(${name}_fuzz PRIVATE kerf_fuzz_targets)
  # libFuzzer walks every counter after each input, so those of the code that a target never calls must go.
  target_link_options(${name}_fuzz PRIVATE -fsanitize=fuzzer -fuse-ld=bfd LINKER:--gc-sections,-z,start-stop-gc)
  set_target_properties(${name}_fuzz PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/fuzz")
  add_dependencies(fuzzers ${name}_fuzz)
endforeach()
