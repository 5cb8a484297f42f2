#include "publish/metadata.hpp"

#include "model/marker.hpp"

namespace backhaul::publish {
namespace {

/// All but the past reviewers, which take a request.
forge::Metadata metadata_for(const policy::Policy& policy, const Changes& sources) {
  const policy::PullRequestOptions& options = policy.pull_request;
  forge::Metadata metadata{options.labels, options.assignees, options.reviewers, options.team_reviewers};
  for (const auto& source : pulls_of(sources)) {
    for (const auto& label : source.labels) {
      if (options.copy_labels && options.copy_labels->matches(label) && policy.targets_of(label).empty())
        add_ignoring_case(metadata.labels, {label});
    }
    if (options.copy_assignees) add_ignoring_case(metadata.assignees, source.assignees);
    if (options.assign_author) add_ignoring_case(metadata.assignees, {source.author});
    if (options.copy_reviewers || options.copy_past_reviewers)
      add_ignoring_case(metadata.reviewers, source.reviewers);
    if (options.copy_reviewers) add_ignoring_case(metadata.team_reviewers, source.team_reviewers);
    if (options.request_author) add_ignoring_case(metadata.reviewers, {source.author});
    // A milestone's number means nothing in another repository.
    if (options.copy_milestone && !metadata.milestone && policy.downstream_repo.empty())
      metadata.milestone = source.milestone;
  }
  return metadata;
}

}  // namespace

bool has_metadata(const policy::Policy& policy, const Changes& sources) {
  return policy.pull_request.copy_past_reviewers || !metadata_for(policy, sources).empty();
}

Writes metadata_writes(forge::Forge& forge, const policy::Policy& policy, const Changes& sources,
                       const PullRequest& pull) {
  auto marker = read_marker(pull.body);
  if (!marker) return {};
  const policy::PullRequestOptions& wanted = policy.pull_request;
  forge::Metadata metadata;
  if (marker->needs_metadata) {
    metadata = metadata_for(policy, sources);
    for (const auto& source : pulls_of(wanted.copy_past_reviewers ? sources : Changes()))
      add_ignoring_case(metadata.reviewers, forge.list_past_reviewers(source.number));
    if (marker->needs_review) add_ignoring_case(metadata.labels, {wanted.review_label});
  }
  if (metadata.empty() && !marker->auto_merge) return {};
  marker->needs_metadata = marker->auto_merge = false;
  return {AddMetadata{pull, metadata, with_marker(pull.body, *marker)}};
}

}  // namespace backhaul::publish
