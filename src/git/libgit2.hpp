#pragma once

#include <git2.h>

#include <cerrno>
#include <memory>
#include <new>
#include <string>

#include "util/error.hpp"

/// The one place that wraps libgit2's C conventions. Only sources in this folder include it.
namespace backhaul::git {

template <auto Free>
struct Deleter {
  template <typename T>
  void operator()(T* handle) const {
    Free(handle);
  }
};

template <typename T, auto Free>
using Handle = std::unique_ptr<T, Deleter<Free>>;

inline void check(int code, std::string_view action) {
  if (code >= 0) return;
  const git_error* error = git_error_last();
  if (errno == ENOMEM || (error != nullptr && error->klass == GIT_ERROR_NOMEMORY)) throw std::bad_alloc();
  throw Error(ErrorKind::git,
              "cannot " + std::string(action) + ": " + (error != nullptr ? error->message : "unknown cause"),
              "Check the free disk space and `git fsck`, then run again.");
}

/// Calls a function that returns a handle through its first parameter.
template <auto Free, typename T, typename... Parameters, typename... Arguments>
Handle<T, Free> acquire(std::string_view action, int (*function)(T**, Parameters...),
                        Arguments... arguments) {
  T* handle = nullptr;
  check(function(&handle, arguments...), action);
  return Handle<T, Free>(handle);
}

/// Start-up loads the system's certificates, so it waits until a repository is opened.
inline void start_libgit2() {
  static const int started = [] {
    const int code = git_libgit2_init();
    // A partial clone's trees name blobs that it does not have.
    git_libgit2_opts(GIT_OPT_ENABLE_STRICT_OBJECT_CREATION, 0);
    git_libgit2_opts(GIT_OPT_ENABLE_STRICT_HASH_VERIFICATION, 0);
    // A folder that is too large to be cached would be read again for each file in it.
    git_libgit2_opts(GIT_OPT_SET_CACHE_OBJECT_LIMIT, GIT_OBJECT_TREE, size_t{16} << 20U);
    git_libgit2_opts(GIT_OPT_SET_CACHE_MAX_SIZE, ssize_t{12} << 20U);
    // Mapped parts of packs count as memory in use, and a long history touches most of a pack.
    git_libgit2_opts(GIT_OPT_SET_MWINDOW_SIZE, size_t{4} << 20U);
    git_libgit2_opts(GIT_OPT_SET_MWINDOW_MAPPED_LIMIT, size_t{32} << 20U);
    return code;
  }();
  check(started, "start libgit2");
}

}  // namespace backhaul::git
