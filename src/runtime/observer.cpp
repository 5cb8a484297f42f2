#include "runtime/observer.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "runtime/watch.hpp"

namespace backhaul::runtime {
namespace {

std::vector<const Runtime*> runtimes_of_interest(const Observer::Place& place) {
  std::vector<const Runtime*> found;
  for (const auto& runtime : runtimes()) {
    if (std::ranges::any_of(place.files, [&](const auto& file) { return runtime.source_file.matches(file); }))
      found.push_back(&runtime);
  }
  for (const auto& release : place.asked) add_once(found, release.runtime);
  return found;
}

/// The step may have replaced the file, or have run it in a container of its own, where that path is another.
Strings if_still_there(const Started& program) {
  return {"/bin/sh", "-c",
          R"sh([ "$(command -p stat -c %i:%s:%Y "$0")" = "$1" ] && cd / && exec "$0" "$2")sh", program.file,
          program.identity};
}

Observer::Run compare(Exit exit, const Releases& asked, const Releases& ran) {
  Observer::Run run{std::move(exit)};
  for (const auto& release : ran) run.runtimes.push_back(release.text());
  std::ranges::sort(run.runtimes);
  Strings faults;
  for (const auto& wanted : asked) {
    Strings others;
    bool has_run = false;
    for (const auto& release : ran) {
      if (wanted.includes(release.text())) {
        has_run = true;
      } else if (release.runtime == wanted.runtime) {
        others.push_back(release.text());
      }
    }
    if (others.empty()) continue;
    run.ran_as_asked = run.ran_as_asked && has_run;
    faults.push_back(fmt::format("its matrix entry asks for {}, but it {}ran on {}", wanted.text(),
                                 has_run ? "also " : "", join(others, " and ")));
  }
  run.mismatch = join(faults, "; ");
  return run;
}

}  // namespace

Observer::Run Observer::run(const Command& command, const Place& place) {
  const auto candidates = runtimes_of_interest(place);
  if (candidates.empty()) return {run_process(command)};
  const auto runtime_of = [&](const Started& program) -> const Runtime* {
    const auto found = std::ranges::find_if(candidates, [&](const Runtime* runtime) {
      return runtime->program.matches(program.file.filename().string()) &&
             !runtime->query.matches(program.arguments);
    });
    return found == candidates.end() ? nullptr : *found;
  };
  const Watched watched = run_watched(command, place.is_sandboxed,
                                      [&](const Started& program) { return runtime_of(program) != nullptr; });
  Releases ran;
  for (const auto& program : watched.programs) {
    const auto [known, is_new] = versions_.try_emplace({program.file, program.identity});
    if (is_new) known->second = ask_version(*runtime_of(program), place.command_for(if_still_there(program)));
    if (const auto& release = known->second) add_once(ran, *release);
  }
  return compare(watched.exit, place.asked, ran);
}

}  // namespace backhaul::runtime
