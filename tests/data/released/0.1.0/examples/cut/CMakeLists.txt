cmake_minimum_required(VERSION 3.16)
project(cut LANGUAGES CXX)

if(NOT TARGET kerf::geometry)  # It is there already when kerf is part of the same build.
  find_package(kerf REQUIRED COMPONENTS geometry)
endif()

add_executable(kerf-cut main.cpp)
target_link_libraries(kerf-cut PRIVATE kerf::geometry)
