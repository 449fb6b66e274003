kerf_test(playtest kerf_playtest kerf_game)
target_compile_definitions(playtest_test PRIVATE KERF_TEST_FOLDER="${CMAKE_CURRENT_SOURCE_DIR}")
