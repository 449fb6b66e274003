kerf_library(geometry)
