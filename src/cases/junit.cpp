#include <fmt/format.h>

#include <pugixml.hpp>

#include "cases/report.hpp"
#include "syntax/words.hpp"
#include "util/text.hpp"

namespace backhaul::cases {
namespace {

bool is_failure_element(const pugi::xml_node& node) {
  return syntax::is_one_of(node.name(), {"failure", "error"});
}

/// Runners say it with an element, with an attribute, or with both.
CaseStatus junit_status(const pugi::xml_node& node) {
  const auto says = [&](syntax::WordChoice words) {
    return syntax::is_one_of(lower(node.attribute("status").value()), words) ||
           syntax::is_one_of(lower(node.attribute("result").value()), words);
  };
  const auto has_child = [&](const char* name) { return !node.child(name).empty(); };
  if (has_child("failure") || has_child("error") || says({"fail", "failed", "failure", "error"}))
    return CaseStatus::failed;
  if (has_child("skipped") || says({"notrun", "disabled", "skip", "skipped", "suppressed", "ignored"}))
    return CaseStatus::skipped;
  return has_child("flakyFailure") || has_child("flakyError") ? CaseStatus::flaky : CaseStatus::passed;
}

void add_failure_text(Case& one, const pugi::xml_node& failure) {
  add_text(one, failure.attribute("message").value());
  for (const auto& part : failure.children()) add_text(one, trim(part.value()));
  add_text(one, failure.attribute("type").value());
}

Case junit_case(const pugi::xml_node& node) {
  Case one{.group = node.attribute("classname").value(),
           .bare = node.attribute("name").value(),
           .status = junit_status(node),
           .file = node.attribute("file").as_string(node.parent().attribute("file").value()),
           .suite = node.parent().attribute("name").value()};
  if (one.bare.empty()) reject_report("a test case has no name");
  if (one.status == CaseStatus::skipped) add_failure_text(one, node.child("skipped"));
  if (one.status != CaseStatus::failed) return one;
  for (const auto& child : node.children()) {
    if (is_failure_element(child)) add_failure_text(one, child);
  }
  for (const char* stream : {"system-err", "system-out"}) add_text(one, trim(node.child_value(stream)));
  return one;
}

}  // namespace

std::optional<Cases> read_junit(std::string_view text) {
  pugi::xml_document document;
  if (const auto parsed = document.load_buffer(text.data(), text.size()); !parsed)
    reject_report(
        fmt::format("it is not whole XML: {} at byte {}", lower(parsed.description()), parsed.offset));
  std::vector<pugi::xml_node> suites;
  const auto is_suite = [](const pugi::xml_node& node) {
    return syntax::is_one_of(node.name(), {"testsuites", "testsuite"});
  };
  std::copy_if(document.begin(), document.end(), std::back_inserter(suites), is_suite);
  if (suites.empty()) return std::nullopt;
  Cases cases;
  bool counts_failures = false;
  for (size_t i = 0; i < suites.size(); ++i) {
    const pugi::xml_node suite = suites[i];
    counts_failures =
        counts_failures || suite.attribute("failures").as_int() > 0 || suite.attribute("errors").as_int() > 0;
    for (const auto& child : suite.children()) {
      if (is_suite(child)) suites.push_back(child);
      if (std::string_view(child.name()) == "testcase") cases.push_back(junit_case(child));
      if (!is_failure_element(child)) continue;
      cases.push_back(
          {.bare = suite.attribute("name").as_string("the test suite"), .status = CaseStatus::failed});
      add_failure_text(cases.back(), child);
    }
  }
  if (counts_failures && std::ranges::none_of(cases, &Case::has_failed))
    reject_report("it counts failures, and has no case that failed");
  return cases;
}

}  // namespace backhaul::cases
