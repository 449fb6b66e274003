# Each folder is one library, and links run one way: from the end of this list to its start.
foreach(folder geometry physics game settings arenas replay host net web cli)
  add_subdirectory(${folder})
endforeach()
