kerf_library(bots PUBLIC kerf_client kerf_link)
