kerf_schema(mechanics mechanics.fbs)
kerf_schema(arena arena.fbs)
kerf_schema(match match.fbs)
target_link_libraries(kerf_arena_schema INTERFACE kerf_mechanics_schema)
target_link_libraries(kerf_match_schema INTERFACE kerf_mechanics_schema)
kerf_library(game FOLDERS simulation modes script
             PUBLIC kerf_protocol PRIVATE kerf_aiming kerf_physics kerf_arena_schema kerf_match_schema
                                          PkgConfig::lua nlohmann_json::nlohmann_json)
