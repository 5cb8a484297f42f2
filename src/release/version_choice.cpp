#include "release/version_choice.hpp"

#include <fmt/format.h>

namespace backhaul::release {
namespace {

using versions::ComponentState;
using versions::Tagged;
using versions::Version;

std::string command_for(const ComponentState& state, std::string_view name, const std::string& version) {
  return fmt::format("backhaul {} {} {} --to {}", name, shell_quote(state.component().name),
                     shell_quote(version), shell_quote(state.branch()));
}

/// Whether asking for `part` can give this version: `minor` gives 1.3.0, but never 1.3.1 or 1.3.0rc1.
bool can_follow(versions::Part part, const Version& version) {
  for (size_t at = static_cast<size_t>(part) + 1; at < version.numbers.size(); ++at) {
    if (version.numbers[at] != 0) return false;
  }
  return !version.is_pre_release();
}

/// `patch`, or the first version of a line that has no release yet.
std::string likely_request(ComponentState& state) {
  const std::string& line = state.line();
  if (line.empty() || state.last_tag([&](const Tagged& tag) { return tag.version.is_on(line); }))
    return "patch";
  Strings numbers = split(line, '.');
  if (numbers.size() < 3) numbers.resize(3, "0");
  return join(numbers, ".");
}

Version count_from_tags(ComponentState& state, forge::Forge* forge, const std::string& request,
                        Strings& warnings) {
  const auto part = versions::part_name.parse(request);
  const auto is_on_line = [&](const Tagged& tag) { return tag.version.is_on(state.line()); };
  // A rerun of `release NAME patch` must not count on from the tag that it made.
  const auto here = state.last_tag([&](const Tagged& tag) {
    return tag.commit == state.tip() && is_on_line(tag) && (!part || can_follow(*part, tag.version));
  });
  if (here) return here->version;
  if (!part) {
    throw Error(
        ErrorKind::usage,
        fmt::format("the version of {} comes from tags, so it has to be named", state.component().name),
        fmt::format("Run `{}`, or give minor, major or a version.",
                    command_for(state, "release", likely_request(state))));
  }
  Version next = state.resolve(request);
  const auto last = state.last_tag(is_on_line);
  if (!last || forge == nullptr || !can_follow(*part, last->version)) return next;

  // Once the branch has moved, the same words could mean a rerun or the next release.
  const auto its_release = forge->find_release(last->name);
  const std::string finish = command_for(state, "release", last->version.text);
  if (its_release && its_release->draft) {
    throw Error(
        ErrorKind::refused,
        fmt::format("the release of {} is still a draft, and {} has moved on", last->name, state.branch()),
        fmt::format("Run `{} --publish` to finish it, or `{}` to make the next.", finish,
                    command_for(state, "release", next.text)));
  }
  if (!its_release && last->is_annotated())
    warnings.push_back(fmt::format("{} has no release; `{}` drafts one", last->name, finish));
  return next;
}

Version version_for(ComponentState& state, forge::Forge* forge, const std::string& request,
                    Strings& warnings) {
  const auto named = versions::parse_version(request);
  const auto& written = state.written();
  if (named && (!written || state.tag_of(*named))) return *named;
  if (!written) return count_from_tags(state, forge, request, warnings);
  if (request.empty() || named == written) return *written;
  throw Error(
      ErrorKind::refused,
      fmt::format("the files of {} say {} on {}", state.component().name, written->text, state.branch()),
      fmt::format("Leave the version out to release that, or first run `{}`.",
                  command_for(state, "bump", request)));
}

}  // namespace

Choice choose_version(ComponentState& state, forge::Forge* forge, const std::string& request) {
  Strings warnings;
  const Version version = version_for(state, forge, request, warnings);
  const auto tag = state.tag_of(version);
  tag ? state.require_on_line(version) : state.require_available(version);
  const std::string name = tag ? tag->name : state.tag_name(version);
  const auto release = forge != nullptr ? forge->find_release(name) : std::nullopt;
  if (!tag || tag->commit == state.tip()) return {version, name, state.tip(), tag, release, warnings};

  // A lightweight tag is not from an earlier run, so it is the bump that is missing.
  const bool is_done = forge == nullptr || (release ? !release->draft : !tag->is_annotated());
  if (!state.is_on_branch(*tag) || (is_done && request.empty())) {
    throw Error(ErrorKind::refused,
                fmt::format("{} is on {}, not on the tip of {}, and a tag is never moved", name,
                            tag->commit.brief(), state.branch()),
                fmt::format("Take a new version, as with `{}`.",
                            command_for(state, state.written() ? "bump" : "release", "patch")));
  }
  return {version, name, tag->commit, tag, release, warnings};
}

}  // namespace backhaul::release
