# An include names a file as it lies in the checkout. Only kerf's own targets have the checkout on their path,
# since folder names such as server/ would clash with a game's own.
include_directories("${PROJECT_SOURCE_DIR}")
set(KERF_GENERATED_DIR "${PROJECT_BINARY_DIR}/generated")
file(MAKE_DIRECTORY "${KERF_GENERATED_DIR}/schemas")

# kerf_library(NAME [FOLDERS subfolders...] [PUBLIC libs...] [PRIVATE libs...]): the sources of this folder and
# those subfolders, but main.cpp, as kerf_NAME.
function(kerf_library name)
  cmake_parse_arguments(arg "" "" "FOLDERS;PUBLIC;PRIVATE" ${ARGN})
  list(TRANSFORM arg_FOLDERS APPEND "/*.cpp")
  file(GLOB sources CONFIGURE_DEPENDS *.cpp ${arg_FOLDERS})
  list(FILTER sources EXCLUDE REGEX "/main\\.cpp$")
  add_library(kerf_${name} STATIC ${sources})
  target_link_libraries(kerf_${name} PUBLIC kerf_units ${arg_PUBLIC})
  foreach(library IN LISTS arg_PRIVATE)
    # What has only headers is compiled in by now, so users of the installed library need not have it.
    if(library IN_LIST KERF_HEADER_ONLY OR library MATCHES "_schema$")
      set(library "$<BUILD_INTERFACE:${library}>")
    endif()
    target_link_libraries(kerf_${name} PRIVATE "${library}")
  endforeach()
endfunction()

# kerf_schema(NAME FILE): the target kerf_NAME_schema, which gives "schemas/<stem>_generated.h".
function(kerf_schema name file)
  get_filename_component(stem "${file}" NAME_WE)
  set(header "${KERF_GENERATED_DIR}/schemas/${stem}_generated.h")
  add_custom_command(
    OUTPUT "${header}"
    COMMAND "${KERF_FLATC}" --cpp --scoped-enums -o "${KERF_GENERATED_DIR}/schemas"
            "${CMAKE_CURRENT_SOURCE_DIR}/${file}"
    DEPENDS "${file}" VERBATIM)
  add_library(kerf_${name}_schema INTERFACE "${header}")
  target_include_directories(kerf_${name}_schema SYSTEM INTERFACE
                             "$<BUILD_INTERFACE:${KERF_GENERATED_DIR}>" "${KERF_FLATBUFFERS_INCLUDE}")
  add_dependencies(kerf_generated kerf_${name}_schema)
endfunction()

# All generated sources, which the linter needs without a build.
add_custom_target(kerf_generated)
