kerf_library(cli PRIVATE kerf_arenas kerf_client kerf_geometry kerf_playtest kerf_serve kerf_storage kerf_tiled
                         CLI11::CLI11 nlohmann_json::nlohmann_json)
set_source_files_properties(command_line.cpp PROPERTIES
  COMPILE_DEFINITIONS KERF_VERSION="${PROJECT_VERSION}" COMPILE_OPTIONS -O0)

add_executable(kerf main.cpp)
target_link_libraries(kerf PRIVATE kerf_cli)

file(GLOB starter CONFIGURE_DEPENDS starter/*)
kerf_embed(kerf_cli starter_files "${PROJECT_SOURCE_DIR}/server" ${starter}
           "${PROJECT_SOURCE_DIR}/server/game/script/kerf.d.lua")
