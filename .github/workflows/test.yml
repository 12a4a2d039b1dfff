name: test
on: [push, pull_request]
permissions:
  contents: read
jobs:
  readme:
    name: The README's commands on ${{ matrix.os }}
    strategy:
      fail-fast: false
      matrix:
        os: [macos-latest, ubuntu-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: 22
      - run: npx -y deno@2 task demo
      - run: npx -y deno@2 task test
      - run: npx -y deno@2 task test:outside
