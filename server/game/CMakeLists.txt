kerf_schema(arena arena.fbs)
kerf_schema(match match.fbs)
kerf_library(game FOLDERS simulation modes
             PUBLIC kerf_protocol PRIVATE kerf_aiming kerf_physics kerf_arena_schema kerf_match_schema)
