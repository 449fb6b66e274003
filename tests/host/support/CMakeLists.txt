kerf_library(sim_world PUBLIC kerf_host kerf_bots)
target_compile_definitions(kerf_sim_world PRIVATE KERF_TEST_DATA="${PROJECT_SOURCE_DIR}/tests/data")
