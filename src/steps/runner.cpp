#include "steps/runner.hpp"

#include <fmt/format.h>

#include "cuda/pin.hpp"
#include "cuda/search_paths.hpp"
#include "steps/step_log.hpp"
#include "workspace/credentials.hpp"
#include "workspace/isolation.hpp"

namespace backhaul::steps {
namespace {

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

std::string describe_failure(const Exit& exit, const policy::Step& step, bool sandboxed) {
  constexpr int not_found = 127;
  if (exit.timed_out) return fmt::format("timed out after {} s", step.timeout.count());
  return fmt::format(
      "exited with {}{}", exit.code,
      sandboxed && exit.code == not_found
          ? "; the sandbox hides programs outside the system's folders unless `sandbox.read` lists them"
          : "");
}

/// Names the project alike in all its clones, temporary ones too, so that they share their caches.
std::string project_of(const git::Repository& repo, const RunnerOptions& options) {
  static const Pattern incidental(R"(^\w+://(?:[^/]*@)?|(?:\.git)?/*$)");
  return incidental.replace(repo.remote_url(options.upstream.remote).value_or(repo.top().string()), "");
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

Runner::Runner(const git::Repository& repo, policy::Branch branch, const git::Oid& commit,
               RunnerOptions options)
    : repo_(repo), branch_(std::move(branch)), commit_(commit), options_(std::move(options)) {
  const Environment user = workspace::without_credentials(options_.environment, options_.tokens);
  for (const auto& name : options_.withheld) {
    const auto value = lookup(user, name);
    if (!value) continue;
    secrets_[name] = *value;
    // A short value is a setting, such as a region, and would match unrelated text.
    if (value->size() >= 8) options_.tokens.push_back(*value);
  }
  options_.environment = workspace::without_credentials(user, options_.tokens);
  for (const auto& name : options_.withheld) options_.environment.erase(name);
}

workspace::Checkout& Runner::checkout() {
  if (checkout_) return *checkout_;
  place_.emplace(options_.environment, Strings{project_of(repo_, options_), branch_.name});
  return checkout_.emplace(repo_, commit_, place_->path(), options_.upstream);
}

void Runner::move_to(const git::Oid& commit) {
  commit_ = commit;
  if (checkout_) checkout_->reset(commit);
  follow_pin();
}

void Runner::start_afresh(const git::Oid& commit) {
  if (is_fresh_) return move_to(commit);
  commit_ = commit;
  checkout_->start_afresh(commit);
  remove_tree(sandbox_scratch());
  is_fresh_ = true;
  follow_pin();
}

/// Another commit may have changed the file that pins the toolkit.
void Runner::follow_pin() {
  if (toolkit_version_ && std::exchange(toolkit_version_, std::nullopt) == toolkit_version()) return;
  toolkit_.reset();
  cache_.reset();
}

const std::string& Runner::toolkit_version() {
  if (!toolkit_version_) {
    const bool from_matrix = options_.entry && !options_.entry->ctk.empty();
    toolkit_version_ = from_matrix ? options_.entry->ctk : pinned_toolkit(repo_.objects(), branch_, commit_);
  }
  return *toolkit_version_;
}

const cuda::Search* Runner::toolkit_for(const policy::Step& step) {
  if (!step.toolkit || toolkit_version().empty()) return nullptr;
  if (!toolkit_)
    toolkit_ =
        cuda::find_toolkit(toolkit_version(), options_.toolkits, options_.environment, repo_.progress());
  return &*toolkit_;
}

std::optional<std::string> Runner::obstacle(const policy::Step& step) {
  const cuda::Search* search = toolkit_for(step);
  if (search != nullptr && !search->toolkit) return search->why_not;
  if (!step.gpu) return std::nullopt;
  return cuda::why_not_runnable(gpus_for(step), search != nullptr ? search->toolkit->version : "");
}

Environment Runner::variables_for(const policy::Step& step) const {
  Environment environment = options_.environment;
  environment["BACKHAUL_TARGET"] = branch_.name;
  overlay(environment, branch_.env);
  if (options_.entry) {
    overlay(environment, options_.entry->env);
    if (!options_.entry->python.empty()) environment["BACKHAUL_PYTHON"] = options_.entry->python;
  }
  overlay(environment, step.env);
  return environment;
}

cuda::Gpus Runner::gpus_for(const policy::Step& step) {
  if (!gpus_) gpus_ = cuda::detect_gpus(options_.environment);
  // The driver has applied the user's selection, but knows nothing of the policy's.
  const Environment variables = variables_for(step);
  const auto selection = variables.find("CUDA_VISIBLE_DEVICES");
  if (selection == variables.end() || selection->second == lookup(options_.environment, selection->first))
    return *gpus_;
  return cuda::visible_with(*gpus_, selection->second);
}

Environment Runner::environment_for(const policy::Step& step, const workspace::UsersClone& clone) {
  Environment environment = clone.redirect(variables_for(step), checkout().path());
  environment["PWD"] = checkout().path();
  environment["BACKHAUL_CACHE"] = cache().path();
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
  result.log = options_.logs / unsafe.replace(name, "-");
  fs::create_directories(options_.logs);
  fs::copy_file(log, result.log, fs::copy_options::overwrite_existing);
}

const workspace::BuildCache& Runner::cache() {
  if (cache_) return *cache_;
  std::string version;
  try {
    version = toolkit_version();
  } catch (const Error&) {
    // The file that pins the toolkit may hold conflict markers. A step that needs the toolkit says so.
  }
  return cache_.emplace(options_.environment, Strings{project_of(repo_, options_), branch_.name, version},
                        repo_.progress());
}

StepResult Runner::describe(const policy::Step& step, StepKind kind) {
  StepResult result{.name = step.name, .kind = kind, .entry = options_.entry ? options_.entry->name : ""};
  if (const auto lacking = obstacle(step)) {
    result.status = StepStatus::deferred;
    result.detail = *lacking;
    return result;
  }
  if (const cuda::Search* search = toolkit_for(step)) result.toolkit = search->toolkit->version;
  if (step.gpu) {
    const cuda::Gpus gpus = gpus_for(step);
    result.gpu = join(gpus.names, ", ");
    result.driver = gpus.driver;
    result.detail = cuda::driver_limitation(gpus, result.toolkit).value_or("");
  }
  return result;
}

Runner::Run Runner::run(const policy::Step& step, StepKind kind, const Environment& extra,
                        const Access& access) {
  StepResult result = describe(step, kind);
  if (result.status == StepStatus::deferred) return {result};
  const cuda::Search* search = toolkit_for(step);
  const fs::path work = checkout().path();
  const workspace::UsersClone clone(options_.clone != nullptr ? *options_.clone : repo_,
                                    {place_->path(), cache().path()});
  Command command{.argv = shell_command(step.run, options_.environment),
                  .directory = work,
                  .environment = environment_for(step, clone),
                  .input = access.input,
                  .timeout = step.timeout,
                  .supervised = true};
  overlay(command.environment, extra);
  std::optional<policy::Sandbox> sandbox = branch_.steps.sandbox;
  if (sandbox && access.network) sandbox->network = true;
  const workspace::Isolation isolation(
      {checkout(), clone, options_.environment, sandbox, search != nullptr ? &*search->toolkit : nullptr,
       cache().path(), sandbox_scratch(), package_folders_},
      command, step.run);

  repo_.progress().note(
      fmt::format("{}: running {} step '{}'", branch_.name, step_kind_name(kind), step.name));
  const fs::path file = place_->path() / "step.log";
  StepLog log(file, step.name, options_.tokens, repo_.progress());
  command = isolation.command();
  if (access.secrets) overlay(command.environment, secrets_);
  command.on_output = [&](std::string_view piece) { log.take(piece); };
  is_fresh_ = false;
  const Exit exit = run_process(command);
  const std::string tail = log.finish();

  Strings details;
  result.status = exit.ok() ? StepStatus::passed : StepStatus::failed;
  if (!exit.ok()) {
    details.push_back(describe_failure(exit, step, sandbox.has_value()));
    result.tail = tail;
    keep_log(file, result);
  }
  if (const auto doubt =
          kind == StepKind::verify || kind == StepKind::generate ? isolation.doubt() : std::nullopt) {
    details.push_back(*doubt);
    if (exit.ok()) result.status = StepStatus::deferred;
  }
  if (!result.detail.empty()) details.push_back(result.detail);
  append(details, isolation.notes());
  result.detail = join(details, "; ");
  return {result, exit.timed_out ? -1 : exit.code, true};
}

}  // namespace backhaul::steps
