name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        include:
          - os: macos-15
          - os: macos-latest
          - os: ubuntu-latest
            container: gcc:16
    runs-on: ${{ matrix.os }}
    container: ${{ matrix.container }}
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v6
      - name: Build
        id: build
        run: make
      - name: Test
        run: make test
      - name: Doctor
        if: ${{ !cancelled() && steps.build.outcome == 'success' }}
        # Hosted runners are virtual, so some sources are missing: status 1 is a finding, not a fault.
        run: build/client/gpuprocctl doctor || test $? -eq 1
