#include "http/client.hpp"

#include <fmt/chrono.h>

#include "util/interrupt.hpp"
#include "util/pattern.hpp"

namespace backhaul::http {
namespace {

constexpr int max_attempts = 5;
constexpr int max_limit_waits = 5;
constexpr int max_redirects = 5;
constexpr int max_pages = 1000;

/// The time so many seconds from now.
std::string time_in(long seconds) {
  return fmt::format("{:%Y-%m-%d %H:%M:%S} UTC",
                     fmt::gmtime(std::time(nullptr) + std::min(seconds, 86400L * 365)));
}

/// A date in a header, in seconds since 1970.
std::optional<long> parse_date(const std::string& text) {
  std::tm time{};
  if (strptime(text.c_str(), "%a, %d %b %Y %H:%M:%S GMT", &time) == nullptr) return std::nullopt;
  return timegm(&time);
}

/// How many seconds to wait, if the answer is a rate limit.
std::optional<long> wait_for_limit(const Request& request, const Response& response, int earlier_waits) {
  const bool is_graphql_error = request.is_graphql && response.status == 200;
  if (response.status != 429 && response.status != 403 && !is_graphql_error) return std::nullopt;
  const std::string said = lower(complaint(response.body));
  const bool said_so = contains(said, "rate limit") || contains(said, "abuse detection") ||
                       (is_graphql_error && contains(response.body, "\"RATE_LIMIT"));
  const std::string retry_after = response.header("retry-after");
  // GraphQL counts points, so its limit is also reached while a few are left.
  const bool exhausted =
      response.header("x-ratelimit-remaining") == "0" || (is_graphql_error && !contains(said, "secondary"));
  if (!said_so && response.status != 429 && (is_graphql_error || (retry_after.empty() && !exhausted)))
    return std::nullopt;
  if (const auto seconds = parse_number(retry_after)) return seconds;
  auto end = parse_date(retry_after);
  if (!end && exhausted) end = parse_number(response.header("x-ratelimit-reset"));
  if (!end) return 60L << earlier_waits;
  // By the server's clock, which this machine's need not agree with.
  return std::max(*end - parse_date(response.header("date")).value_or(std::time(nullptr)), 0L) + 1;
}

}  // namespace

std::string complaint(const std::string& body) {
  const Json answer = Json::parse(body, nullptr, false);
  if (!answer.is_object()) return std::string(truncate(first_line(trim(body)), 200));
  Strings parts;
  const auto add = [&](const Json& item) {
    const Json& text = item.is_object() && item.contains("message") ? item["message"] : item;
    parts.push_back(text.is_string() ? text.get<std::string>() : text.dump());
  };
  if (answer.contains("message")) add(answer);
  for (const auto& error : answer.value("errors", Json::array())) add(error);
  return std::string(truncate(join(parts, ": "), 1000));
}

Client::Client(Service service, const Environment& environment, Progress& progress)
    : service_(std::move(service)),
      progress_(progress),
      longest_wait_(longest_wait(environment)),
      connection_(service_.ca_path),
      pacer_(number_in(environment, "BACKHAUL_WRITES_PER_MINUTE", service_.writes_per_minute)) {}

std::string Client::advice(const Request& request, const Response& refusal) const {
  if (service_.token.empty()) return "There is no token. " + service_.how_to_log_in;
  if (refusal.status == 401) return "The token is wrong or has expired. " + service_.how_to_log_in;
  if (std::string special = service_.advise(request, refusal); !special.empty()) return special;
  if (refusal.status == 404)
    return fmt::format("Check that it exists in {} and that the token can see it.", service_.repository);
  return fmt::format("Correct what {} reports, then run the same command again.", service_.name);
}

Response Client::exchange(const Request& request) {
  const std::lock_guard lock(mutex_);
  std::string url = request.path;
  if (!url.starts_with("http://") && !url.starts_with("https://")) {
    const bool rooted = url.starts_with('/');
    url = service_.api + (rooted ? url : "/repos/" + service_.repository + (url.empty() ? "" : "/" + url));
  }
  if (request.method != "GET") {
    const auto wait = std::chrono::ceil<std::chrono::milliseconds>(pacer_.reserve(Pacer::Clock::now()));
    if (wait > longest_wait_) throw out_of_quota(wait.count() / 1000);
    if (wait > std::chrono::seconds(2)) {
      progress_.note(fmt::format("waiting {} s to stay within {}'s limit on writes", wait.count() / 1000,
                                 service_.name));
    }
    pause_for(wait);
  }
  const std::string body =
      request.body.is_null() ? "" : request.body.dump(-1, ' ', false, Json::error_handler_t::replace);
  for (int redirects = 0;; ++redirects) {
    Strings headers = service_.headers;
    headers.emplace_back("Expect:");
    if (!body.empty()) headers.emplace_back("Content-Type: application/json");
    if (!service_.token.empty() && origin_of(url) == origin_of(service_.api)) {
      headers.push_back("Authorization: Bearer " + service_.token);
    }
    Response response = connection_.send(request.method, url, headers, body);
    progress_.detail(fmt::format("{} {} -> {}", request.method, url, response.status));
    const std::string location = response.header("location");
    if (response.status / 100 != 3 || location.empty()) return response;
    if (redirects == max_redirects) {
      throw Error(ErrorKind::outage, fmt::format("{} keeps being redirected", request.path),
                  "Check GITHUB_API_URL and any proxy.");
    }
    url = location.starts_with('/') ? origin_of(url).append(location) : location;
  }
}

Error Client::out_of_quota(long seconds) const {
  return {ErrorKind::rate_limit,
          fmt::format("{}'s rate limit is used up; it resets at {}", service_.name, time_in(seconds)),
          service_.token.empty()
              ? "The limit without a token is much lower. " + service_.how_to_log_in
              : "Run the same command after that; it carries on where it stopped. BACKHAUL_MAX_WAIT "
                "sets how many seconds backhaul may wait."};
}

bool Client::wait_out_limit(const Request& request, const Response& response, int earlier_waits) {
  const auto seconds = wait_for_limit(request, response, earlier_waits);
  if (!seconds) return false;
  if (earlier_waits == max_limit_waits || *seconds > longest_wait_.count()) throw out_of_quota(*seconds);
  progress_.note(
      fmt::format("{}'s rate limit is reached; waiting until {}", service_.name, time_in(*seconds)));
  pause_for(std::chrono::seconds(*seconds));
  return true;
}

bool Client::has_room_for(size_t writes) {
  const std::lock_guard lock(mutex_);
  return pacer_.has_room_for(writes, Pacer::Clock::now());
}

Response Client::send(const Request& request) {
  const std::string what =
      fmt::format("{} {}", request.method, request.path.substr(0, request.path.find('?')));
  for (int attempt = 1, limit_waits = 0;;) {
    Response response = exchange(request);
    if (response.untrusted) {
      throw Error(
          ErrorKind::outage,
          fmt::format("cannot verify the certificate of {}: {}", service_.api, response.body),
          "If it comes from a private CA, name the CA's file in SSL_CERT_FILE or in git's http.sslCAInfo.");
    }
    if (wait_out_limit(request, response, limit_waits)) {
      ++limit_waits;
      continue;
    }
    std::string failure = response.status == 0
                              ? response.body
                              : fmt::format("HTTP {}: {}", response.status, complaint(response.body));
    if (response.status / 100 == 2) {
      try {
        if (request.read) request.read(response.status == 204 ? Json() : Json::parse(response.body));
        return response;
      } catch (const Json::exception& error) {
        failure = fmt::format("the answer is not what {} documents ({})", service_.name,
                              truncate(error.what(), 200));
      }
    } else if (response.status / 100 == 3 || response.status / 100 == 4) {
      throw Refusal(response.status, fmt::format("{} refused {}: {}", service_.name, what, failure),
                    advice(request, response));
    }
    pause_for(std::chrono::milliseconds(50 << attempt));
    if (request.took_effect && request.took_effect()) return response;
    if (++attempt > max_attempts) {
      throw Error(
          ErrorKind::outage,
          fmt::format("{} failed {} times at {}: {}", what, max_attempts, service_.api, failure),
          fmt::format("Check the network and {}'s status, then run the same command again.", service_.name));
    }
  }
}

void Client::remove(const std::string& path) {
  unless_refused({404}, [&] { return send({"DELETE", path}); });
}

void Client::pages(const std::string& path, const std::function<bool(const Json&)>& read,
                   const std::string& key) {
  static const Pattern next_link(R"re(<([^>]*)>\s*;\s*rel="next")re");
  const std::string first = path + (contains(path, "?") ? "&" : "?") + service_.page_size;
  std::string next = first;
  long seen = 0;
  for (int page = 1; page <= max_pages; ++page) {
    bool more = true;
    size_t count = 0;
    const auto read_page = [&](const Json& answer) {
      const Json& items = key.empty() ? answer : answer.at(key);
      // Gitea writes an empty list under a key as null. Anything else that is no array throws.
      count = !key.empty() && items.is_null() ? 0 : items.get_ref<const Json::array_t&>().size();
      more = read(items);
    };
    const Response response = send({.path = next, .read = read_page});
    const std::string links = response.header("link");
    const auto link = next_link.find(links);
    seen += static_cast<long>(count);
    const bool falls_short = count > 0 && seen < parse_number(response.header("x-total-count")).value_or(0);
    if (!more || (!link && !falls_short)) return;
    next = link ? std::string((*link)[1]) : fmt::format("{}&page={}", first, page + 1);
  }
  throw Error(ErrorKind::outage, fmt::format("the list at {} has more than {} pages", path, max_pages),
              "Narrow the request.");
}

}  // namespace backhaul::http
