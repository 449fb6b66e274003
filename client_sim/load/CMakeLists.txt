kerf_library(load PUBLIC kerf_bots
             PRIVATE kerf_settings Boost::headers CLI11::CLI11 nlohmann_json::nlohmann_json Threads::Threads)
set_source_files_properties(flags.cpp json.cpp PROPERTIES COMPILE_DEFINITIONS KERF_VERSION="${PROJECT_VERSION}")
# These run once, or a few times a second, and compile in half the time without the optimiser.
set_source_files_properties(
  capacity.cpp compare.cpp display.cpp door.cpp flags.cpp html.cpp json.cpp plan.cpp program.cpp report.cpp
  run.cpp scenario.cpp server_watch.cpp swarm.cpp timeline.cpp verdict.cpp PROPERTIES COMPILE_OPTIONS -O0)
# Beast needs its calls inlined, and little else.
set_source_files_properties(websockets.cpp PROPERTIES COMPILE_OPTIONS -O1)

get_filename_component(folder ../scenarios ABSOLUTE)
file(GLOB scenarios CONFIGURE_DEPENDS "${folder}/*.toml")
kerf_embed(kerf_load shipped_scenarios "${folder}" ${scenarios})

add_executable(kerf-sim main.cpp)
target_link_libraries(kerf-sim PRIVATE kerf_load)
