# Run by CPack: copies the shared libraries of `binary` into lib/backhaul, each with its licence.
# Those that the system, git and libcurl bring stay the system's, so that TLS gets its updates.
file(GET_RUNTIME_DEPENDENCIES EXECUTABLES ${binary} RESOLVED_DEPENDENCIES_VAR libraries
  PRE_EXCLUDE_REGEXES "^ld-" "^lib(c|m|gcc_s|stdc\\+\\+|z|pcre2-8|crypto|ssl|gssapi_krb5|krb5)\\.so")

foreach(library IN LISTS libraries)
  cmake_path(GET library FILENAME name)
  file(REAL_PATH ${library} real)
  file(INSTALL ${real} DESTINATION ${CMAKE_INSTALL_PREFIX}/lib/backhaul RENAME ${name})

  cmake_path(GET real FILENAME real_name)
  execute_process(COMMAND dpkg-query --search */${real_name} OUTPUT_VARIABLE owner COMMAND_ERROR_IS_FATAL ANY)
  string(REGEX MATCH "^[^:]+" package ${owner})
  file(REAL_PATH /usr/share/doc/${package}/copyright licence)
  file(INSTALL ${licence} DESTINATION ${CMAKE_INSTALL_PREFIX}/share/doc/backhaul/bundled RENAME ${package}.copyright)
endforeach()
