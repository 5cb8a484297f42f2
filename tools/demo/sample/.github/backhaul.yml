schema: 1
branches:
  main:
    env: {SDK: '2'}
  1.x:
    labels: [to-be-backported]
    env: {SDK: '1'}
generate:
  - {name: errors, run: python3 generate_errors.py, inputs: [errors.txt], outputs: [errors.json]}
verify:
  - name: test
    run: pytest -q --junitxml="$BACKHAUL_REPORTS/pytest.xml"
    tests: test_*.py
