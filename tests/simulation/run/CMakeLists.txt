kerf_library(simulation_run PUBLIC kerf_sim_world)

add_executable(soak main.cpp)
target_link_libraries(soak PRIVATE kerf_simulation_run)
set_target_properties(soak PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/tests/bin")
