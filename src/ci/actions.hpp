#pragma once

#include "ci/run.hpp"

/// What GitHub Actions shows of a run, and hands to later steps.
namespace backhaul::ci {

using Outputs = std::vector<std::pair<std::string, std::string>>;

Outputs outputs_of(const Results& results);
/// Appends to the file in GITHUB_OUTPUT, if there is one.
void write_outputs(const Environment& environment, const Outputs& outputs);

std::string summary_of(const Outcome& outcome);
std::string summary_of(const Error& error);
/// Appends to the file in GITHUB_STEP_SUMMARY, if there is one.
void write_summary(const Environment& environment, std::string_view markdown);

/// Workflow commands, a line each, for the log.
std::string annotations_of(const Outcome& outcome);
std::string annotations_of(const Error& error);

/// Whether a result should turn the job red.
bool is_alarming(const Outcome& outcome, const Result& result);

}  // namespace backhaul::ci
