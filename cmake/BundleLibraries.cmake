# Run by CPack: copies the shared libraries of `binary` into lib/backhaul, and the licences of those and of
# `archives`. Whatever `libcurl` loads stays the system's: TLS must get its updates, and a bundled copy would
# take the place of the one that the system's libcurl was built for.
cmake_policy(VERSION 3.25)
file(GET_RUNTIME_DEPENDENCIES LIBRARIES ${libcurl} RESOLVED_DEPENDENCIES_VAR for_libcurl)
file(GET_RUNTIME_DEPENDENCIES EXECUTABLES ${binary} RESOLVED_DEPENDENCIES_VAR libraries
  PRE_EXCLUDE_REGEXES "^ld-" "^lib(c|m|gcc_s|stdc\\+\\+|z|pcre2-8|crypto|ssl|curl|gssapi_krb5)\\.so")
list(TRANSFORM for_libcurl REPLACE ".*/" "")

function(install_licence library)
  file(REAL_PATH ${library} real)
  cmake_path(GET real FILENAME real_name)
  execute_process(COMMAND dpkg-query --search */${real_name} OUTPUT_VARIABLE owner COMMAND_ERROR_IS_FATAL ANY)
  string(REGEX MATCH "^[^:]+" package ${owner})
  file(REAL_PATH /usr/share/doc/${package}/copyright licence)
  file(INSTALL ${licence} DESTINATION ${CMAKE_INSTALL_PREFIX}/share/doc/backhaul/bundled RENAME ${package}.copyright)
endfunction()

foreach(library IN LISTS libraries)
  cmake_path(GET library FILENAME name)
  if(name IN_LIST for_libcurl)
    message(WARNING "The package needs the system's ${name}, which not every system has. See docs/development.md.")
    continue()
  endif()
  file(REAL_PATH ${library} real)
  file(INSTALL ${real} DESTINATION ${CMAKE_INSTALL_PREFIX}/lib/backhaul RENAME ${name})
  install_licence(${library})
endforeach()
foreach(archive IN LISTS archives)
  install_licence(${archive})
endforeach()
