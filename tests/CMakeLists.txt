find_package(GTest REQUIRED CONFIG)
find_package(benchmark REQUIRED CONFIG)
find_package(rapidcheck REQUIRED CONFIG)
find_package(GEOS REQUIRED CONFIG)
include(GoogleTest)

# kerf_test(NAME libs...): this folder's sources as the program NAME_test.
function(kerf_test name)
  file(GLOB sources CONFIGURE_DEPENDS *.cpp)
  add_executable(${name}_test ${sources})
  target_link_libraries(${name}_test PRIVATE ${ARGN} GTest::gmock GTest::gtest_main)
  target_compile_definitions(${name}_test PRIVATE KERF_TEST_DATA="${PROJECT_SOURCE_DIR}/tests/data")
  # Tests spend their time in the libraries, and compile twice as fast without the optimiser.
  target_compile_options(${name}_test PRIVATE -O0)
  set_target_properties(${name}_test PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/tests/bin")
  gtest_discover_tests(${name}_test DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60 TEST_PREFIX "${name}.")
endfunction()

# kerf_bench(NAME libs...): this folder's sources as the program NAME_bench, which `./run bench` runs.
add_custom_target(benchmarks)
function(kerf_bench name)
  file(GLOB sources CONFIGURE_DEPENDS *.cpp)
  add_executable(${name}_bench ${sources})
  target_link_libraries(${name}_bench PRIVATE ${ARGN} benchmark::benchmark)
  set_target_properties(${name}_bench PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bench")
  add_dependencies(benchmarks ${name}_bench)
endfunction()

# The example mode, without the rest of kerf::server, which is slow to build.
add_library(teams_mode STATIC ../examples/teams/teams_mode.cpp)
target_include_directories(teams_mode PUBLIC ../examples/teams)
target_link_libraries(teams_mode PUBLIC kerf_game)

# The folders here mirror the tree.
file(GLOB_RECURSE lists CONFIGURE_DEPENDS */CMakeLists.txt)
list(REMOVE_ITEM lists "${CMAKE_CURRENT_LIST_FILE}")
list(FILTER lists EXCLUDE REGEX "/tests/data/released/")
foreach(list IN LISTS lists)
  get_filename_component(folder "${list}" DIRECTORY)
  add_subdirectory("${folder}")
endforeach()
