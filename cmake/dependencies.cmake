# Every library comes from the system; scripts/packages.sh has the names of Debian's packages.
# kerf-config.cmake.in finds those that are not headers alone again, for users of the installed libraries.
if(KERF_WITH_CLIENT)
  find_package(Threads REQUIRED)
  find_package(PkgConfig REQUIRED)
  find_package(Boost 1.81 REQUIRED CONFIG)
  find_package(nlohmann_json REQUIRED CONFIG)
  pkg_check_modules(sodium REQUIRED IMPORTED_TARGET libsodium)
  find_path(KERF_FLATBUFFERS_INCLUDE flatbuffers/flatbuffers.h REQUIRED)
  find_program(KERF_FLATC flatc REQUIRED)
endif()

if(KERF_WITH_SERVER)
  find_package(box2d 2.4.1 REQUIRED CONFIG)
  find_package(CLI11 REQUIRED CONFIG)
  find_package(PNG REQUIRED)
  find_package(spdlog REQUIRED CONFIG)
  # Built as C++, its errors unwind by exceptions, and so run our destructors.
  pkg_check_modules(lua REQUIRED IMPORTED_TARGET lua5.4-c++)
  pkg_check_modules(prometheus REQUIRED IMPORTED_TARGET prometheus-cpp-core)
  pkg_check_modules(tomlplusplus REQUIRED IMPORTED_TARGET tomlplusplus)
  pkg_check_modules(xxhash REQUIRED IMPORTED_TARGET libxxhash)
  pkg_check_modules(zstd REQUIRED IMPORTED_TARGET libzstd)
endif()

set(KERF_HEADER_ONLY Boost::headers CLI11::CLI11 nlohmann_json::nlohmann_json)
