#include "steps/test_needs.hpp"

#include "util/pattern.hpp"

namespace backhaul::steps {
namespace {

/// The text of a line with so many of its neighbours.
std::string_view around(const std::vector<std::string_view>& lines, size_t at, size_t before, size_t after) {
  return {lines[at - std::min(at, before)].begin(), lines[std::min(at + after, lines.size() - 1)].end()};
}

bool speaks_of_tests(const policy::Step& step) {
  static const Pattern words(
      R"((?i)(?:^|[\s/])(?:\w*test\w*|specs?|check|tox|nox|jest|mocha|tape)(?:$|[\s:;./]))");
  // Such a step may well install a test runner.
  static const Pattern prepares("(?i)^(?:build|compile|install|set ?up)$");
  if (!step.tests.empty() || !step.reports.empty() || contains(step.run, "BACKHAUL_REPORTS")) return true;
  return !prepares.matches(step.name) && words.matches(step.name + "\n" + step.run);
}

}  // namespace

bool may_run_tests(const policy::Step& step, const std::vector<policy::Step>& all) {
  return speaks_of_tests(step) || std::ranges::none_of(all, speaks_of_tests);
}

bool reads_variable(std::string_view code, const std::string& name) {
  static const Pattern comment(R"(^\s*(?:#|//|/?\*))");
  static const Pattern changes_it(
      R"((?i)(?:set|put|del|stub|remove)_?(?:env|var)|env_remove|^\s*[\w.]*setdefault|\.pop\(|\b(?:del|delete|unset)\s)");
  static const Pattern asks_for_it("(?i)env|\\$");
  if (!contains(code, name)) return false;
  const std::string word = R"(\b)" + Pattern::escape(name) + R"(\b)";
  const Pattern mention(word);
  const Pattern assignment(word + R"((?:["']?\]?\s*=[^=]|["']?:\s))");
  const auto lines = split_lines(code);
  bool reads = false;
  bool writes = false;
  for (size_t at = 0; at < lines.size(); ++at) {
    if (!mention.matches(lines[at]) || comment.matches(lines[at])) continue;
    if (changes_it.matches(lines[at]) || assignment.matches(lines[at])) {
      writes = true;
    } else if (contains(lower(around(lines, at, 1, 2)), "skip")) {
      return true;
    } else {
      // A constant may hold the name, for a test further down.
      reads = reads || asks_for_it.matches(around(lines, at, 1, 0)) ||
              (!contains(lines[at], ",") && contains(lines[at], "=") && contains(lower(code), "skip"));
    }
  }
  return reads && !writes;
}

Strings home_paths_near(std::string_view code, const std::set<std::string, std::less<>>& tests,
                        std::string_view reasons) {
  static const Pattern whole(R"((?:~|\$\{?HOME\}?)/([\w.+@/-]*[\w+@-]))");
  // As in `Path.home() / ".config" / "acme"` and `filepath.Join(home, ".acme")`.
  static const Pattern in_parts(R"((?i)(?:home\w*\W{0,3}((?:\s*[/,+]\s*["'][\w./-]+["'])+)|)"
                                R"(\w(\s*,\s*["']\.[\w./-]+["'](?:\s*,\s*["'][\w./-]+["'])*)))");
  static const Pattern between_parts(R"([\s/,+"']+)");
  static const Pattern word(R"(\w+)");
  static const Pattern quoted(R"re("[^"\n]*"|'[^'\n]*')re");
  Strings paths;
  if (!whole.matches(code) && !in_parts.matches(code)) return paths;
  const auto lines = split_lines(code);
  for (size_t at = 0; at < lines.size(); ++at) {
    Strings found;
    for (const auto& path : whole.find_all(lines[at])) found.push_back("~/" + std::string(path[1]));
    for (const auto& path : in_parts.find_all(lines[at])) {
      // Each part is quoted, so it ends in a slash.
      found.push_back("~" + between_parts.replace(std::string(path[path[1].empty() ? 2 : 1]), "/"));
      found.back().pop_back();
    }
    if (found.empty()) continue;
    const std::string_view near = around(lines, at, 6, 6);
    const auto is_test = [&](const auto& one) { return tests.contains(one[0]); };
    const auto is_reason = [&](const auto& one) {
      return one[0].size() >= 10 && contains(reasons, one[0].substr(1, one[0].size() - 2));
    };
    if (contains(lower(near), "skip") && (std::ranges::any_of(word.find_all(near), is_test) ||
                                          std::ranges::any_of(quoted.find_all(near), is_reason)))
      append(paths, found);
  }
  return paths;
}

bool speaks_of_a_missing_login(std::string_view message) {
  static const std::string login = R"((?:token|secret|credential|api.?key|password|login)s?)";
  static const Pattern missing(
      R"((?i)\b(?:no|missing|without|needs?|requires?|set)\s(?:\S+\s){0,2})" + login + R"(\b|)" + login +
      R"(\s(?:(?:is|are)\s)?(?:not|missing|unset|unavailable|required|needed)\b|not logged in)");
  return missing.matches(message);
}

bool speaks_of_a_missing_setting(std::string_view message) {
  static const Pattern missing(
      R"((?i)\b(?:not (?:configured|set)|unconfigured|(?:no|missing)\s(?:\S+\s){0,2}(?:config\w*|settings?))\b)");
  return missing.matches(message);
}

}  // namespace backhaul::steps
