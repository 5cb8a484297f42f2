#include "util/supervisor.hpp"

#include <dirent.h>
#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <charconv>
#include <csignal>
#include <cstddef>
#include <cstring>
#include <string_view>

// The supervisor is a fork of a process that has threads, so all of this keeps to system calls.
namespace backhaul {
namespace {

/// The number that `text` starts with, or -1.
int leading_number(std::string_view text) {
  int number = -1;
  std::from_chars(text.data(), text.data() + text.size(), number);
  return number;
}

/// Calls `visit` with the open folder, the name and the number of each entry that is named by a number.
template <typename Visit>
void for_each_numbered(const char* path, Visit visit) {
  const int folder = open(path, O_RDONLY | O_DIRECTORY);
  alignas(dirent64) std::array<char, 8192> buffer{};
  for (long size = 0; (size = syscall(SYS_getdents64, folder, buffer.data(), buffer.size())) > 0;) {
    for (long offset = 0; offset < size;) {
      const auto* entry = reinterpret_cast<const dirent64*>(buffer.data() + offset);
      const char* name = buffer.data() + offset + offsetof(dirent64, d_name);
      if (const int number = leading_number(name); number >= 0) visit(folder, name, number);
      offset += entry->d_reclen;
    }
  }
  close(folder);
}

/// From `PID (NAME) STATE PARENT ...`.
pid_t parent_of(int proc, const char* name) {
  const int folder = openat(proc, name, O_RDONLY | O_DIRECTORY);
  const int file = openat(folder, "stat", O_RDONLY);
  std::array<char, 256> buffer{};
  const ssize_t size = read(file, buffer.data(), buffer.size());
  close(file);
  close(folder);
  const std::string_view text(buffer.data(), size > 0 ? size : 0);
  const size_t end = text.rfind(") ");
  return end == std::string_view::npos || end + 4 >= text.size() ? -1 : leading_number(text.substr(end + 4));
}

/// Orphans become our children, so each round reaches one more generation. One that runs as another user,
/// as under sudo, cannot be killed and is left.
void kill_descendants() {
  for (bool killed = true; killed && waitpid(-1, nullptr, WNOHANG) >= 0;) {
    killed = false;
    for_each_numbered("/proc", [&](int proc, const char* name, pid_t pid) {
      if (parent_of(proc, name) != getpid() || kill(pid, SIGKILL) != 0) return;
      waitpid(pid, nullptr, 0);
      killed = true;
    });
  }
}

/// Waits for the child, or for 0.7 seconds after passing on SIGTERM, and gives its exit code.
int await_child(pid_t child, const sigset_t& signals) {
  while (true) {
    int status = 0;
    for (pid_t ended = 0; (ended = waitpid(-1, &status, WNOHANG)) > 0;) {
      if (ended == child) return exit_code_of(status);
    }
    const int signal = sigwaitinfo(&signals, nullptr);
    if (signal == SIGALRM) return 128 + SIGKILL;
    if (signal == SIGTERM) {
      kill(-child, SIGTERM);
      const itimerval grace{.it_value = {.tv_usec = 700'000}};
      setitimer(ITIMER_REAL, &grace, nullptr);
    }
  }
}

}  // namespace

int exit_code_of(int status) {
  return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}

pid_t start_supervisor(const std::function<pid_t()>& spawn) {
  sigset_t signals;
  sigset_t before;
  sigemptyset(&signals);
  for (const int signal : {SIGCHLD, SIGTERM, SIGALRM}) sigaddset(&signals, signal);
  const pid_t parent = getpid();
  pthread_sigmask(SIG_BLOCK, &signals, &before);
  const pid_t supervisor = fork();
  if (supervisor != 0) {
    pthread_sigmask(SIG_SETMASK, &before, nullptr);
    return supervisor;
  }
  // With a session and a name of its own, it survives a kill of backhaul's process group, or by its name.
  setsid();
  prctl(PR_SET_NAME, "step-supervisor");
  prctl(PR_SET_CHILD_SUBREAPER, 1);
  prctl(PR_SET_PDEATHSIG, SIGTERM);
  const pid_t child = getppid() == parent ? spawn() : -1;
  if (child < 0) _exit(126);
  // It must not hold open the pipes of other commands.
  for_each_numbered("/proc/self/fd", [](int folder, const char*, int descriptor) {
    if (descriptor != folder) close(descriptor);
  });
  const int code = await_child(child, signals);
  kill_descendants();
  _exit(code);
}

}  // namespace backhaul
