cmake_minimum_required(VERSION 3.16)
project(player LANGUAGES CXX)

if(NOT TARGET kerf::client)  # It is there already when kerf is part of the same build.
  find_package(kerf REQUIRED COMPONENTS client)
endif()

add_executable(kerf-player main.cpp)
target_link_libraries(kerf-player PRIVATE kerf::client)
