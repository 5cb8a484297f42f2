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
  - {name: test, run: python3 -m unittest tests/test_toolkit.py}
  - {name: test on a GPU, run: python3 -m unittest tests/test_gpu.py, gpu: true, timeout: 5m}

pull_request:
  require: [test on a GPU]
