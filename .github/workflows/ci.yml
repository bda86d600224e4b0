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
            container:
              image: gcc:16
              options: --init # Or nothing reaps orphans, and they never seem to end.
    runs-on: ${{ matrix.os }}
    container: ${{ matrix.container }}
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v7
      - name: Build
        id: build
        run: make
      - name: Test
        run: make test
      - name: Doctor
        if: ${{ !cancelled() && steps.build.outcome == 'success' }}
        run: build/client/gpuprocctl doctor
