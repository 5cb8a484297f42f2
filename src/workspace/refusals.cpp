#include "workspace/refusals.hpp"

#include <fmt/format.h>

#include <set>

#include "util/paths.hpp"
#include "util/pattern.hpp"
#include "workspace/script_words.hpp"

namespace backhaul::workspace {
namespace {

constexpr size_t most_paths = 20000;

/// The paths that a text speaks of, sorted by what the view does with them.
class WantedPaths {
public:
  explicit WantedPaths(const Refusals& of)
      : view_(of.view), has_mounts_(of.has_mounts), home_(lookup(of.environment, "HOME").value_or("/")) {}

  void add_all_in(std::string_view line) {
    static const Pattern full_path(R"re((?:^|[\s'"`=:(<>\[]|\xE2\x80\x98)(~?/[\w.+@~/-]*[\w+@-]))re");
    static const Pattern read_only("(?i)read-only file system|EROFS");
    static const Pattern denied("(?i)permission denied|EACCES");
    static const Pattern writing(
        "(?i)cannot (?:create|touch|write)|(?:failed|unable) to (?:create|write)|mkdir");
    const auto all = full_path.find_all(line);
    for (const auto& found : all) {
      const std::string text(found[1]);
      const fs::path path = plain_path(text.starts_with('~') ? home_.string() + text.substr(1) : text);
      if (!has_mounts_ && denied.matches(line) && is_split(path.parent_path()))
        add_once(split_, as_listed(path.parent_path()));
      // An earlier path in the line is the program or script that complains.
      const bool was_refused = &found == &all.back() && !is_own(path) &&
                               (read_only.matches(line) || (!has_mounts_ && denied.matches(line)));
      if (seen_.size() < most_paths && seen_.emplace(path, was_refused).second)
        add(on_the_machine(path), was_refused, writing.matches(line));
    }
  }

  [[nodiscard]] Strings advice() const {
    Strings advice;
    if (!to_read_.empty())
      advice.push_back(
          fmt::format("the sandbox hides {}, unless `sandbox.read` lists it", summarise(to_read_, 3)));
    if (!to_write_.empty()) {
      advice.push_back(fmt::format("the sandbox lets nothing write to {}, unless `sandbox.write` lists it",
                                   summarise(to_write_, 3)));
    }
    if (!split_.empty()) {
      advice.push_back(
          fmt::format("Landlock lets nothing make files in {}, which holds your clone, your home folder or "
                      "a cache; that needs bubblewrap, or `sandbox: false`",
                      summarise(split_, 3)));
    }
    return advice;
  }

private:
  /// Whether the policy lets it write to a folder that holds something hidden.
  [[nodiscard]] bool is_split(const fs::path& folder) const {
    const Mount* top = view_.mount_at(folder);
    return top != nullptr && top->kind == Mount::Kind::write && top->shows_own_place() &&
           std::ranges::any_of(view_.mounts, [&](const Mount& mount) {
             return !mount.shows_own_place() && mount.target != folder && is_within(mount.target, folder);
           });
  }

  /// Whether it lies in a folder that the command may write, and is no link out of that.
  [[nodiscard]] bool is_own(const fs::path& path) const {
    return std::ranges::any_of(view_.mounts, [&](const Mount& mount) {
      return mount.kind == Mount::Kind::write && is_within(path, mount.source) &&
             is_within(real_path(path), real_path(mount.source));
    });
  }

  /// Under Landlock, a command knows the home folder by the path of the one that stands in for it.
  [[nodiscard]] fs::path on_the_machine(const fs::path& path) const {
    for (const auto& mount : view_.mounts) {
      if (mount.target == home_ && mount.is_stand_in() && is_within(path, mount.source))
        return plain_path(home_ / path.lexically_relative(mount.source));
    }
    return path;
  }

  /// Whether the view has anything at that path, be it in a folder that stands in for another.
  [[nodiscard]] bool is_there(const fs::path& path) const {
    const Mount* top = view_.mount_at(path);
    const auto lies_below = [&](const Mount& mount) {
      return !mount.hides() && is_within(mount.target, path);
    };
    if (std::ranges::any_of(view_.mounts, lies_below)) return true;
    return top != nullptr && !top->hides() && path_exists(top->source / path.lexically_relative(top->target));
  }

  void add(const fs::path& path, bool was_refused, bool is_written) {
    const bool is_device = is_within(path, "/dev") && !is_within(path, "/dev/shm");
    if (is_within(path, "/proc") || (is_device && !was_refused) || is_own(path)) return;
    fs::path existing = path;
    while (!path_exists(existing)) existing = existing.parent_path();
    if (existing == "/" && !was_refused) return;
    const bool is_hidden = !is_there(existing);
    if (existing == path && is_hidden && !is_written) {
      add_once(to_read_, as_listed(path));
    } else if (was_refused || (is_hidden && is_written)) {
      add_once(to_write_, as_listed(existing == "/" || existing == home_ ? path : existing));
    }
  }

  [[nodiscard]] std::string as_listed(const fs::path& path) const {
    if (home_ == "/" || !is_within(path, home_)) return path;
    return "~/" + (path == home_ ? "" : path.lexically_relative(home_).string());
  }

  const View& view_;
  bool has_mounts_;
  fs::path home_;
  std::set<std::pair<fs::path, bool>> seen_;
  Strings to_read_;
  Strings to_write_;
  Strings split_;
};

}  // namespace

bool unsets(const std::string& script, const std::string& name) {
  return contains(script, name) &&
         Pattern(R"((?:\bunset(?: +[\w-]+)* +|\benv .*-u *))" + Pattern::escape(name) + R"(\b)")
             .matches(script);
}

Strings Refusals::named_in(std::string_view text) const {
  static const Pattern no_network(
      "(?i)network is unreachable|ENETUNREACH|could not resolve|name resolution|EAI_AGAIN|connection "
      "refused");
  static const Pattern needs_root(R"((?i)\bsudo: |no new privileges|are you root)");
  static const Pattern no_identity("(?:Author|Committer) identity unknown");
  if (!view.confined) return {};
  WantedPaths paths(*this);
  static const Pattern home(R"(\$\{?HOME\}?/)");
  const std::string with_tildes = home.replace(std::string(text), "~/");
  for (const auto line : split_lines(with_tildes)) paths.add_all_in(line);
  if (no_identity.matches(text)) {
    for (const char* settings : {"~/.gitconfig", "~/.config/git/config"}) paths.add_all_in(settings);
  }
  Strings advice = paths.advice();
  if (!view.network && no_network.matches(text))
    advice.emplace_back("the sandbox has no network, unless `sandbox.network` is true");
  if (needs_root.matches(text))
    advice.emplace_back("nothing can act as root in the sandbox, which `sandbox: false` turns off");
  return advice;
}

Strings Refusals::secrets_missed_in(std::string_view text) const {
  static const Pattern refused_login(
      R"((?i)unauthori[sz]ed|\bE?40[17]\b.*\bauth|authentication (?:failed|required)|\(publickey\))");
  if (withheld.empty()) return {};
  const Strings named =
      withheld_in(join(words_reached_from(script, {}, directory), " ") + "\n" + std::string(text));
  return named.empty() && refused_login.matches(text) ? withheld : named;
}

Strings Refusals::withheld_in(std::string_view text) const {
  Strings named;
  for (const auto& name : withheld) {
    if (contains(text, name) && Pattern(R"(\b)" + Pattern::escape(name) + R"(\b)").matches(text))
      named.push_back(name);
  }
  return named;
}

Strings Refusals::explaining(std::string_view output) const {
  Strings advice = named_in(output);
  // A command such as `test -e` fails without a word.
  if (advice.empty()) advice = named_in(join(words_reached_from(script, environment, directory), "\n"));
  if (const Strings missed = secrets_missed_in(output); !missed.empty())
    advice.push_back(
        fmt::format("it does not get {}, unless its `secrets` names that", summarise(missed, 3)));
  return advice;
}

}  // namespace backhaul::workspace
