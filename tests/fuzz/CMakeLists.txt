# Every build runs the seeds and the kept inputs as tests. The preset `fuzz` also makes a NAME_fuzz of each target.
kerf_test(fuzz kerf_fuzz_targets)
target_compile_definitions(fuzz_test PRIVATE KERF_FUZZ_KEPT="${CMAKE_CURRENT_SOURCE_DIR}/kept")
