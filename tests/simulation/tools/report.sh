# shellcheck shell=bash disable=SC2154,SC2034
# The end of step.sh, for a policy with reports. It writes TAP: `suite` ends as the code deserves, and each
# fix's test as the word in it says.
#
#   yes      meets the bug, and so fails without the fix
#   lacks    fails without the fix, for lack of a name
#   wobbles  fails every other run without the fix
#   idles    passes either way
#   skips    skips itself
points=("ok - smoke")
if [[ $1 == test ]]; then
  if ((status)); then points+=("not ok - suite"); else points+=("ok - suite"); fi
else
  outcome=passed status=0
fi

for path in tests/test_case_*.py; do
  number=${path//[^0-9]/}
  IFS='"' read -r -d '' _ kind _ <"$path" || true
  name=test_case_$number
  point="ok - $name"
  if [[ $kind == skips ]]; then
    point+=" # SKIP"
  elif [[ $code != *FIX${number}A* && $code != *PRIVATE${number}A* && $kind != idles ]]; then
    echo >>"$SIMULATION_STATE/$name"
    if [[ $kind != wobbles ]] || (($(wc -l <"$SIMULATION_STATE/$name") % 2)); then
      point="not $point" outcome=failed status=1
      [[ $kind != lacks ]] || point+=$'\n# ImportError: cannot import name guard'
    fi
  fi
  points+=("$point")
done
printf '%s\n' "1..${#points[@]}" "${points[@]}" >"$BACKHAUL_REPORTS/cases.tap"
