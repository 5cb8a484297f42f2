#include <nlohmann/json.hpp>

#include "commands.hpp"
#include "report/escape.hpp"
#include "report/json.hpp"
#include "saved/pause.hpp"

namespace backhaul::cli {

Command abort_command() {
  struct Flags {
    std::string name;
    bool all = false;
  };
  const auto flags = std::make_shared<Flags>();
  return {"abort",
          "Drop a paused backport and its worktree",
          "backhaul abort backport-1123-to-12.9.x",
          {{"NAME", "", "Its branch, target or pull request, if several are paused", &flags->name},
           {"--all", "", "Drop every paused backport", &flags->all}},
          [flags](Invocation& invocation) {
            Console& console = invocation.console();
            const Strings dropped = saved::abort_pauses(invocation.repo(), flags->name, flags->all);
            if (console.wants_json()) {
              console.print(report::json_document({{"results", Json::array()}, {"aborted", dropped}}));
            } else {
              console.print(dropped.empty() ? "No backport is paused.\n"
                                            : "Dropped " + report::one_line(join(dropped, ", ")) + ".\n");
            }
            return 0;
          }};
}

}  // namespace backhaul::cli
