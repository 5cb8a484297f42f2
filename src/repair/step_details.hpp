#pragma once

#include "repair/brief.hpp"
#include "repair/sections.hpp"

/// The parts of a brief that are about the policy's steps.
namespace backhaul::repair {

/// What fails, with its cases and its log, and what came of the earlier attempts.
void add_failures(Sections& sections, const pick::Context& context, const Situation& situation);

/// The toolkit, the generated files, and commands that run each verify step as backhaul would.
void add_steps(Sections& sections, const pick::Context& context, const Situation& situation);

/// The first of `globs`, as Markdown.
std::string listed_globs(const Globs& globs);

}  // namespace backhaul::repair
