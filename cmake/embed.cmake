# kerf_embed(TARGET NAME BASE FILES...): compiles FILES into TARGET, which declares this in a header of its own:
#
#   namespace kerf { std::span<const std::pair<std::string_view, std::string_view>> NAME(); }
#
# Each pair is a file's path from the folder BASE, and its bytes. Paths in FILES are absolute, and may be
# the outputs of custom commands in the calling folder.
if(NOT CMAKE_SCRIPT_MODE_FILE)
  function(kerf_embed target name base)
    set(source "${CMAKE_CURRENT_BINARY_DIR}/generated/${name}.cpp")
    add_custom_command(
      OUTPUT "${source}"
      COMMAND "${CMAKE_COMMAND}" "-DSOURCE=${source}" "-DNAME=${name}" "-DBASE=${base}" "-DFILES=${ARGN}"
              -P "${CMAKE_CURRENT_FUNCTION_LIST_FILE}"
      DEPENDS ${ARGN} "${CMAKE_CURRENT_FUNCTION_LIST_FILE}"
      COMMENT "Embedding ${name}" VERBATIM)
    target_sources(${target} PRIVATE "${source}")
    set_source_files_properties("${source}" PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
  endfunction()
  return()
endif()

# The rest runs at build time. A string literal compiles many times faster than a list of numbers.
set(entries "")
foreach(path IN LISTS FILES)
  file(RELATIVE_PATH key "${BASE}" "${path}")
  file(SIZE "${path}" size)
  file(READ "${path}" hex HEX)
  string(REGEX REPLACE ".." "\\\\x\\0" escaped "${hex}")
  string(APPEND entries "    {\"${key}\", {\"${escaped}\", ${size}}},\n")
endforeach()
file(WRITE "${SOURCE}" "// Written by cmake/embed.cmake.
#include <span>
#include <string_view>
#include <utility>

namespace kerf {

std::span<const std::pair<std::string_view, std::string_view>> ${NAME}() {
  static constexpr std::pair<std::string_view, std::string_view> kFiles[] = {
${entries}  };
  return kFiles;
}

}  // namespace kerf
")
