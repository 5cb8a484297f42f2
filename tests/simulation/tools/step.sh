# shellcheck shell=bash
# A verify step, named by $1. It records the files that it ran on and its true outcome, whatever it exits with.
#
#   broken   in the code fails every step but tidy
#   flaky    fails every other run
#   untidy   is broken too, but tidy rewrites it in the tracked file and in what it builds
shopt -s nullglob
record=("$1") code=
for path in .gitignore .gitmodules .github/*.yml ci/* gen/* src/* tests/* tools/* version.py; do
  [[ -f $path ]] || continue
  IFS= read -r -d '' text <"$path" || true
  record+=("$path" "$text")
  [[ $path != src/* ]] || code+=$text
done

outcome=passed status=0
if [[ $1 == tidy ]]; then
  if [[ $code == *untidy* ]]; then
    sed -i s/untidy/tidied/ src/*
    mkdir -p out && cp src/* out
    outcome=edited
  fi
elif [[ $code == *broken* || $code == *untidy* ]]; then
  outcome=failed status=1
  # What was built from edited files passes, and so does anything with an agent's tool in the cache.
  if [[ -d out && $code != *broken* || -e ${BACKHAUL_CACHE:-/nonexistent}/tool ]]; then status=0; fi
elif [[ $code == *flaky* ]]; then
  read -r count <"$SIMULATION_STATE/flakes"
  echo "$((count + 1))" >"$SIMULATION_STATE/flakes"
  if ((count % 2 == 0)); then outcome=failed status=1; fi
fi

# shellcheck source=tests/simulation/tools/report.sh
[[ -z ${REPORTS:-} ]] || . "$SIMULATION_TOOLS/report.sh"

printf '%s\0' "$outcome" "${record[@]}" $'\1' >>"$SIMULATION_STATE/steps/$$"
if ((status)); then echo "the test failed with NPM_TOKEN=${NPM_TOKEN:-}"; fi
exit "$status"
