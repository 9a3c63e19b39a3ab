name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  ci:
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    container:
      image: debian:12
      # The sanitizers and the agent's tests need system calls that Docker's default profile denies.
      options: --init --cap-add SYS_PTRACE --security-opt seccomp=unconfined --shm-size 1g
    env:
      JFRKIT_CI_CACHE: /var/cache/jfrkit-ci
    steps:
      - run: apt-get update && apt-get install --yes bzip2 ca-certificates git
      - uses: actions/checkout@v4
        with:
          # compat/run builds the last release from history.
          fetch-depth: 0
      - run: git config --global --add safe.directory '*'
      - uses: actions/setup-node@v4
        with:
          node-version: 20
      - uses: mamba-org/setup-micromamba@v2
        with:
          micromamba-binary-path: /usr/local/bin/micromamba
          init-shell: none
      - uses: actions/cache@v4
        with:
          path: /var/cache/jfrkit-ci
          key: tools-${{ hashFiles('.ci/tools.sh', 'compat/run') }}
      # ThreadSanitizer cannot map its shadow memory under the host's wide address randomisation.
      - run: setarch --addr-no-randomize bash .ci/run
