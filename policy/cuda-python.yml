# A policy for NVIDIA/cuda-python. Save it as .github/backhaul.yml, or pass it with --policy.
schema: 1
source: main

branches:
  main:
    ctk: {file: ci/versions.yml, key: cuda.build.version}
    lines: {cuda-bindings: 13}
  12.9.x:
    labels: [to-be-backported]
    ctk: {file: ci/versions.json, key: cuda.build.version}
    lines: {cuda-bindings: 12.9, cuda-pathfinder: 1}
    paths:
      # cuda.core is released from main alone.
      - {match: 'cuda_core/**', rule: skip}
      # cuda.pathfinder has one line of releases, and this branch's tests use the copy in the tree.
      - {match: 'cuda_pathfinder/**', rule: sync}
      # Notes of CUDA 13 releases, and main's linters, have no place here.
      - {match: '{cuda_bindings,cuda_python}/docs/source/release/13.*', rule: skip}
      - {match: '.pre-commit-config.yaml', rule: skip}
      - {match: '{cuda_bindings,cuda_python}/docs/source/release/**', rule: add-lines}
      # The bindings, tests and reference of these libraries cover only what CUDA 12 has. The rules
      # name the libraries, since `existing` would leave out the files of a new one.
      - {match: 'cuda_bindings/cuda/bindings/**/*.in', rule: existing}
      - {match: 'cuda_bindings/cuda/bindings/**/{,cy}cufile*', rule: existing}
      - {match: 'cuda_bindings/tests/test_{cuda,cudart,cufile}.py', rule: existing}
      - {match: 'cuda_bindings/docs/source/module/{driver,runtime,nvrtc}.rst', rule: existing}
    keep_lines:
      - {match: 'cuda_bindings/**', pattern: 'This code was automatically generated'}

# The generators are not public, so they have no `run` and their outputs are merged as text.
generate:
  - name: bindings
    outputs:
      - 'cuda_bindings/cuda/bindings/*.{pyx,pxd,in}'
      - 'cuda_bindings/cuda/bindings/_bindings/cy*'
      - 'cuda_bindings/cuda/bindings/_internal/{cu,driver,nv,runtime}*'
      - 'cuda_bindings/cuda/bindings/_lib/cyruntime/cyruntime.*'

# Functions and classes of the public modules. A `cpdef` may have a return type before its name.
api:
  - match: 'cuda_bindings/cuda/bindings/*.{pyx,pyx.in}'
    symbol: '^(?:def|class|cdef class) ([A-Za-z]\w*)|^cpdef (?:[^(]*[ *])?([A-Za-z]\w*)\('

# The project's own CI builds and tests on GPUs; a backport waits for its summary check. A check names no tests,
# so it gives `tested` at best. For `fix-confirmed`, put a build step and one with `tests` and `gpu` before it,
# as examples/cuda-bindings/project/.github/backhaul.yml does.
verify:
  - name: CI
    check: Check job status
    timeout: 3h
    # This comment starts that CI. It also vouches for the code, so switch it on deliberately.
    # comment: /ok to test {head}

# Since setuptools-scm came in, no branch has a _version.py and the versions come from tags.
components:
  cuda-bindings:
    tag: 'v{version}'
    files:
      - {path: cuda_bindings/cuda/bindings/_version.py, pattern: '__version__ = "{version}"', optional: true}
    paths: ['cuda_bindings/**', 'cuda_python/**']
  cuda-pathfinder:
    tag: 'cuda-pathfinder-v{version}'
    files:
      - {path: cuda_pathfinder/cuda/pathfinder/_version.py, pattern: '__version__ = "{version}"', optional: true}
    # main states a lower bound instead, which is raised only when the bindings need it.
    pins:
      - {path: cuda_bindings/pyproject.toml, pattern: '"cuda-pathfinder ~= {major}.{minor}"', optional: true}
    paths: ['cuda_pathfinder/**']
