# Runs the README's test command on the platforms that .ci/run can only emulate.
name: platforms

on: [push, pull_request, workflow_dispatch]

permissions:
  contents: read

jobs:
  test:
    name: ${{ matrix.name }}
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 90
    strategy:
      fail-fast: false
      matrix:
        include:
          - {name: MSVC on x86-64, runner: windows-2025}
          - {name: MSVC on Arm, runner: windows-11-arm}
          - {name: macOS on x86-64, runner: macos-15-intel}
          - {name: macOS on Arm, runner: macos-15}
          - {name: Linux on Arm, runner: ubuntu-24.04-arm}
    steps:
      - uses: actions/checkout@v5
      # Some runners have conda. Without it, every runner builds the same pinned dependencies.
      - run: cmake --preset test -DACTFN_CONDA=OFF
      - run: cmake --workflow --preset test
