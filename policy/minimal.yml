# Save as .github/backhaul.yml on the default branch.
# A merged pull request labelled `backport release/1.2` is backported to the branch release/1.2.
schema: 1

# To build and test each backport before it is opened:
# verify:
#   - {name: test, run: make test}
