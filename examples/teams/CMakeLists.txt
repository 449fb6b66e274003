cmake_minimum_required(VERSION 3.16)
project(teams LANGUAGES CXX)

if(NOT TARGET kerf::server)  # It is there already when kerf itself builds this.
  find_package(kerf REQUIRED COMPONENTS server)
endif()

add_executable(kerf-teams main.cpp teams_mode.cpp)
target_link_libraries(kerf-teams PRIVATE kerf::server)
