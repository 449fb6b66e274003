kerf_library(link)
