schema: 1

branches:
  main:
    ctk: &pinned {file: versions.json, key: cuda}
  12.9.x:
    labels: [to-be-backported]
    ctk: *pinned

toolkits:
  install: true
  packages: [cuda-cudart-dev, cuda-crt-dev_linux-64]  # Headers and runtime; add cuda-nvcc to compile .cu files.

generate:
  - {name: bindings, run: python3 generate.py, outputs: [minicuda/_runtime.c]}

api:
  - {match: minicuda/_runtime.c, symbol: '^    \{"(cuda\w+)"'}

verify:
  - {name: build, run: python3 build.py}
  - name: test
    run: python3 -m pytest tests/test_toolkit.py --junitxml="$BACKHAUL_REPORTS/toolkit.xml"
  - name: test on a GPU
    run: python3 -m pytest tests/test_gpu.py --junitxml="$BACKHAUL_REPORTS/gpu.xml"
    gpu: true
    timeout: 5m
  # These run with the fix and without it. If all of them skip themselves, the pull request is a draft.
  - name: the change's tests
    tests: tests/test_*.py
    run: |
      mapfile -t files <"$BACKHAUL_CHANGED_TESTS"
      python3 -m pytest "${files[@]}" --junitxml="$BACKHAUL_REPORTS/changed.xml"
    gpu: true
    timeout: 5m

pull_request:
  require: [test on a GPU]
  auto_merge: squash
