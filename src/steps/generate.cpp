#include "steps/generate.hpp"

#include <fmt/format.h>

#include "steps/not_run.hpp"

namespace backhaul::steps {

fs::path list_files_for(Runner& runner, const Strings& changed) {
  std::string list;
  for (const auto& path : changed) {
    if (fs::is_regular_file(runner.checkout().path() / path) && !contains(path, "\n")) list += path + "\n";
  }
  fs::path file = runner.checkout().side() / "changed-files";
  write_file(file, list);
  return file;
}

bool is_triggered(const policy::Step& generator, const Strings& changed) {
  return generator.inputs.empty() ||
         std::any_of(changed.begin(), changed.end(), [&](const std::string& path) {
           return any_matches(generator.inputs, path) || any_matches(generator.outputs, path);
         });
}

Rewrite generate(Runner& runner, std::optional<Strings> changed) {
  git::Objects& objects = runner.repo().objects();
  Rewrite rewrite{objects.tree_of(runner.commit())};
  const auto& pin = runner.branch().ctk;
  // The toolkit is an input of every generator that uses it, listed or not.
  const bool pin_changed = changed && pin && has(*changed, pin->file);
  for (const auto& step : runner.branch().steps.generate) {
    if (any_with(rewrite.results, StepStatus::failed)) {
      rewrite.results.push_back(skipped_after_failure(step, StepKind::generate));
    } else if (changed && !is_triggered(step, *changed) && !(pin_changed && step.toolkit)) {
      rewrite.results.push_back(skipped(step, StepKind::generate, "none of its inputs or outputs changed"));
    } else if (step.run.empty()) {
      rewrite.results.push_back(
          skipped(step, StepKind::generate, "it has no command, so its outputs are merged as text"));
    } else {
      // Python's byte code would count as files written outside the outputs.
      const Runner::Run run = runner.run(step, StepKind::generate, {{"PYTHONDONTWRITEBYTECODE", "1"}});
      StepResult& result = rewrite.results.emplace_back(run.result);
      // It ran with the wrong code or libraries, so what it wrote is dropped.
      if (result.status == StepStatus::deferred && run.started)
        runner.checkout().start_afresh(objects.write_carrier(rewrite.tree, {runner.commit()}, "generated"));
      if (result.status != StepStatus::passed) continue;
      // An output that the change names is tracked on the source, even if git ignores it.
      Strings tracked = changed.value_or(Strings());
      std::erase_if(tracked, [&](const std::string& path) { return !any_matches(step.outputs, path); });
      const auto tree = runner.collect(result, tracked, step.outputs);
      if (!tree) continue;
      Strings written = objects.changed_paths(rewrite.tree, *tree);
      if (changed) append(*changed, written);
      std::erase_if(written, [&](const std::string& path) { return any_matches(step.outputs, path); });
      if (written.empty()) {
        rewrite.tree = *tree;
      } else {
        result.status = StepStatus::failed;
        result.detail = fmt::format("it changed {}, outside its `outputs`; declare or ignore such files",
                                    summarise(written));
      }
    }
  }
  return rewrite;
}

Rewrite format(Runner& runner, const Strings& changed) {
  git::Objects& objects = runner.repo().objects();
  Rewrite rewrite{objects.tree_of(runner.commit())};
  const std::set<std::string> allowed(changed.begin(), changed.end());
  git::Oid on_disk = rewrite.tree;
  for (const auto& step : runner.branch().steps.format) {
    if (any_with(rewrite.results, StepStatus::failed)) {
      rewrite.results.push_back(skipped_after_failure(step, StepKind::format));
      continue;
    }
    const Environment extra{{"BACKHAUL_CHANGED_FILES", list_files_for(runner, changed)}};
    Runner::Run run = runner.run(step, StepKind::format, extra);
    // pre-commit and its like exit 1 to say that they fixed something.
    if (run.exit_code == 1 && !runner.checkout().files().written().empty()) {
      fs::remove(run.result.log);
      run = runner.run(step, StepKind::format, extra);
    }
    StepResult& result = rewrite.results.emplace_back(run.result);
    const auto tree = result.status == StepStatus::passed ? runner.collect(result) : std::nullopt;
    if (!tree) continue;
    git::Edits kept;
    Strings undone;
    for (const auto& change : objects.diff(std::exchange(on_disk, *tree), *tree)) {
      if (allowed.contains(change.path)) {
        kept[change.path] = change.after;
      } else {
        undone.push_back(change.path);
      }
    }
    rewrite.tree = objects.edit_tree(rewrite.tree, kept);
    if (!undone.empty()) {
      rewrite.warnings.push_back(
          fmt::format("formatter '{}' also changed {}, which the backport does not touch; that was undone",
                      step.name, summarise(undone)));
    }
  }
  return rewrite;
}

}  // namespace backhaul::steps
