add_library(teams_mode STATIC teams_mode.cpp)
target_include_directories(teams_mode PUBLIC .)
target_link_libraries(teams_mode PUBLIC kerf_game)

add_executable(kerf-teams main.cpp)
target_link_libraries(kerf-teams PRIVATE teams_mode kerf_cli)
