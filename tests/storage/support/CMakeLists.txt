kerf_library(memory_disk PUBLIC kerf_storage)
