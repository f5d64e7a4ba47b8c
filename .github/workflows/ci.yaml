name: CI

on:
  push:
    branches: [main]
  pull_request:
  workflow_call:

permissions:
  contents: read

jobs:
  verify:
    name: Lint, unit and process tests
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-24.04, ubuntu-24.04-arm]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-java@v5
        with:
          distribution: temurin
          java-version: 25
          cache: maven
      - run: .ci/install
      - name: Let the tests make network namespaces
        run: sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0
      - run: .ci/lint
      - run: mvn -B --no-transfer-progress verify -Dit.strict=true
      - name: The tests that need root
        run: >-
          sudo env "PATH=$PATH" "JAVA_HOME=$JAVA_HOME" mvn -B --no-transfer-progress
          "-Dmaven.repo.local=$HOME/.m2/repository" -o -pl integration-tests -am verify -Dgroups=root -Dit.strict=true
      - if: failure()
        uses: actions/upload-artifact@v4
        with:
          name: logs-${{ matrix.os }}
          path: integration-tests/target/it-logs

  cluster:
    name: Container and cluster tests
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-java@v5
        with:
          distribution: temurin
          java-version: 25
          cache: maven
      - uses: helm/kind-action@v1
        with:
          version: v0.30.0
          node_image: kindest/node:v1.34.0
          kubectl_version: v1.34.0
          cluster_name: kind
          config: .ci/kind.yaml
      - run: docker build --tag "drain-proxy:$(.ci/version)" .
      - run: docker build --tag drain-proxy-apps:1 integration-tests/src/test/resources/cluster
      - run: kind load docker-image "drain-proxy:$(.ci/version)" drain-proxy-apps:1
      - run: >-
          mvn -B --no-transfer-progress -pl integration-tests -am verify -Dgroups=container,cluster
          -Dit.strict=true -Dit.image="drain-proxy:$(.ci/version)" -Dit.context=kind-kind
      - if: failure()
        uses: actions/upload-artifact@v4
        with:
          name: logs-cluster
          path: integration-tests/target/it-logs
