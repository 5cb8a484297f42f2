#include "github/libcurl.hpp"

#include <dlfcn.h>

#include "util/error.hpp"

namespace backhaul::github {

const Libcurl& libcurl() {
  static const Libcurl loaded = [] {
    void* library = dlopen("libcurl.so.4", RTLD_LAZY);
    if (library == nullptr) throw Error(ErrorKind::system, dlerror(), "Install curl, which brings libcurl.");
    const auto bind = [&]<typename Function>(Function& function, const char* name) {
      function = reinterpret_cast<Function>(dlsym(library, name));
    };
    Libcurl functions{};
    bind(functions.easy_init, "curl_easy_init");
    bind(functions.easy_cleanup, "curl_easy_cleanup");
    bind(functions.easy_reset, "curl_easy_reset");
    bind(functions.easy_setopt, "curl_easy_setopt");
    bind(functions.easy_perform, "curl_easy_perform");
    bind(functions.easy_getinfo, "curl_easy_getinfo");
    bind(functions.easy_strerror, "curl_easy_strerror");
    bind(functions.easy_escape, "curl_easy_escape");
    bind(functions.slist_append, "curl_slist_append");
    bind(functions.slist_free_all, "curl_slist_free_all");
    bind(functions.free, "curl_free");
    return functions;
  }();
  return loaded;
}

}  // namespace backhaul::github
