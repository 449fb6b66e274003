# Each folder is one library, and links run one way: from the end of this file to its start.
add_subdirectory(geometry)
if(KERF_WITH_CLIENT)
  add_subdirectory(aiming)
endif()
if(NOT KERF_WITH_SERVER)
  return()
endif()
foreach(folder base physics game settings arenas tiled playtest replay storage net host web agones serve cli)
  add_subdirectory(${folder})
endforeach()

add_library(kerf_server INTERFACE)
add_library(kerf::server ALIAS kerf_server)
target_link_libraries(kerf_server INTERFACE kerf_cli kerf_playtest kerf_game kerf_geometry)
# A mode is part of a match, which must give the same bits in every build.
target_compile_options(kerf_server INTERFACE $<$<COMPILE_LANGUAGE:CXX>:-ffp-contract=off>)
