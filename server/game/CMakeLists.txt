kerf_library(game PUBLIC kerf_protocol)
