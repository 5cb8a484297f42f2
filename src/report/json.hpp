#pragma once

#include <nlohmann/json_fwd.hpp>

#include "model/result.hpp"
#include "util/json.hpp"

namespace backhaul::report {

Json to_json(const Result& result);
Json to_json(const StepResult& step);
/// Throws a JSON exception if it is not what `to_json` writes.
StepResult step_from_json(const Json& json);

/// A text, or null if it is empty.
Json or_null(const std::string& text);
Json or_null(const std::optional<long>& number);
Json or_null(const std::optional<git::Oid>& id);
Json to_json(const git::Oids& ids);
/// A change's last commit, pull request and title.
Json to_json(const Change& change);
/// The text of a report: `{"schema": 1}` with the members of `members`.
std::string json_document(const Json& members);
/// The members of a report that has `results`.
Json to_json(const Results& results);
std::string json_report(const Error& error);

}  // namespace backhaul::report
