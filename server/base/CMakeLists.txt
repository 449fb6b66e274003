kerf_library(base PUBLIC kerf_netcode Threads::Threads)
set_source_files_properties(build.cpp PROPERTIES
  COMPILE_DEFINITIONS KERF_BUILD_NAME="kerf ${PROJECT_VERSION} ${CMAKE_SYSTEM_PROCESSOR}")
