#include "runtime/watch.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <poll.h>
#include <sys/eventfd.h>
#include <sys/ioctl.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <future>
#include <set>

#include "util/paths.hpp"
#include "util/pattern.hpp"

#ifdef SECCOMP_FILTER_FLAG_WAIT_KILLABLE_RECV
#include <linux/openat2.h>
#endif

namespace backhaul::runtime {
namespace {

constexpr size_t most_arguments = 8;

/// Each process's last program, by its id.
using Processes = std::map<long, Started>;

Descriptor open_to_read(const fs::path& file) {
  return Descriptor(open(file.c_str(), O_RDONLY | O_CLOEXEC));
}

/// Empty if it cannot be read: a process may end at any moment.
std::string read_part(const Descriptor& file, uint64_t offset = 0, size_t size = 4096) {
  std::string text(size, '\0');
  text.resize(std::max<ssize_t>(0, pread(file.get(), text.data(), size, static_cast<off_t>(offset))));
  return text;
}

/// What a link in /proc leads to, if that is an executable file.
std::optional<Started> executable_at(const fs::path& link) {
  struct stat status {};
  std::error_code error;
  const fs::path file = fs::read_symlink(link, error);
  if (error || stat(link.c_str(), &status) != 0 || !S_ISREG(status.st_mode) || (status.st_mode & 0111U) == 0)
    return std::nullopt;
  return Started{file, fmt::format("{}:{}:{}", status.st_ino, status.st_size, status.st_mtime)};
}

/// Notes what the descendants of a thread are running now.
void look_at_children(const fs::path& thread, Processes& processes) {
  for (const auto& child : split(read_part(open_to_read(thread / "children")), ' ')) {
    const fs::path process = fs::path("/proc") / child;
    Strings words = split(read_part(open_to_read(process / "cmdline")), '\0');
    if (auto program = executable_at(process / "exe"); program && !words.empty()) {
      words.resize(std::min(words.size(), most_arguments + 1));
      program->arguments = join({words.begin() + 1, words.end()}, "\n");
      processes[parse_number(child).value_or(0)] = *program;
    }
    for (const auto& task : entries_of(process / "task")) look_at_children(task, processes);
  }
}

#ifdef SECCOMP_FILTER_FLAG_WAIT_KILLABLE_RECV  // Linux 5.19

/// From now on, each execve of this thread's descendants waits for an answer through the result. That is
/// closed if the kernel refuses.
Descriptor listen_to_execve(bool may_give_up_privileges) {
  std::array<sock_filter, 4> code{{{BPF_LD | BPF_W | BPF_ABS, 0, 0, offsetof(seccomp_data, nr)},
                                   {BPF_JMP | BPF_JEQ | BPF_K, 0, 1, SYS_execve},
                                   {BPF_RET | BPF_K, 0, 0, SECCOMP_RET_USER_NOTIF},
                                   {BPF_RET | BPF_K, 0, 0, SECCOMP_RET_ALLOW}}};
  const sock_fprog filter{code.size(), code.data()};
  const auto install = [&] {
    return static_cast<int>(syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER,
                                    SECCOMP_FILTER_FLAG_NEW_LISTENER | SECCOMP_FILTER_FLAG_SPEC_ALLOW |
                                        SECCOMP_FILTER_FLAG_WAIT_KILLABLE_RECV,
                                    &filter));
  };
  const int listener = install();
  const bool retries = listener < 0 && errno == EACCES && may_give_up_privileges;
  return Descriptor(retries && prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0 ? install() : listener);
}

/// The program that runs when `process` executes `path`, which is looked up among its own mounts.
std::optional<Started> program_for(const fs::path& process, const fs::path& path, int scripts = 0) {
  static const Pattern interpreter(R"(^#![ \t]*(\S+))");
  std::error_code error;
  const fs::path full = fs::read_symlink(process / "cwd", error) / path;
  const Descriptor root(open((process / "root").c_str(), O_PATH | O_CLOEXEC));
  const open_how how{.flags = O_PATH | O_CLOEXEC, .resolve = RESOLVE_IN_ROOT};
  const Descriptor file(static_cast<int>(syscall(SYS_openat2, root.get(), full.c_str(), &how, sizeof how)));
  const fs::path link = fmt::format("/proc/self/fd/{}", file.get());
  auto program = executable_at(link);
  if (!program || scripts > 4) return std::nullopt;
  const std::string start = read_part(open_to_read(link), 0, 256);
  const auto named = interpreter.find(start);
  if (!named) return program;
  program = program_for(process, (*named)[1], scripts + 1);
  if (program) program->arguments = path;
  return program;
}

void note_execve(const seccomp_notif& call, Processes& processes) {
  static const Pattern process_id(R"(\nTgid:\s*(\d+))");
  const fs::path thread = fmt::format("/proc/{}", call.pid);
  const Descriptor memory = open_to_read(thread / "mem");
  const auto text_at = [&](uint64_t address) {
    const std::string bytes = read_part(memory, address);
    return bytes.substr(0, bytes.find('\0'));
  };
  auto program = program_for(thread, text_at(call.data.args[0]));
  const std::string status = read_part(open_to_read(thread / "status"));
  const auto id = process_id.find(status);
  if (!program || !id) return;
  std::array<uint64_t, most_arguments + 1> addresses{};
  if (pread(memory.get(), addresses.data(), sizeof addresses, static_cast<off_t>(call.data.args[1])) < 0)
    return;
  Strings words = split(program->arguments, '\n');
  for (size_t i = 1; i < addresses.size() && addresses.at(i) != 0; ++i)
    words.push_back(text_at(addresses.at(i)));
  program->arguments = join(words, "\n");
  processes[parse_number((*id)[1]).value_or(0)] = *program;
}

void answer_execve(const Descriptor& listener, Processes& processes) {
  seccomp_notif call{};
  if (ioctl(listener.get(), SECCOMP_IOCTL_NOTIF_RECV, &call) != 0) return;
  note_execve(call, processes);
  seccomp_notif_resp answer{.id = call.id, .flags = SECCOMP_USER_NOTIF_FLAG_CONTINUE};
  while (ioctl(listener.get(), SECCOMP_IOCTL_NOTIF_SEND, &answer) != 0 && errno == EINTR) continue;
}

#else

Descriptor listen_to_execve(bool /*may_give_up_privileges*/) {
  return Descriptor();
}

void answer_execve(const Descriptor& /*listener*/, Processes& /*processes*/) {}

#endif

/// bubblewrap itself is set-user-ID on systems without user namespaces.
bool is_set_user_id(const fs::path& program) {
  std::error_code error;
  return (fs::status(program, error).permissions() & fs::perms::set_uid) != fs::perms::none;
}

}  // namespace

Watched run_watched(const Command& command, bool is_sandboxed,
                    const std::function<bool(const Started&)>& is_wanted) {
  const bool needs_no_privileges = geteuid() == 0 || (is_sandboxed && !is_set_user_id(command.argv.at(0)));
  const Descriptor ended(eventfd(0, EFD_CLOEXEC));
  if (!ended.is_open()) throw_system_error("create", "an event");
  // A filter stays with its thread for good, so the command is started from one that ends with it.
  std::promise<std::pair<Descriptor, long>> ready;
  auto listening = ready.get_future();
  std::packaged_task<Exit()> run([&] { return run_process(command); });
  auto exit = run.get_future();
  const auto worker = std::async(std::launch::async, [&] {
    ready.set_value({listen_to_execve(needs_no_privileges), syscall(SYS_gettid)});
    run();
    eventfd_write(ended.get(), 1);
  });
  const auto [listener, thread] = listening.get();

  Processes processes;
  std::array<pollfd, 2> events{{{ended.get(), POLLIN, 0}, {listener.get(), POLLIN, 0}}};
  // Short commands are looked at most often.
  for (long looks = 0; events[0].revents == 0; ++looks) {
    poll(events.data(), events.size(),
         listener.is_open() ? -1 : static_cast<int>(std::min(1 + looks / 500, 10L)));
    if (!listener.is_open()) look_at_children(fmt::format("/proc/self/task/{}", thread), processes);
    if (events[1].revents == POLLIN) answer_execve(listener, processes);
  }
  std::set<Started> wanted;
  for (const auto& process : processes) {
    if (is_wanted(process.second)) wanted.insert(process.second);
  }
  return {exit.get(), {wanted.begin(), wanted.end()}};
}

}  // namespace backhaul::runtime
