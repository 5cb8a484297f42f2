# Links libgit2 into the program, with the network libraries that it needs and backhaul never uses.
#
# A package cannot carry those as shared libraries. A process has one library of each name, so a bundled
# libssh2 would also serve the system's libcurl, which may need a newer one. Nor can a package rely on the
# system's libssh2, which Ubuntu does not install. Linked in and not exported, they affect nobody else.
#
# Sets libgit2_link, and lists the archives in libgit2_archives. A conda environment has no archives.
include(CheckCXXSourceCompiles)

set(libgit2_link PkgConfig::libgit2)
set(libgit2_archives "")
if(NOT BACKHAUL_STATIC_LIBGIT2 OR NOT EXISTS ${libgit2_LIBDIR}/libgit2.a)
  return()
endif()

block(PROPAGATE libgit2_link libgit2_archives)
  set(archives "")
  foreach(name git2 ssh2 mbedtls mbedx509 mbedcrypto http_parser)
    if(name IN_LIST libgit2_STATIC_LIBRARIES)
      list(APPEND archives ${libgit2_LIBDIR}/lib${name}.a)
    endif()
  endforeach()
  list(TRANSFORM archives REPLACE ".*/(.*)" "-Wl,--exclude-libs,\\1" OUTPUT_VARIABLE hidden)
  # The rest are libraries that git and libcurl need too, so every system has them.
  set(link ${archives} ${hidden} -l:libgssapi_krb5.so.2 -l:libcrypto.so.3 -lpcre2-8 -lz)

  set(CMAKE_REQUIRED_LIBRARIES ${link})
  check_cxx_source_compiles("#include <git2.h>\nint main() { return git_libgit2_init(); }" libgit2_links_statically)
  if(libgit2_links_statically)
    set(libgit2_link ${link})
    set(libgit2_archives ${archives})
  endif()
endblock()
