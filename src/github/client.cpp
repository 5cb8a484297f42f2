#include "github/client.hpp"

#include <fmt/chrono.h>

#include <nlohmann/json.hpp>

#include "github/rate_limit.hpp"
#include "util/interrupt.hpp"
#include "util/pattern.hpp"

namespace backhaul::github {
namespace {

constexpr int max_attempts = 5;
constexpr int max_limit_waits = 5;
constexpr int max_redirects = 5;
constexpr int max_pages = 1000;

long setting(const Environment& environment, const std::string& name, long fallback) {
  const auto text = lookup(environment, name);
  const auto value = text ? parse_number(*text) : fallback;
  if (!value)
    throw Error(ErrorKind::usage, fmt::format("{} is not a whole number", name), "Correct it or unset it.");
  return *value;
}

/// The message of an error answer and of each entry of its `errors`.
std::string complaint(const std::string& body) {
  const Json answer = Json::parse(body, nullptr, false);
  if (!answer.is_object()) return std::string(truncate(first_line(trim(body)), 200));
  Strings parts;
  const auto add = [&](const Json& item) {
    const Json& text = item.is_object() && item.contains("message") ? item["message"] : item;
    parts.push_back(text.is_string() ? text.get<std::string>() : dump(text));
  };
  if (answer.contains("message")) add(answer);
  for (const auto& error : answer.value("errors", Json::array())) add(error);
  return std::string(truncate(join(parts, ": "), 1000));
}

std::string refusal_hint(const Response& response, const Site& site) {
  if (site.token.empty()) return "There is no token. Set GH_TOKEN, or log in with `gh auth login`.";
  if (response.status == 401)
    return "The token is wrong or has expired. Set GH_TOKEN, or log in with `gh auth login`.";
  if (contains(response.body, "not permitted to create")) {
    return "Turn on 'Allow GitHub Actions to create and approve pull requests' in the repository's settings, "
           "or use an App token.";
  }
  const std::string needed = response.header("x-accepted-github-permissions");
  if (response.status == 403) {
    return fmt::format(
        "The token lacks a permission{}. A `pull_request` run from a fork gets a read-only token: run on "
        "`push` or `pull_request_target`.",
        needed.empty() ? "" : " (" + needed + ")");
  }
  if (response.status == 404)
    return fmt::format("Check that it exists in {} and that the token can see it.", site.repository);
  return "Correct what GitHub reports, then run the same command again.";
}

}  // namespace

Client::Client(Site site, const Environment& environment, Progress& progress)
    : site_(std::move(site)),
      progress_(progress),
      longest_wait_(setting(environment, "BACKHAUL_MAX_WAIT", 900)),
      pacer_(setting(environment, "BACKHAUL_WRITES_PER_MINUTE", Pacer::github_writes_per_minute)) {}

Response Client::exchange(const Request& request) {
  const std::lock_guard lock(mutex_);
  std::string url = request.path;
  if (!url.starts_with("http://") && !url.starts_with("https://")) {
    const bool rooted = url.starts_with('/');
    url = site_.api + (rooted ? url : "/repos/" + site_.repository + (url.empty() ? "" : "/" + url));
  }
  if (request.method != "GET") {
    const auto wait = std::chrono::ceil<std::chrono::milliseconds>(pacer_.reserve(Pacer::Clock::now()));
    if (wait > std::chrono::seconds(2)) {
      progress_.note(
          fmt::format("waiting {} s to stay within GitHub's limit on writes", wait.count() / 1000));
    }
    pause_for(wait);
  }
  for (int redirects = 0;; ++redirects) {
    // Later versions of the API drop `merge_commit_sha`.
    Strings headers{"Accept: application/vnd.github+json", "X-GitHub-Api-Version: 2022-11-28", "Expect:"};
    if (!request.body.empty()) headers.emplace_back("Content-Type: application/json");
    if (!site_.token.empty() && origin_of(url) == origin_of(site_.api)) {
      headers.push_back("Authorization: Bearer " + site_.token);
    }
    Response response = http_.send(request.method, url, headers, request.body);
    progress_.detail(fmt::format("{} {} -> {}", request.method, url, response.status));
    const std::string location = response.header("location");
    if (response.status / 100 != 3 || location.empty()) return response;
    if (redirects == max_redirects) {
      throw Error(ErrorKind::forge, fmt::format("{} keeps being redirected", request.path),
                  "Check GITHUB_API_URL and any proxy.");
    }
    url = location.starts_with('/') ? origin_of(url).append(location) : location;
  }
}

bool Client::wait_out_limit(const Response& response, int earlier_waits) {
  const auto retry_after = parse_number(response.header("retry-after"));
  const bool exhausted = response.header("x-ratelimit-remaining") == "0";
  const bool said_so = contains(lower(truncate(response.body, 2000)), "rate limit");
  if (response.status != 429 && (response.status != 403 || !(retry_after || exhausted || said_so)))
    return false;
  const std::time_t now = std::time(nullptr);
  const auto reset = parse_number(response.header("x-ratelimit-reset"));
  const long seconds = retry_after          ? *retry_after
                       : exhausted && reset ? std::max(*reset - now, 0L) + 1
                                            : 60L << earlier_waits;
  const std::string until =
      fmt::format("{:%Y-%m-%d %H:%M:%S} UTC", fmt::gmtime(now + std::min(seconds, 86400L * 365)));
  if (earlier_waits == max_limit_waits || seconds > longest_wait_.count()) {
    throw RateLimited(
        fmt::format("GitHub's rate limit is used up; it resets at {}", until),
        site_.token.empty()
            ? "Set GH_TOKEN, or log in with `gh auth login`: the limit without a token is 60 an hour."
            : "Run the same command after that; it carries on where it stopped. BACKHAUL_MAX_WAIT "
              "sets how many seconds backhaul may wait.");
  }
  progress_.note(fmt::format("GitHub's rate limit is reached; waiting until {}", until));
  pause_for(std::chrono::seconds(seconds));
  return true;
}

Response Client::send(const Request& request) {
  const std::string what =
      fmt::format("{} {}", request.method, request.path.substr(0, request.path.find('?')));
  for (int attempt = 1, limit_waits = 0;;) {
    Response response = exchange(request);
    if (wait_out_limit(response, limit_waits)) {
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
        failure = fmt::format("the answer is not what GitHub documents ({})", truncate(error.what(), 200));
      }
    } else if (response.status / 100 == 3 || response.status / 100 == 4) {
      throw Refusal(response.status, fmt::format("GitHub refused {}: {}", what, failure),
                    refusal_hint(response, site_));
    }
    pause_for(std::chrono::milliseconds(50 << attempt));
    if (request.took_effect && request.took_effect()) return response;
    if (++attempt > max_attempts) {
      throw Error(ErrorKind::forge,
                  fmt::format("{} failed {} times at {}: {}", what, max_attempts, site_.api, failure),
                  "Check the network and GitHub's status, then run the same command again.");
    }
  }
}

bool Client::find(const std::string& path, const std::function<void(const Json&)>& read) {
  try {
    send({.path = path, .read = read});
    return true;
  } catch (const Refusal& refusal) {
    if (refusal.status() != 404) throw;
    return false;
  }
}

void Client::pages(const std::string& path, const std::function<bool(const Json&)>& read,
                   const std::string& key) {
  static const Pattern next_link(R"re(<([^>]*)>\s*;\s*rel="next")re");
  std::string next = path + (contains(path, "?") ? "&" : "?") + "per_page=100";
  for (int page = 0; page < max_pages; ++page) {
    bool more = true;
    const auto read_page = [&](const Json& answer) {
      const Json& items = key.empty() ? answer : answer.at(key);
      static_cast<void>(items.get_ref<const Json::array_t&>());  // Throws unless it is an array.
      more = read(items);
    };
    const std::string links = send({.path = next, .read = read_page}).header("link");
    const auto link = next_link.find(links);
    if (!more || !link) return;
    next = (*link)[1];
  }
  throw Error(ErrorKind::forge, fmt::format("the list at {} has more than {} pages", path, max_pages),
              "Narrow the request.");
}

void Client::graphql(const std::string& query, const Json& variables) {
  send({"POST", site_.graphql, dump({{"query", query}, {"variables", variables}}), [](const Json& answer) {
          if (answer.contains("errors"))
            throw Refusal(200, "GitHub refused: " + complaint(dump(answer)), "Do it on GitHub.");
          static_cast<void>(answer.at("data"));
        }});
}

}  // namespace backhaul::github
