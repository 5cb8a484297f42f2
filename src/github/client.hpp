#pragma once

#include <functional>
#include <mutex>
#include <nlohmann/json_fwd.hpp>
#include <optional>

#include "github/http.hpp"
#include "github/pacer.hpp"
#include "github/site.hpp"
#include "util/error.hpp"
#include "util/json.hpp"
#include "util/progress.hpp"

namespace backhaul::github {

/// GitHub answered, and said no.
class Refusal : public Error {
public:
  Refusal(long status, const std::string& message, std::string hint)
      : Error(ErrorKind::forge, message, std::move(hint)), status_(status) {}

  [[nodiscard]] long status() const { return status_; }

private:
  long status_;
};

struct Request {
  std::string method = "GET";
  /// From the repository (`pulls/1`), from the API's root if it starts with a slash, or a whole URL.
  std::string path;
  std::string body;
  /// Takes what it needs from the answer. If that is not of the shape it expects, the request counts as
  /// failed and is tried again, so it must leave nothing half done.
  std::function<void(const Json&)> read;
  /// For a request that must not happen twice: after a failure that leaves its fate unknown, finds out
  /// whether it took effect.
  std::function<bool()> took_effect;
};

/// Sends requests one at a time, from any thread. It retries what is transient, waits out rate limits,
/// follows redirects, and gives the token to no other origin.
class Client {
public:
  Client(Site site, const Environment& environment, Progress& progress);

  [[nodiscard]] const Site& site() const { return site_; }

  /// Throws `Refusal` for a 4xx answer, and a GitHub error when it gives up.
  Response send(const Request& request);
  /// Like a GET through `send`, but 404 gives false.
  bool find(const std::string& path, const std::function<void(const Json&)>& read);
  /// Gives `read` the array of each page, or the one under `key`, until it returns false.
  void pages(const std::string& path, const std::function<bool(const Json&)>& read,
             const std::string& key = "");
  /// Throws `Refusal` for errors that arrive with status 200 too.
  void graphql(const std::string& query, const Json& variables);

private:
  Response exchange(const Request& request);
  /// Waits if `response` is a rate limit, and says whether it was.
  bool wait_out_limit(const Response& response, int earlier_waits);

  Site site_;
  Progress& progress_;
  std::chrono::seconds longest_wait_;
  std::mutex mutex_;
  Http http_;
  Pacer pacer_;
};

}  // namespace backhaul::github
