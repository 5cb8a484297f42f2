#pragma once

#include "model/result.hpp"

namespace backhaul::report {

/// How text is shown: with colour or not, and in how much detail.
struct Style {
  bool colour = false;
  bool verbose = false;

  [[nodiscard]] std::string good(std::string_view text) const { return paint("32", text); }
  [[nodiscard]] std::string warn(std::string_view text) const { return paint("33", text); }
  [[nodiscard]] std::string bad(std::string_view text) const { return paint("31", text); }
  [[nodiscard]] std::string bold(std::string_view text) const { return paint("1", text); }
  [[nodiscard]] std::string paint(std::string_view code, std::string_view text) const;
};

std::string terminal_report(const Result& result, Style style);
std::string terminal_report(const Error& error, Style style);

/// A line for each kind of outcome of a long run, with the changes that still need a person.
std::string terminal_summary(const Results& results);

/// One result in one line.
std::string headline(const Result& result);

}  // namespace backhaul::report
