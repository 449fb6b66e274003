cmake_minimum_required(VERSION 3.16)
project(teams LANGUAGES CXX)

if(NOT TARGET kerf::server)  # It is there already when kerf is part of the same build.
  find_package(kerf REQUIRED COMPONENTS server)
endif()

add_library(teams_rules STATIC teams_mode.cpp)
target_link_libraries(teams_rules PUBLIC kerf::server)

add_executable(kerf-teams main.cpp)
target_link_libraries(kerf-teams PRIVATE teams_rules)

enable_testing()
add_executable(teams-test test/main.cpp)
target_link_libraries(teams-test PRIVATE teams_rules)
add_test(NAME examples.teams COMMAND teams-test "${CMAKE_CURRENT_SOURCE_DIR}/test/two_crates.toml")
