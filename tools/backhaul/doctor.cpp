#include "setup/doctor.hpp"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "commands.hpp"
#include "report/escape.hpp"
#include "report/json.hpp"

namespace backhaul::cli {
namespace {

void print_findings(Console& console, const setup::Findings& findings) {
  Json checks = Json::array();
  const report::Style style = console.style();
  std::string text;
  for (const auto& [topic, health, message, remedy] : findings) {
    checks.push_back({{"name", topic},
                      {"status", setup::health_name(health)},
                      {"message", message},
                      {"hint", report::or_null(remedy)}});
    const std::string word = fmt::format("{:<8}", setup::health_name(health));
    text += fmt::format("{} {:<10} {}\n",
                        health == setup::Health::ok        ? style.good(word)
                        : health == setup::Health::warning ? style.warn(word)
                                                           : style.bad(word),
                        topic, report::one_line(message));
    if (!remedy.empty()) text += fmt::format("{:20}{}\n", "", report::one_line(remedy));
  }
  console.print(console.wants_json() ? report::json_document({{"checks", checks}}) : text);
}

}  // namespace

Command doctor_command() {
  const auto local = std::make_shared<bool>();
  return {"doctor",
          "Check the policy, the token, git, toolkits and GPUs",
          "backhaul doctor --policy .github/backhaul.yml",
          {{"--local", "", "Use no network, and so check no token or label", local.get()}},
          [local](Invocation& invocation) {
            invocation.settings().local = *local;
            const setup::Findings findings = setup::examine(invocation.session());
            print_findings(invocation.console(), findings);
            const auto is_problem = [](const auto& finding) {
              return finding.health == setup::Health::problem;
            };
            return std::any_of(findings.begin(), findings.end(), is_problem) ? 1 : 0;
          }};
}

}  // namespace backhaul::cli
