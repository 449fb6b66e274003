file(GENERATE OUTPUT "${PROJECT_BINARY_DIR}/bench/server_bench" CONTENT
"#!/bin/sh
export KERF_TEST_SERVER='$<TARGET_FILE:kerf>' KERF_TEST_SIM='$<TARGET_FILE:kerf-sim>'
export PYTHONPATH='${PROJECT_SOURCE_DIR}/tests/python'
exec python3 -B '${CMAKE_CURRENT_SOURCE_DIR}/server_bench.py' \"$@\"
" FILE_PERMISSIONS OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)
add_dependencies(benchmarks kerf kerf-sim)
