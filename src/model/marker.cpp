#include "model/marker.hpp"

#include <fmt/format.h>

#include "util/json.hpp"
#include "util/pattern.hpp"

namespace backhaul {
namespace {

constexpr std::string_view marker_start = "<!-- backhaul:backport ";
constexpr std::string_view marker_end = " -->";
constexpr std::string_view block_start = "<!-- backhaul:details ";

/// The text before and after a body's marker.
std::pair<std::string_view, std::string_view> around_marker(std::string_view body) {
  const size_t start = body.rfind(marker_start);
  const size_t end = body.find(marker_end, start);
  return {body.substr(0, start), end == std::string_view::npos ? "" : body.substr(end + marker_end.size())};
}

/// It has a digest of the opening words, which tells whether a person has edited them.
std::string block_comment(std::string_view opening) {
  // 64-bit FNV-1a. Bodies outlive a build, and std::hash differs between standard libraries.
  uint64_t digest = 0xcbf29ce484222325U;
  for (const char byte : trim(opening)) digest = (digest ^ static_cast<unsigned char>(byte)) * 0x100000001b3U;
  return fmt::format("{}{:x}{}", block_start, digest, marker_end);
}

}  // namespace

std::optional<Marker> read_marker(std::string_view body) {
  const size_t start = body.rfind(marker_start);
  if (start == std::string_view::npos) return std::nullopt;
  body.remove_prefix(start + marker_start.size());
  try {
    const auto json = Json::parse(body.substr(0, body.find(marker_end)));
    return Marker{operation_name.parse(json.at("command").get<std::string>()).value_or(Operation::unknown),
                  json.at("target"),
                  json.at("prs"),
                  json.at("commits"),
                  json.at("base"),
                  json.at("head"),
                  json.value("by_person", false),
                  json.value("unfinished", false),
                  json.value("needs_metadata", false),
                  json.value("needs_review", false),
                  json.value("auto_merge", false),
                  json.value("signoff", false),
                  json.value("had_auto_merge", false),
                  json.value("unpicked", Strings())};
  } catch (const Json::exception&) {
    return std::nullopt;
  }
}

std::string with_marker(std::string_view body, const Marker& marker) {
  const auto [before, after] = around_marker(body);
  const std::string json = dump({{"format", 1},
                                 {"command", operation_name(marker.operation)},
                                 {"target", marker.target},
                                 {"prs", marker.prs},
                                 {"commits", marker.commits},
                                 {"base", marker.base},
                                 {"head", marker.head},
                                 {"by_person", marker.by_person},
                                 {"unfinished", marker.unfinished},
                                 {"needs_metadata", marker.needs_metadata},
                                 {"needs_review", marker.needs_review},
                                 {"auto_merge", marker.auto_merge},
                                 {"signoff", marker.signoff},
                                 {"had_auto_merge", marker.had_auto_merge},
                                 {"unpicked", marker.unpicked}});
  // A branch's name could otherwise close the comment.
  return std::string(trim(before))
      .append("\n\n")
      .append(marker_start)
      .append(replace_all(json, ">", "\\u003e"))
      .append(marker_end)
      .append(after);
}

std::string make_body(std::string_view opening, std::string_view details, const Marker& marker) {
  return fmt::format("{}\n\n{}\n\n{}", trim(opening), block_comment(opening), with_marker(details, marker));
}

std::string with_details(std::string_view body, const std::function<std::string(std::string_view)>& rewrite) {
  const std::string_view before = around_marker(body).first;
  const size_t end = before.find(marker_end, before.rfind(block_start));
  if (end == std::string_view::npos) return std::string(body);
  const size_t start = end + marker_end.size();
  return fmt::format("{}\n\n{}\n\n{}", body.substr(0, start), trim(rewrite(before.substr(start))),
                     body.substr(before.size()));
}

std::string keep_edits(std::string_view old, std::string_view fresh) {
  const auto [before, after] = around_marker(old);
  const size_t start = before.rfind(block_start);
  const std::string_view opening = before.substr(0, start);
  if (start == std::string_view::npos || before.substr(start).starts_with(block_comment(opening)))
    return std::string(fresh).append(after);
  return std::string(opening).append(fresh.substr(fresh.rfind(block_start))).append(after);
}

std::vector<long> backported_pulls(const PullRequest& pull) {
  if (const auto marker = read_marker(pull.body)) return marker->prs;
  if (pull.is_downstream) return {};  // A number there may be that repository's own.
  static const Pattern claim(R"((?mi)^Backport of ((?:#\d+(?:, | and | & )?)+))");
  static const Pattern number(R"(\d{1,9})");
  std::vector<long> numbers;
  if (const auto found = claim.find(pull.body)) {
    for (const auto& digits : number.find_all((*found)[1])) numbers.push_back(*parse_number(digits[0]));
  }
  return numbers;
}

bool is_untouched(const PullRequest& pull) {
  const auto marker = read_marker(pull.body);
  return marker && marker->head == pull.head_commit && !marker->by_person;
}

}  // namespace backhaul
