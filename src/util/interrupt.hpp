#pragma once

#include <chrono>

namespace backhaul {

/// Unwinds the stack after Ctrl-C, so that children and scratch folders are cleaned up.
/// Not an Error: nothing but `main` catches it.
struct Interrupted {
  int signal;
};

/// Turns SIGINT, SIGTERM and SIGHUP into `Interrupted`, and a closed pipe into a write error.
void catch_interrupts();
bool interrupted();
void throw_if_interrupted();
/// Sleeps, but not through an interrupt.
void pause_for(std::chrono::milliseconds time);

}  // namespace backhaul
