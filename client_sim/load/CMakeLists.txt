kerf_library(load PUBLIC kerf_bots PRIVATE CLI11::CLI11 nlohmann_json::nlohmann_json Threads::Threads)
target_compile_definitions(kerf_load PRIVATE KERF_VERSION="${PROJECT_VERSION}")
# These run once, and compile in half the time without the optimiser.
set_source_files_properties(flags.cpp json.cpp PROPERTIES COMPILE_OPTIONS -O0)

add_executable(kerf-sim main.cpp)
target_link_libraries(kerf-sim PRIVATE kerf_load)
