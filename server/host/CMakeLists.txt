kerf_library(host PUBLIC kerf_arenas kerf_game kerf_netcode kerf_protocol kerf_replay Threads::Threads
             PRIVATE Boost::headers PkgConfig::prometheus PkgConfig::sodium)
set_source_files_properties(build.cpp PROPERTIES
  COMPILE_DEFINITIONS KERF_BUILD_NAME="kerf ${PROJECT_VERSION} ${CMAKE_SYSTEM_PROCESSOR}")
