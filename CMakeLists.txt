cmake_minimum_required(VERSION 3.25)
project(kerf VERSION 0.1.0 LANGUAGES CXX
        DESCRIPTION "An authoritative server for multiplayer cutting games")

option(KERF_TESTS "Build the tests and the benchmarks" OFF)
option(KERF_PAGE "Build the browser page into the server; it needs node and npm" ON)
option(KERF_WERROR "Treat warnings as errors" OFF)
set(KERF_SANITIZE "" CACHE STRING "Sanitizers to build with, such as address,undefined")

include(cmake/toolchain.cmake)
include(cmake/dependencies.cmake)
include(cmake/targets.cmake)
include(cmake/embed.cmake)

add_subdirectory(protocol)
add_subdirectory(server)
add_subdirectory(client_sim)

if(KERF_TESTS)
  enable_testing()
  add_subdirectory(examples/teams)
  add_subdirectory(tests)
endif()
