#include "util/interrupt.hpp"

#include <algorithm>
#include <atomic>
#include <csignal>
#include <thread>

namespace backhaul {
namespace {

std::atomic<int> received_signal{0};

void record_signal(int signal) {
  received_signal = signal;
}

}  // namespace

void catch_interrupts() {
  struct sigaction action {};
  action.sa_handler = record_signal;
  for (const int signal : {SIGINT, SIGTERM, SIGHUP}) sigaction(signal, &action, nullptr);
  // A handler rather than SIG_IGN, which children would inherit.
  action.sa_handler = [](int) {};
  sigaction(SIGPIPE, &action, nullptr);
}

bool interrupted() {
  return received_signal != 0;
}

void throw_if_interrupted() {
  if (interrupted()) throw Interrupted{received_signal};
}

void pause_for(std::chrono::milliseconds time) {
  using Clock = std::chrono::steady_clock;
  for (const auto end = Clock::now() + time; Clock::now() < end;) {
    throw_if_interrupted();
    std::this_thread::sleep_for(std::min<Clock::duration>(end - Clock::now(), std::chrono::milliseconds(50)));
  }
}

}  // namespace backhaul
