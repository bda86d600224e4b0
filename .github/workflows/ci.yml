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
            image: gcc:16
    runs-on: ${{ matrix.os }}
    container:
      image: ${{ matrix.image }} # With none, there is no container.
      options: --init # Or nothing reaps orphans, and they never seem to end.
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
