kerf_library(geometry)
add_library(kerf::geometry ALIAS kerf_geometry)
