kerf_library(playtest PRIVATE kerf_arenas kerf_game)
