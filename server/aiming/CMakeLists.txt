kerf_library(aiming PUBLIC kerf_geometry kerf_protocol)
