#include "steps/runner.hpp"

#include <fmt/format.h>

#include "cuda/driver.hpp"
#include "cuda/pin.hpp"
#include "cuda/search_paths.hpp"
#include "steps/step_log.hpp"
#include "util/paths.hpp"
#include "util/timed_step.hpp"
#include "workspace/credentials.hpp"

namespace backhaul::steps {
namespace {

void overlay(Environment& environment, const Environment& more) {
  for (const auto& [name, value] : more) environment[name] = value;
}

/// Not Debian's sh, which has no `pipefail`, and would take `make &>log` for a job in the background.
Strings shell_command(const std::string& script, const Environment& environment) {
  const fs::path usual = path_exists("/bin/bash") ? "/bin/bash" : "/bin/sh";
  return {find_program("bash", environment).value_or(usual), "-e", "-o", "pipefail", "-c", script};
}

std::string describe_failure(const Exit& exit, const policy::Step& step) {
  constexpr int broken_pipe = 141;
  if (exit.timed_out) return fmt::format("timed out after {} s", step.timeout.count());
  std::string text = fmt::format("exited with {}", exit.code);
  if (exit.code == broken_pipe) text += "; a pipe's reader stopped early, as `head` and `grep -q` do";
  return text;
}

/// Whether the step says something of the files, which is worthless if it ran on any others.
bool needs_exact_files(StepKind kind) {
  return kind == StepKind::verify || kind == StepKind::generate;
}

/// Names the project alike in all its clones, temporary ones too, so that they share their caches.
std::string project_of(const git::Repository& repo, const RunnerOptions& options) {
  static const Pattern login_and_suffix(R"(^\w+://(?:[^/]*@)?|(?:\.git)?/*$)");
  return login_and_suffix.replace(repo.remote_url(options.upstream.remote).value_or(repo.top().string()), "");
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
    : repo_(repo),
      branch_(std::move(branch)),
      commit_(commit),
      options_(std::move(options)),
      secrets_(options_.environment, options_.tokens, options_.secrets),
      machine_(workspace::without_credentials(options_.environment, options_.tokens)) {
  options_.environment = machine_.user();
  for (const auto& [name, value] : machine_.user()) {
    // A folder's name may hold a test database's password by chance.
    if (has(options_.secrets, name) || looks_like_a_secret(name, value) ||
        (!value.starts_with('/') && secrets_.find_in(value))) {
      secret_names_.push_back(name);
      options_.environment.erase(name);
    }
  }
  if (options_.entry) asked_ = runtime::releases_asked_by(options_.entry->runtimes);
  selection_ = runtime::select(asked_, options_.environment);
}

workspace::Checkout& Runner::checkout() {
  if (checkout_) return *checkout_;
  place_.emplace(options_.environment, Strings{project_of(repo_, options_), branch_.name},
                 branch_.steps.sandbox && !machine_.sandbox().can_mount());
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
  is_fresh_ = true;
  follow_pin();
}

void Runner::use_copy_of_cache() {
  copies_cache_ = true;
  cache_.reset();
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
  for (const auto& name : step.secrets) {
    if (const auto value = lookup(machine_.user(), name)) environment[name] = *value;
  }
  environment["BACKHAUL_TARGET"] = branch_.name;
  overlay(environment, branch_.env);
  if (options_.entry) {
    overlay(environment, options_.entry->env);
    overlay(environment, runtime::variables_of(options_.entry->runtimes));
  }
  overlay(environment, step.env);
  return environment;
}

const cuda::Gpus& Runner::gpus_for(const policy::Step& step) {
  const fs::path work = checkout().path();
  const workspace::UsersClone clone(options_.clone != nullptr ? *options_.clone : repo_,
                                    {place_->path(), cache().path()});
  const Command query = cuda::driver_query(environment_for(step, clone), work);
  if (const auto known = gpus_.find(query.environment); known != gpus_.end()) return known->second;
  // In the sandbox too: it may show other devices, and the library path may lead to what a step wrote.
  std::optional<policy::Sandbox> sandbox = branch_.steps.sandbox;
  if (sandbox) append(sandbox->read, cuda::driver_query_files());
  const cuda::Search* search = toolkit_for(step);
  const workspace::Isolation isolation(
      {checkout(), clone, machine_, sandbox, search != nullptr ? &*search->toolkit : nullptr, cache().path(),
       place_->path() / "sandbox"},
      query, "");
  return gpus_[query.environment] = cuda::read_driver_answer(run_process(isolation.command()));
}

Environment Runner::environment_for(const policy::Step& step, const workspace::UsersClone& clone) {
  Environment environment = clone.redirect(
      selection_.applied_to(variables_for(step), checkout().side() / "runtimes"), checkout().path());
  environment["PWD"] = checkout().path();
  environment["BACKHAUL_CACHE"] = cache().path();
  const cuda::Search* search = toolkit_for(step);
  if (search == nullptr) return environment;
  environment["BACKHAUL_CTK"] = toolkit_version();
  return cuda::with_others_hidden(cuda::with_toolkit(std::move(environment), *search->toolkit),
                                  *search->toolkit, checkout().side());
}

void Runner::keep_log(StepResult& result) const {
  static const Pattern unsafe(R"([^\w.-]+)");
  const std::string name =
      fmt::format("{}-{}-{}.log", truncate(branch_.name, 80), commit_.brief(), truncate(result.name, 80));
  result.log = options_.logs / unsafe.replace(name, "-");
  fs::create_directories(options_.logs);
  fs::copy_file(log_file(), result.log, fs::copy_options::overwrite_existing);
}

const workspace::BuildCache& Runner::cache() {
  if (cache_) return *cache_;
  std::string version;
  try {
    version = toolkit_version();
  } catch (const Error&) {
    // The file that pins the toolkit may hold conflict markers. A step that needs the toolkit says so.
  }
  cache_.emplace(options_.environment, Strings{project_of(repo_, options_), branch_.name, version},
                 repo_.progress());
  if (copies_cache_) cache_->replace_by_copy(options_.environment);
  return *cache_;
}

StepResult Runner::describe(const policy::Step& step, StepKind kind) {
  StepResult result{.name = step.name, .kind = kind, .entry = options_.entry ? options_.entry->name : ""};
  auto lacking = obstacle(step);
  if (!lacking && needs_exact_files(kind)) lacking = checkout().what_is_missing();
  if (lacking) {
    result.status = StepStatus::deferred;
    result.detail = secrets_.mask(*lacking);
    return result;
  }
  if (const cuda::Search* search = toolkit_for(step)) result.toolkit = search->toolkit->version;
  if (step.gpu) {
    const cuda::Gpus& gpus = gpus_for(step);
    result.gpu = join(gpus.names(), ", ");
    result.driver = gpus.driver;
    result.detail = join(cuda::limitations(gpus, result.toolkit), "; ");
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
      {checkout(), clone, machine_, sandbox, search != nullptr ? &*search->toolkit : nullptr, cache().path(),
       place_->path() / "sandbox", copies_cache_ ? workspace::Writes::to_copies : workspace::Writes::kept},
      command, step.run);

  const std::string doing = fmt::format("{} step '{}'", step_kind_name(kind), step.name);
  const bool is_repeat = std::exchange(last_run_, doing) == doing && access.is_for_comparison && !is_fresh_;
  repeats_ = is_repeat ? repeats_ + 1 : 0;
  std::optional<TimedStep> timed;
  if (repeats_ < 2) timed.emplace(repo_.progress(), subject(), is_repeat ? "repeating" : "running", doing);
  StepLog log(log_file(), subject(), step.name, secrets_, repo_.progress());
  command = isolation.command();
  command.on_output = [&](std::string_view piece) {
    log.take(piece);
    if (access.meanwhile) access.meanwhile();
  };
  is_fresh_ = false;
  const bool is_proof = kind == StepKind::verify && !access.is_for_comparison;
  const auto copies = is_proof && access.tested_files
                          ? std::optional(isolation.watch_copies(*access.tested_files))
                          : std::nullopt;
  const auto [exit, runtimes, mismatch, ran_as_asked] =
      !is_proof ? runtime::Observer::Run{run_process(command)}
                : observer_.run(command, {checkout().tracked(), asked_, sandbox.has_value(),
                                          [&](const Strings& argv) { return isolation.command(argv); }});
  result.runtimes = runtimes;
  result.sandbox = isolation.sandbox_name();
  const std::string tail = log.finish();
  if (timed) timed->end();

  const std::string failure = exit.ok() ? "" : describe_failure(exit, step);
  auto doubt = needs_exact_files(kind) ? isolation.doubt() : std::nullopt;
  if (!doubt && copies) doubt = copies->doubt();
  const workspace::Refusals refusals = isolation.refusals(secret_names_);
  Strings details;
  result.status = exit.ok() ? StepStatus::passed : StepStatus::failed;
  if (!exit.ok()) {
    details.push_back(failure);
    if (!access.is_for_comparison) append(details, refusals.explaining(last_output()));
    result.tail = tail;
    if (!access.is_for_comparison) keep_log(result);
  }
  if (doubt) {
    details.push_back(*doubt);
    if (exit.ok()) result.status = StepStatus::deferred;
  }
  if (!mismatch.empty()) {
    details.push_back(mismatch);
    if (exit.ok() || !ran_as_asked) result.status = StepStatus::deferred;
  }
  if (!result.detail.empty()) details.push_back(result.detail);
  append(details, isolation.notes());
  result.detail = secrets_.mask(join(details, "; "));
  return {result, exit.timed_out ? -1 : exit.code, true, doubt || !mismatch.empty(), failure, tail, refusals};
}

std::optional<git::Oid> Runner::collect(StepResult& result, const Strings& forced, const Globs& outputs) {
  const git::Objects& objects = repo_.objects();
  const Strings paths = checkout().files().written(forced, outputs);
  // Read from the disk, since git would keep them for good, and has only a pointer for a file in LFS.
  for (const auto& path : paths) {
    const fs::path file = checkout().path() / path;
    std::string now = path + '\0';
    if (fs::is_symlink(file)) now += fs::read_symlink(file);
    if (fs::is_regular_file(fs::symlink_status(file))) now += read_file(file, fs::file_size(file));
    const auto before = objects.leaf(objects.tree_of(commit_), path);
    const auto secret = secrets_.find_in(now, before ? path + '\0' + objects.content(before) : "");
    if (!secret) continue;
    result.status = StepStatus::failed;
    result.detail = fmt::format("it wrote a secret ({}) into {}", *secret, secrets_.mask(path));
    return std::nullopt;
  }
  return checkout().files().store(paths);
}

}  // namespace backhaul::steps
