#include "http/connection.hpp"

#include <curl/curl.h>

#include <array>

#include "backhaul_version.hpp"
#include "util/files.hpp"
#include "util/interrupt.hpp"

namespace backhaul::http {
namespace {

constexpr size_t max_response_bytes = size_t{64} << 20U;

size_t take_body(char* data, size_t /*size*/, size_t count, void* target) {
  std::string& body = static_cast<Response*>(target)->body;
  body.append(data, count);
  return body.size() > max_response_bytes ? 0 : count;
}

int stop_if_interrupted(void* /*data*/, curl_off_t, curl_off_t, curl_off_t, curl_off_t) {
  return interrupted() ? 1 : 0;
}

}  // namespace

std::string Response::header(const std::string& name) const {
  const auto found = headers.find(name);
  return found == headers.end() ? "" : found->second;
}

Connection::Connection(std::string ca_path)
    : handle_(curl_easy_init(), curl_easy_cleanup), ca_path_(std::move(ca_path)) {}

Response Connection::send(const std::string& method, const std::string& url, const Strings& headers,
                          const std::string& body) {
  CURL* curl = handle_.get();
  curl_easy_reset(curl);
  std::unique_ptr<curl_slist, void (*)(curl_slist*)> list(nullptr, curl_slist_free_all);
  for (const auto& header : headers) list.reset(curl_slist_append(list.release(), header.c_str()));
  Response response;
  std::array<char, CURL_ERROR_SIZE> reason{};
  curl_easy_setopt(curl, CURLOPT_URL, url.c_str());
  curl_easy_setopt(curl, CURLOPT_PROTOCOLS_STR, "http,https");
  curl_easy_setopt(curl, CURLOPT_CUSTOMREQUEST, method.c_str());
  curl_easy_setopt(curl, CURLOPT_HTTPHEADER, list.get());
  curl_easy_setopt(curl, CURLOPT_USERAGENT, (std::string("backhaul/") + product_version).c_str());
  curl_easy_setopt(curl, CURLOPT_ACCEPT_ENCODING, "");
  curl_easy_setopt(curl, CURLOPT_NOSIGNAL, 1L);
  curl_easy_setopt(curl, CURLOPT_CONNECTTIMEOUT, 15L);
  curl_easy_setopt(curl, CURLOPT_TIMEOUT, 60L);
  curl_easy_setopt(curl, CURLOPT_ERRORBUFFER, reason.data());
  curl_easy_setopt(curl, CURLOPT_WRITEFUNCTION, take_body);
  curl_easy_setopt(curl, CURLOPT_WRITEDATA, &response);
  curl_easy_setopt(curl, CURLOPT_NOPROGRESS, 0L);
  curl_easy_setopt(curl, CURLOPT_XFERINFOFUNCTION, stop_if_interrupted);
  if (!ca_path_.empty())
    curl_easy_setopt(curl, fs::is_directory(ca_path_) ? CURLOPT_CAPATH : CURLOPT_CAINFO, ca_path_.c_str());
  if (!body.empty()) {
    // libcurl sends a request again by itself when a kept connection closes without an answer, which
    // would repeat a POST that took effect. A body that cannot be rewound makes it report the failure.
    curl_easy_setopt(curl, CURLOPT_POST, 1L);
    curl_easy_setopt(curl, CURLOPT_POSTFIELDSIZE, static_cast<long>(body.size()));
    curl_easy_setopt(
        curl, CURLOPT_READFUNCTION, +[](char* buffer, size_t size, size_t count, void* source) {
          auto& rest = *static_cast<std::string_view*>(source);
          const size_t copied = rest.copy(buffer, size * count);
          rest.remove_prefix(copied);
          return copied;
        });
  }
  std::string_view unsent = body;
  curl_easy_setopt(curl, CURLOPT_READDATA, &unsent);
  const CURLcode code = curl_easy_perform(curl);
  curl_easy_getinfo(curl, CURLINFO_RESPONSE_CODE, &response.status);
  for (curl_header* header = nullptr;
       (header = curl_easy_nextheader(curl, CURLH_HEADER, -1, header)) != nullptr;)
    response.headers[lower(header->name)] = trim(header->value);
  curl_easy_reset(curl);
  throw_if_interrupted();
  if (code == CURLE_SEND_FAIL_REWIND) return {.body = "the connection closed without an answer"};
  if (code == CURLE_OK) return response;
  return {.body = reason[0] != '\0' ? reason.data() : curl_easy_strerror(code),
          .untrusted = code == CURLE_PEER_FAILED_VERIFICATION || code == CURLE_SSL_CACERT_BADFILE};
}

std::string url_encode(std::string_view text) {
  if (text.empty()) return "";
  const std::unique_ptr<char, void (*)(void*)> encoded(
      curl_easy_escape(nullptr, text.data(), static_cast<int>(text.size())), curl_free);
  return encoded.get();
}

std::string origin_of(std::string_view url) {
  const size_t host = url.find("://");
  return host == std::string_view::npos ? "" : lower(url.substr(0, url.find_first_of("/?#", host + 3)));
}

}  // namespace backhaul::http
