# Adds every C++ file under a folder to a target. A unity build compiles each directory as one unit,
# which parses the heavy third-party headers once a directory and keeps a cold build short.
function(backhaul_sources target folder)
  file(GLOB_RECURSE files CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/${folder}/*.cpp)
  foreach(file IN LISTS files)
    cmake_path(GET file PARENT_PATH directory)
    string(MAKE_C_IDENTIFIER ${directory} group)
    set_source_files_properties(${file} PROPERTIES UNITY_GROUP ${group})
  endforeach()
  target_sources(${target} PRIVATE ${files})
  set_target_properties(${target} PROPERTIES UNITY_BUILD_MODE ${BACKHAUL_UNITY_MODE})
endfunction()
