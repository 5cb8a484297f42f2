#pragma once

#include <map>
#include <memory>
#include <string>

#include "util/text.hpp"

namespace backhaul::http {

struct Response {
  long status = 0;                             ///< 0 if no whole answer came; `body` then says why.
  std::map<std::string, std::string> headers;  ///< By lower-case name.
  std::string body;
  bool untrusted = false;  ///< No answer came because the server's certificate could not be verified.

  [[nodiscard]] std::string header(const std::string& name) const;
};

/// One kept-alive connection. It follows no redirect and repeats nothing.
class Connection {
public:
  /// `ca_path` is the file or folder of the certificates to trust; empty for the system's.
  explicit Connection(std::string ca_path);

  Response send(const std::string& method, const std::string& url, const Strings& headers,
                const std::string& body);

private:
  std::unique_ptr<void, void (*)(void*)> handle_;
  std::string ca_path_;
};

/// `text` as one segment of a path or one value of a query.
std::string url_encode(std::string_view text);
/// `scheme://host:port`, in lower case.
std::string origin_of(std::string_view url);

}  // namespace backhaul::http
