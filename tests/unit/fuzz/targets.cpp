#include "targets.hpp"

#include "backport/hand_off.hpp"
#include "ci/event.hpp"
#include "git/merge.hpp"
#include "model/marker.hpp"
#include "policy/load.hpp"
#include "report/escape.hpp"
#include "textmerge/infer.hpp"
#include "textmerge/reshape.hpp"
#include "util/template.hpp"
#include "versions/version.hpp"

namespace backhaul::fuzz {
namespace {

void require(bool holds, const char* claim) {
  if (!holds) throw std::logic_error(claim);
}

/// A refusal must be one that exits 2 and has a next step.
bool is_accepted(const std::function<void()>& parse) {
  try {
    parse();
    return true;
  } catch (const Error& error) {
    require(error.kind() == ErrorKind::policy || error.kind() == ErrorKind::usage,
            "bad input is the user's error");
    require(!error.hint().empty(), "an error has a hint");
    return false;
  }
}

bool fuzz_policy(std::string_view input) {
  return is_accepted(
      [&] { static_cast<void>(policy::parse(input, "policy.yml").targets_of("backport 1.x")); });
}

bool fuzz_template(std::string_view input) {
  require(fill_template("<{title}>", {{"title", std::string(input)}, {"pr", "1"}}) ==
              "<" + std::string(input) + ">",
          "a value is never read as a template");
  Placeholders same;
  for (const auto& name : placeholders_in(input)) same[name] = "{" + name + "}";
  require(fill_template(input, same) == input, "only placeholders change");
  for (const auto& line : split(report::log_safe(input), '\n'))
    require(!trim(line).starts_with("::") && !contains(line, "##["), "text is no workflow command");
  for (const auto& markdown : {report::md_text(input), report::md_message(input), report::md_code(input),
                               report::md_block(input), report::md_quoted(input)})
    require(!read_marker(markdown), "text is no marker");
  return true;
}

bool fuzz_comment(std::string_view input) {
  const auto branches = ci::parse_command(input);
  require(!branches || contains(input, "/backport"), "a command needs its word");
  for (const auto& name : branches.value_or(Strings()))
    require(!name.empty() && name.find_first_of(" \t\n") == std::string::npos, "a branch is one word");
  return branches.has_value();
}

/// The input is the base, the target and the source, with `~` between them.
bool fuzz_hunks(std::string_view input) {
  const Strings sides = split(input, '~');
  if (sides.size() < 3) return false;
  const textmerge::Versions versions{sides[0], sides[1], sides[2]};
  static_cast<void>(textmerge::add_lines(versions));
  static_cast<void>(textmerge::keep_existing(versions));
  static_cast<void>(git::has_conflict_markers(input, sides[0]));
  const auto inference = textmerge::infer(versions);
  require(inference.merged || !inference.refusal.empty(), "a refusal has a reason");
  for (const char c : inference.merged.value_or(""))
    require(std::isspace(static_cast<unsigned char>(c)) != 0 || contains(input, {&c, 1}),
            "nothing is invented");
  return inference.merged.has_value();
}

bool fuzz_version(std::string_view input) {
  const auto version = versions::parse_version(input);
  if (!version) return false;
  require(versions::parse_version(version->text) == version, "a version reads back");
  for (const auto part : {versions::Part::major, versions::Part::minor, versions::Part::patch})
    require(versions::next_version(*version, part) > *version, "a bump goes forwards");
  return true;
}

bool fuzz_hand_off(std::string_view input) {
  static const Scratch folder;
  write_file(folder.path() / "hand-off.json", input);
  const bool is_hand_off = is_accepted([&] { backport::load_hand_off(folder.path()); });
  return is_accepted([&] { backport::load_verify_results(folder.path() / "hand-off.json"); }) || is_hand_off;
}

bool fuzz_marker(std::string_view input) {
  const auto marker = read_marker(input);
  if (!marker) return false;
  const auto again = read_marker(with_marker(input, *marker));
  require(again && again->target == marker->target && again->prs == marker->prs, "a marker reads back");
  return true;
}

std::string source_file(const char* path) {
  return read_file(fs::path(BACKHAUL_SOURCE_DIR) / path);
}

}  // namespace

std::vector<Target> all_targets() {
  return {
      {"policy",
       fuzz_policy,
       {source_file("policy/cuda-python.yml"), source_file("tests/unit/policy/every_key.yml")}},
      {"template",
       fuzz_template,
       {"[{target}] {title} {{pr}} {",
        "::error::x\n ##[a] @b\n```\n" + source_file("tests/formats/1/body.md")}},
      {"comment", fuzz_comment, {"/backport 1.x, `2.x`\r\n", "```\n/backport a\n```\n<!-- b -->\n/backport"}},
      {"hunks",
       fuzz_hunks,
       {"int one = 1;\nint two = 2;\n~int one = 10;\nint two = 2;\n~int one = 1;\nint two = 20;\n",
        "def f(x):\r\n    call(x, old, 1)\r\n~def f(x):\r\n    call(x, old, 2)\r\n~def f(x):\r\n    call(0, "
        "old, 1)\r\n"}},
      {"version", fuzz_version, {"1!12.9.1rc2.post3.dev4+local", "v1.0.0-alpha.1+build.5", "999999999.0"}},
      {"hand_off",
       fuzz_hand_off,
       {source_file("tests/formats/1/hand-off.json"), source_file("tests/formats/1/result.json")}},
      {"marker", fuzz_marker, {source_file("tests/formats/1/body.md")}}};
}

}  // namespace backhaul::fuzz
