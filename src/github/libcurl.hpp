#pragma once

#include <curl/curl.h>

namespace backhaul::github {

/// libcurl's functions. It brings some thirty other libraries, and linking them all is half of a run's
/// start-up, so it is loaded when the first request needs it.
struct Libcurl {
  decltype(&curl_easy_init) easy_init;
  decltype(&curl_easy_cleanup) easy_cleanup;
  decltype(&curl_easy_reset) easy_reset;
  decltype(&curl_easy_setopt) easy_setopt;
  decltype(&curl_easy_perform) easy_perform;
  decltype(&curl_easy_getinfo) easy_getinfo;
  decltype(&curl_easy_strerror) easy_strerror;
  decltype(&curl_easy_escape) easy_escape;
  decltype(&curl_slist_append) slist_append;
  decltype(&curl_slist_free_all) slist_free_all;
  decltype(&curl_free) free;
};

/// Throws a system error if it is not installed.
const Libcurl& libcurl();

}  // namespace backhaul::github
