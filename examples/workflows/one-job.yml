# One job that picks, runs the policy's steps and opens the backport.
name: Backport

on:
  push:
    # The source branch, then the release branches.
    branches: [main, 'release/**']
  # Labels added after the merge, and the check before it. No code of the pull request runs.
  pull_request_target:
    types: [opened, reopened, synchronize, edited, labeled, unlabeled]
  issue_comment:
    types: [created]
  schedule:
    - cron: '17 4 * * *'
  workflow_dispatch:
    inputs:
      pr:
        description: Pull request to backport; empty for all that is owed
      to:
        description: Branches, separated by spaces; empty for those of its labels

permissions:
  checks: write
  contents: write
  issues: write # To create a label that the repository lacks.
  pull-requests: write
  statuses: read
  # A `workflow:` step in the policy also needs `actions: write`.

jobs:
  backport:
    if: github.event_name != 'issue_comment' || contains(github.event.comment.body, '/backport')
    runs-on: ubuntu-latest
    steps:
      - uses: OWNER/backhaul@v0.1.0
