#include "steps/runner.hpp"

#include <fmt/format.h>

#include "cuda/pin.hpp"
#include "cuda/search_paths.hpp"
#include "steps/secrets.hpp"

namespace backhaul::steps {
namespace {

constexpr size_t tail_lines = 30;
constexpr size_t tail_bytes = 6000;

/// Writes a step's output to a file a line at a time, without the tokens, and shows its latest line.
class StepLog {
public:
  StepLog(fs::path file, std::string name, const Strings& tokens, Progress& progress)
      : file_(std::move(file)), name_(std::move(name)), tokens_(tokens), progress_(progress) {
    write_file(file_, "");
  }

  void take(std::string_view piece) {
    pending_ += piece;
    const size_t end = pending_.size() > 65536 ? pending_.size() : pending_.find_last_of("\r\n") + 1;
    if (end > 0) flush(end);
    const auto seconds =
        std::chrono::duration_cast<std::chrono::seconds>(std::chrono::steady_clock::now() - start_);
    progress_.tick(fmt::format("{} ({} s) {}", name_, seconds.count(), latest_));
  }

  /// The end of the output.
  std::string finish() {
    flush(pending_.size());
    progress_.tick("");
    const auto lines = split_lines(tail_);
    return lines.size() > tail_lines
               ? std::string(lines[lines.size() - tail_lines].data(), lines.back().end())
               : tail_;
  }

private:
  void flush(size_t count) {
    std::string text = pending_.substr(0, count);
    pending_.erase(0, count);
    for (const auto& token : tokens_) text = replace_all(text, token, "***");
    append_file(file_, text);
    for (const auto& line : split(text, '\n')) {
      progress_.detail(fmt::format("{}: {}", name_, line));
      latest_ = truncate(trim(line), 200);
    }
    tail_ += text;
    tail_.erase(0, tail_.size() - std::min(tail_.size(), tail_bytes));
  }

  fs::path file_;
  std::string name_;
  const Strings& tokens_;
  Progress& progress_;
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
  std::string pending_;
  std::string latest_;
  std::string tail_;
};

void overlay(Environment& environment, const Environment& more) {
  for (const auto& [name, value] : more) environment[name] = value;
}

/// The shell of a `run` in GitHub Actions. Debian's sh would take `make &>log` for a job in the background,
/// and so for a success.
Strings shell_command(const std::string& script, const Environment& environment) {
  const auto bash = find_program("bash", environment);
  if (!bash) return {"/bin/sh", "-e", "-c", script};
  // Not for every pipe: `head` and `grep -q` stop reading, which fails the writer now and then.
  static const Pattern hides_status(R"(\|&?\s*(?:tee|tail)\b)");
  return {*bash, "-e", hides_status.matches(script) ? "-o" : "+o", "pipefail", "-c", script};
}

}  // namespace

std::string pinned_toolkit(const git::Objects& objects, const policy::Branch& branch,
                           const git::Oid& commit) {
  if (!branch.ctk) return "";
  if (!branch.ctk->version.empty()) return branch.ctk->version;
  const auto entry = objects.leaf(objects.tree_of(commit), branch.ctk->file);
  if (!entry) {
    throw Error(ErrorKind::policy,
                fmt::format("{} has no file {}, which its `ctk` names", branch.name, branch.ctk->file),
                "Correct `ctk.file` for that branch in the policy.");
  }
  return cuda::version_from_file(objects.content(entry), *branch.ctk);
}

Runner::Runner(const git::Repository& repo, policy::Branch branch, const git::Oid& commit, Setting setting)
    : repo_(repo), branch_(std::move(branch)), commit_(commit), setting_(std::move(setting)) {
  setting_.environment = without_credentials(setting_.environment, setting_.tokens);
}

git::Checkout& Runner::checkout() {
  if (!checkout_) checkout_.emplace(repo_, commit_, setting_.environment);
  return *checkout_;
}

void Runner::move_to(const git::Oid& commit) {
  commit_ = commit;
  if (checkout_) checkout_->reset(commit);
  // The commit may have changed the file that pins the toolkit.
  if (toolkit_version_ && std::exchange(toolkit_version_, std::nullopt) != toolkit_version())
    toolkit_.reset();
}

const std::string& Runner::toolkit_version() {
  if (!toolkit_version_) {
    const bool from_matrix = setting_.entry && !setting_.entry->ctk.empty();
    toolkit_version_ = from_matrix ? setting_.entry->ctk : pinned_toolkit(repo_.objects(), branch_, commit_);
  }
  return *toolkit_version_;
}

const cuda::Search* Runner::toolkit_for(const policy::Step& step) {
  if (!step.toolkit || toolkit_version().empty()) return nullptr;
  if (!toolkit_)
    toolkit_ =
        cuda::find_toolkit(toolkit_version(), setting_.toolkits, setting_.environment, repo_.progress());
  return &*toolkit_;
}

std::optional<std::string> Runner::obstacle(const policy::Step& step) {
  const cuda::Search* search = toolkit_for(step);
  if (search != nullptr && !search->toolkit) return search->why_not;
  if (!step.gpu) return std::nullopt;
  return cuda::why_not_runnable(gpus_for(step), search != nullptr ? search->toolkit->version : "");
}

Environment Runner::variables_for(const policy::Step& step) const {
  Environment environment = setting_.environment;
  environment["BACKHAUL_TARGET"] = branch_.name;
  overlay(environment, branch_.env);
  if (setting_.entry) {
    overlay(environment, setting_.entry->env);
    if (!setting_.entry->python.empty()) environment["BACKHAUL_PYTHON"] = setting_.entry->python;
  }
  overlay(environment, step.env);
  return environment;
}

cuda::Gpus Runner::gpus_for(const policy::Step& step) {
  if (!gpus_) gpus_ = cuda::detect_gpus(setting_.environment);
  // The driver has applied the user's selection, but knows nothing of the policy's.
  const Environment variables = variables_for(step);
  const auto selection = variables.find("CUDA_VISIBLE_DEVICES");
  if (selection == variables.end() || selection->second == lookup(setting_.environment, selection->first))
    return *gpus_;
  return cuda::visible_with(*gpus_, selection->second);
}

Environment Runner::environment_for(const policy::Step& step) {
  Environment environment = variables_for(step);
  environment["PWD"] = checkout().path();
  const cuda::Search* search = toolkit_for(step);
  if (search == nullptr) return environment;
  environment["BACKHAUL_CTK"] = toolkit_version();
  return cuda::with_others_hidden(cuda::with_toolkit(std::move(environment), *search->toolkit),
                                  *search->toolkit, checkout().side());
}

void Runner::keep_log(const fs::path& log, StepResult& result) const {
  static const Pattern unsafe(R"([^\w.-]+)");
  const std::string name =
      fmt::format("{}-{}-{}.log", truncate(branch_.name, 80), commit_.brief(), truncate(result.name, 80));
  result.log = setting_.logs / unsafe.replace(name, "-");
  fs::create_directories(setting_.logs);
  fs::copy_file(log, result.log, fs::copy_options::overwrite_existing);
}

Runner::Run Runner::run(const policy::Step& step, StepKind kind, const Environment& extra) {
  StepResult result{.name = step.name, .kind = kind, .entry = setting_.entry ? setting_.entry->name : ""};
  if (const auto lacking = obstacle(step)) {
    result.status = StepStatus::deferred;
    result.detail = *lacking;
    return {result};
  }
  if (const cuda::Search* search = toolkit_for(step)) result.toolkit = search->toolkit->version;
  if (step.gpu) {
    const cuda::Gpus gpus = gpus_for(step);
    result.gpu = join(gpus.names, ", ");
    result.driver = gpus.driver;
  }
  Environment environment = environment_for(step);
  overlay(environment, extra);

  repo_.progress().note(
      fmt::format("{}: running {} step '{}'", branch_.name, step_kind_name(kind), step.name));
  const fs::path file = checkout().side() / "step.log";
  StepLog log(file, step.name, setting_.tokens, repo_.progress());
  const Exit exit = run_process({.argv = shell_command(step.run, setting_.environment),
                                 .directory = checkout().path(),
                                 .environment = environment,
                                 .timeout = step.timeout,
                                 .on_output = [&](std::string_view piece) { log.take(piece); }});
  const std::string tail = log.finish();
  result.status = exit.ok() ? StepStatus::passed : StepStatus::failed;
  if (!exit.ok()) {
    result.detail = exit.timed_out ? fmt::format("timed out after {} s", step.timeout.count())
                                   : fmt::format("exited with {}", exit.code);
    result.tail = tail;
    keep_log(file, result);
  }
  return {result, exit.timed_out ? -1 : exit.code};
}

}  // namespace backhaul::steps
