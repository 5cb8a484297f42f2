#include "forge/site.hpp"

#include <fmt/format.h>

#include "http/connection.hpp"
#include "util/error.hpp"
#include "util/pattern.hpp"
#include "util/process.hpp"

namespace backhaul::forge {
namespace {

constexpr std::string_view enterprise_path = "/api/v3";

std::string without_final_slashes(std::string url) {
  return url.erase(url.find_last_not_of('/') + 1);
}

std::string api_of(const std::string& web) {
  if (web == "https://github.com" || web.ends_with(".ghe.com")) return replace_all(web, "://", "://api.");
  return web + std::string(enterprise_path);
}

std::string find_token(const std::string& web, const Environment& environment) {
  for (const char* name : {"GH_TOKEN", "GITHUB_TOKEN"}) {
    if (const auto token = lookup(environment, name)) return std::string(trim(*token));
  }
  if (!find_program("gh", environment)) return "";
  const Exit exit =
      run_process({.argv = {"gh", "auth", "token", "--hostname", web.substr(web.find("://") + 3)},
                   .environment = environment,
                   .timeout = std::chrono::seconds(20)});
  return exit.ok() ? std::string(first_line(exit.out)) : "";
}

}  // namespace

RemoteUrl parse_remote_url(std::string_view url) {
  static const Pattern with_scheme(
      R"(^([a-z+]+)://(?:[^/]*@)?([^/:]+|\[.*\])(:\d+)?(/.*)?/([^/]+/[^/]+?)(?:\.git)?/*$)");
  static const Pattern like_scp(R"(^()(?:[^/@]*@)?([^/:]+)():()/?(?:[^/].*/)?([^/]+/[^/]+?)(?:\.git)?/*$)");
  auto parts = with_scheme.find(url);
  if (!parts && !contains(url, "://")) parts = like_scp.find(url);
  if (!parts) return {};
  std::string host = lower((*parts)[2]);
  if (host == "ssh.github.com" || host == "www.github.com") host = "github.com";
  const std::string repository((*parts)[5]);
  if (!(*parts)[1].starts_with("http")) return {"https://" + host, repository};
  return {fmt::format("{}://{}{}", (*parts)[1], host, (*parts)[3]), repository, std::string((*parts)[4])};
}

Site locate(const std::string& repository, const std::string& /*kind*/, const RemoteUrl& remote,
            const Environment& environment) {
  Site site{.repository = repository.empty()
                              ? lookup(environment, "GITHUB_REPOSITORY").value_or(remote.repository)
                              : repository};
  static const Pattern full_name(R"(^[\w-][\w.-]*/[\w.-]+$)");
  if (!full_name.matches(site.repository)) {
    throw Error(ErrorKind::usage,
                site.repository.empty() ? "the remote's URL does not name a GitHub repository"
                                        : fmt::format("'{}' is not of the form OWNER/NAME", site.repository),
                "Pass --repo OWNER/NAME, or use --local to work without GitHub.");
  }
  site.api = without_final_slashes(
      lookup(environment, "GITHUB_API_URL").value_or(remote.web.empty() ? "" : api_of(remote.web)));
  const std::string origin = http::origin_of(site.api);
  if (origin.empty()) {
    throw Error(ErrorKind::usage, "neither the remote's URL nor GITHUB_API_URL says where the GitHub API is",
                "Set GITHUB_API_URL to its URL, or use --local to work without GitHub.");
  }
  site.web = without_final_slashes(
      lookup(environment, "GITHUB_SERVER_URL")
          .value_or(site.api.ends_with(enterprise_path) ? origin : replace_all(origin, "://api.", "://")));
  site.token = find_token(site.web, environment);
  if (site.token.find_first_of("\r\n") != std::string::npos) {
    throw Error(ErrorKind::usage, "the GitHub token has a line break in it",
                "Set GH_TOKEN to the token alone.");
  }
  return site;
}

std::string how_to_log_in(Kind kind) {
  return kind == Kind::github ? "Set GH_TOKEN, or log in with `gh auth login`."
                              : "Set GITEA_TOKEN to an access token from your settings on that server.";
}

Strings tokens_in(const Environment& environment) {
  Strings tokens;
  for (const char* name : {"GH_TOKEN", "GITHUB_TOKEN", "GH_ENTERPRISE_TOKEN", "GITHUB_ENTERPRISE_TOKEN",
                           "INPUT_GITHUB_TOKEN", "GITEA_TOKEN", "FORGEJO_TOKEN"}) {
    const std::string token(trim(lookup(environment, name).value_or("")));
    // Anything shorter is a stand-in that would also match ordinary text.
    if (token.size() >= 8) add_once(tokens, token);
  }
  return tokens;
}

}  // namespace backhaul::forge
