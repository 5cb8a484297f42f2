#pragma once

#include "cuda/wheels.hpp"
#include "workspace/checkout.hpp"
#include "workspace/copy_watch.hpp"
#include "workspace/refusals.hpp"
#include "workspace/sandbox.hpp"
#include "workspace/users_clone.hpp"

namespace backhaul::workspace {

/// What the steps of a run have found out about this machine, since asking takes a while.
class Machine {
public:
  /// `user` has the secrets, and not the forge's credentials.
  explicit Machine(Environment user) : user_(std::move(user)) {}

  [[nodiscard]] const Environment& user() const { return user_; }
  Sandbox& sandbox() { return sandbox_ ? *sandbox_ : sandbox_.emplace(user_); }
  /// The tools that a command with those variables needs, and the credentials that lie near them.
  const Surroundings& surroundings(const Environment& variables, const cuda::Toolkit* toolkit,
                                   const Paths& untrusted);

  std::map<std::string, Strings> package_folders;  ///< Each Python's.

  /// When the run began to use it.
  [[nodiscard]] std::chrono::system_clock::time_point since() const { return since_; }

private:
  std::chrono::system_clock::time_point since_ = std::chrono::system_clock::now();
  Environment user_;
  std::optional<Sandbox> sandbox_;
  std::map<Environment, Surroundings> surroundings_;
};

/// The checkout, toolkit and folders that one step runs with.
struct StepContext {
  const Checkout& checkout;
  const UsersClone& clone;
  Machine& machine;
  const std::optional<policy::Sandbox>& sandbox;
  const cuda::Toolkit* toolkit;  ///< Null for a step that has none.
  fs::path cache;
  fs::path scratch;  ///< For the sandbox's home and temporary folders.
  Writes writes = Writes::kept;
};

/// Keeps a step to its checkout and its toolkit.
///
/// Variables cannot stop Python from importing an editable install of the user's clone, or from loading
/// another CUDA version's wheels. Where it finds those, it lays the checkout over the clone and hides the
/// wheels. What it cannot cover makes the step no proof.
class Isolation {
public:
  /// Throws a system error if the policy's sandbox cannot be set up.
  Isolation(StepContext context, Command command, std::string script);

  /// The command to run.
  [[nodiscard]] Command command() const;
  /// Another one, with the same view and variables.
  [[nodiscard]] Command command(const Strings& argv) const;
  /// What was covered, for the step's result.
  [[nodiscard]] Strings notes() const;
  /// What confines it: `bubblewrap`, `landlock` or nothing.
  [[nodiscard]] std::string sandbox_name() const;
  /// What tells, from its output, what it was refused. `secrets` names the user's secret variables.
  [[nodiscard]] Refusals refusals(const Strings& secrets) const;
  /// Before the step: watches the installed copies of the Python projects that hold these files.
  [[nodiscard]] CopyWatch watch_copies(const Strings& files) const;
  /// After the step, which may have installed or replaced packages: why it proves nothing.
  [[nodiscard]] std::optional<std::string> doubt() const;

private:
  struct Findings {
    Paths folders;  ///< Those in which it looks for programs and packages.
    std::vector<UsersClone::Route> routes;
    std::vector<cuda::Libraries> libraries;
    std::vector<fs::path> tools;  ///< Folders in the clone that the step still needs.
  };

  [[nodiscard]] Strings find_package_folders() const;
  [[nodiscard]] Findings inspect() const;
  [[nodiscard]] Mounts own_folders() const;
  [[nodiscard]] Command inside_view(Command command) const;
  void confine(const policy::Sandbox& options, const Paths& also_shown);
  void cover(const Findings& found);

  StepContext context_;
  Command command_;
  std::string script_;
  View view_;
  Findings covered_;
  std::string why_uncovered_;
};

}  // namespace backhaul::workspace
