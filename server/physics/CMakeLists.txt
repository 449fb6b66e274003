kerf_library(physics PUBLIC kerf_geometry PRIVATE box2d::box2d)
