# What `cmake --install` puts in place, and the packages that CPack makes of it.

# The binary writes its own man page and completions, so they cannot drift from its help.
set(share ${CMAKE_BINARY_DIR}/share)
add_custom_command(TARGET backhaul POST_BUILD
  COMMAND ${CMAKE_COMMAND} -E make_directory ${share}
  COMMAND backhaul manual > ${share}/backhaul.1
  COMMAND backhaul completion bash > ${share}/backhaul.bash
  COMMAND backhaul completion zsh > ${share}/backhaul.zsh
  COMMAND backhaul completion fish > ${share}/backhaul.fish
  COMMAND ${CMAKE_COMMAND} -E create_symlink backhaul ${CMAKE_BINARY_DIR}/git-backhaul)

set(CMAKE_INSTALL_DEFAULT_COMPONENT_NAME program)
install(TARGETS backhaul)
install(FILES ${CMAKE_BINARY_DIR}/git-backhaul TYPE BIN)
foreach(name backhaul git-backhaul)
  install(FILES ${share}/backhaul.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1 RENAME ${name}.1)
  install(FILES ${share}/backhaul.bash DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions RENAME ${name})
  install(FILES ${share}/backhaul.zsh DESTINATION ${CMAKE_INSTALL_DATADIR}/zsh/vendor-completions RENAME _${name})
  install(FILES ${share}/backhaul.fish DESTINATION ${CMAKE_INSTALL_DATADIR}/fish/vendor_completions.d RENAME ${name}.fish)
endforeach()
install(FILES README.md LICENSE TYPE DOC)
install(DIRECTORY docs policy TYPE DOC)

# Packages carry the libraries whose versions differ between distributions. DT_RPATH, unlike
# DT_RUNPATH, also applies to what those libraries need.
# The build gets the same path, since CMake would otherwise reserve room for it with empty entries, and
# those load libraries from the current folder.
set_target_properties(backhaul PROPERTIES
  INSTALL_RPATH "$ORIGIN/../lib/backhaul" INSTALL_RPATH_USE_LINK_PATH ON BUILD_WITH_INSTALL_RPATH ON)
target_link_options(backhaul PRIVATE LINKER:--disable-new-dtags)
install(CODE "set(binary \"$<TARGET_FILE:backhaul>\")
  set(libcurl \"$<TARGET_FILE:CURL::libcurl>\")
  set(archives \"${libgit2_archives}\")" COMPONENT libraries EXCLUDE_FROM_ALL)
install(SCRIPT cmake/BundleLibraries.cmake COMPONENT libraries EXCLUDE_FROM_ALL)

set(CPACK_GENERATOR TGZ DEB)
set(CPACK_INSTALL_CMAKE_PROJECTS ${CMAKE_BINARY_DIR} backhaul program / ${CMAKE_BINARY_DIR} backhaul libraries /)
set(CPACK_PACKAGE_FILE_NAME backhaul-${PROJECT_VERSION}-linux-${CMAKE_SYSTEM_PROCESSOR})
set(CPACK_PACKAGE_CONTACT "backhaul maintainers")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION vcs)
set(CPACK_DEBIAN_PACKAGE_DESCRIPTION
  "Backports labelled pull requests to release branches, reruns code generation,\nbuilds and tests the result, and opens it on GitHub.")
set(CPACK_DEBIAN_PACKAGE_DEPENDS "git (>= 1:2.39), libcurl4, libssl3, libgssapi-krb5-2, libc6 (>= 2.36), libstdc++6 (>= 12), ca-certificates, bubblewrap")
set(CPACK_VERBATIM_VARIABLES ON)
include(CPack)
